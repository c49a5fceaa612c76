import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { clip } from '../../../forge/model/words.js';
import type { Audit } from '../../api.js';
import { Pager } from '../parts/fields.js';
import { Empty, Loaded } from '../parts/notes.js';
import { type Column, Table } from '../parts/table.js';
import { Time } from '../parts/time.js';
import { useLoaded, withQuery } from '../request.js';
import { useFilters, useTitle } from '../session.js';

const COLUMNS: Column<Audit['entries'][number]>[] = [
  {
    title: 'What',
    cell: ({ action, run, detail }) => (
      <>
        {run === undefined ? <b>{action}</b> : <Link href={`/runs/${run}`}>{action}</Link>}
        {detail && <p className="muted">{clip(detail, 300)}</p>}
      </>
    ),
  },
  { title: 'Who', cell: ({ actor }) => actor },
  { title: 'Through', cell: ({ via }) => via },
  { title: 'Repository', cell: ({ repository }) => repository },
  { title: 'When', isNumber: true, cell: ({ at }) => <Time at={at} /> },
];

export function AuditPage(): ReactNode {
  useTitle('Audit log');
  const [get] = useFilters();
  return (
    <>
      <h1>Audit log</h1>
      <p className="muted">
        What was asked here, and each decision that a run sealed in its ledger. No entry can be changed.
      </p>
      <Loaded from={useLoaded<Audit>(withQuery('/audit', { before: get('before') }))}>
        {({ entries, next }) => (
          <>
            <div className="card flush">
              {entries.length === 0 ? (
                <Empty title="Nothing has been decided yet" />
              ) : (
                <Table label="Audit log" columns={COLUMNS} rows={entries} keyOf={({ id }) => id} />
              )}
            </div>
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}
