import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { clip } from '../../../forge/model/words.js';
import { describeDuration, describeTotal } from '../../../forge/report/usage.js';
import type { Run, Runs } from '../../api.js';
import { RUN_STATES } from '../../vocabulary.js';
import { STATES, StateBadge } from '../parts/badge.js';
import { Filter, Pager, RepositoryFilter, withFields } from '../parts/fields.js';
import { Empty, Loaded } from '../parts/notes.js';
import { type Column, Table } from '../parts/table.js';
import { Time } from '../parts/time.js';
import { useLoaded, withQuery } from '../request.js';
import { useFilters, useMe, useTitle } from '../session.js';

const REFRESH_MS = 3000;

function columnsWith(below: (run: Run) => string | undefined): Column<Run>[] {
  return [
    {
      title: 'Issue',
      cell: (run) => (
        <>
          <Link href={`/runs/${run.id}`}>
            #{run.issue} {run.title}
          </Link>
          {below(run) && <p className="muted">{below(run)}</p>}
        </>
      ),
    },
    { title: 'State', cell: (run) => <StateBadge {...run} /> },
    { title: 'Repository', cell: ({ repository }) => repository },
    { title: 'Cost', isNumber: true, cell: ({ costs }) => describeTotal(costs) },
    { title: 'Time', isNumber: true, cell: ({ minutes }) => describeDuration(minutes * 60_000) },
    { title: 'Updated', isNumber: true, cell: ({ updatedAt }) => <Time at={updatedAt} as="ago" /> },
  ];
}

const RUN_COLUMNS = columnsWith(({ state, stage }) => (state === 'running' && stage ? `At ${stage}` : undefined));
const QUEUE_COLUMNS = columnsWith(({ awaits, reason = '' }) => {
  if (awaits === 'spec') return 'Its spec is written.';
  return awaits === 'publish'
    ? 'Verify passed, and it is not published yet.'
    : clip(reason.split('\n', 1)[0] as string, 200);
});

function RunList({
  state,
  columns,
  children,
}: {
  state: string;
  columns: Column<Run>[];
  children: ReactNode;
}): ReactNode {
  const [get] = useFilters();
  const path = withQuery('/runs', { state, repository: get('repository'), q: get('q'), before: get('before') });
  return (
    <Loaded from={useLoaded<Runs>(path, { everyMs: REFRESH_MS })}>
      {({ runs, next }) => (
        <>
          <div className="card flush">
            {runs.length === 0 ? children : <Table label="Runs" columns={columns} rows={runs} keyOf={({ id }) => id} />}
          </div>
          <Pager next={next} />
        </>
      )}
    </Loaded>
  );
}

export function RunsPage(): ReactNode {
  useTitle('Runs');
  const [get, set] = useFilters();
  const { repositories, kind } = useMe();
  const states = RUN_STATES.map((state): [string, string] => [state, STATES[state][1]]);
  return (
    <>
      <div className="heading">
        <h1>Runs</h1>
        {repositories.some(({ canWrite }) => canWrite) && (
          <Link className="button primary" href="/start">
            Start a run
          </Link>
        )}
      </div>
      <search>
        <form className="filters" onSubmit={withFields((fields) => set('q', String(fields.get('q')).trim()))}>
          <RepositoryFilter />
          <Filter label="State" name="state" options={[['', 'Any state'], ...states]} />
          <label className="grows">
            Title or issue number
            <input key={get('q')} type="search" name="q" defaultValue={get('q')} maxLength={200} />
          </label>
          <button type="submit">Search</button>
        </form>
      </search>
      <RunList state={get('state')} columns={RUN_COLUMNS}>
        {['repository', 'state', 'q', 'before'].some(get) ? (
          <Empty title="No run matches">
            <Link href="/">Show all runs</Link>
          </Empty>
        ) : repositories.length === 0 && kind === 'github' ? (
          <Empty title="You can read no repository that Forgegate is installed on">
            Ask for access to one, or have the App installed on yours.
          </Empty>
        ) : (
          <Empty title="No run yet">Label an issue, or start a run here. It appears as soon as it begins.</Empty>
        )}
      </RunList>
    </>
  );
}

export function QueuePage(): ReactNode {
  useTitle('Queue');
  return (
    <>
      <h1>Waiting for a person</h1>
      <div className="filters">
        <RepositoryFilter />
      </div>
      <RunList state="queue" columns={QUEUE_COLUMNS}>
        <Empty title="Nothing is waiting">
          A run comes here when it needs an approval or an answer, or has stopped short.
        </Empty>
      </RunList>
    </>
  );
}
