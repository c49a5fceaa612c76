import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Dossier } from '../../../forge/dossier/schema.js';
import type { TimedEvent } from '../../../forge/runs/journal.js';
import type { Run } from '../../api.js';
import { Evidence } from '../evidence/evidence.js';
import { Badge, StateBadge } from '../parts/badge.js';
import { Facts, runFacts } from '../parts/facts.js';
import { Note, ProblemNote, Waiting } from '../parts/notes.js';
import { Time } from '../parts/time.js';
import { type Loading, useLoaded } from '../request.js';
import { useTitle } from '../session.js';
import { useRun } from '../use-run.js';
import { Decide } from './decide.js';

export function RunPage({ id }: { id: string }): ReactNode {
  const { run, events, isConnected, problem } = useRun(id);
  useTitle(run?.title ?? 'Run');
  if (run === undefined) {
    return problem === undefined ? (
      <Waiting />
    ) : (
      <>
        <h1>Run</h1>
        <ProblemNote problem={problem} />
        <Link href="/">All runs</Link>
      </>
    );
  }
  return <LiveRun run={run} events={events} isConnected={isConnected} />;
}

function LiveRun({ run, events, isConnected }: { run: Run; events?: TimedEvent[]; isConnected: boolean }): ReactNode {
  const links = events?.filter(({ event }) => event.type === 'stage-sealed' || event.type === 'decided').length ?? 0;
  const dossier = useLoaded<Dossier>(events && `/runs/${run.id}/evidence`, { stamp: `${links} ${run.state}` });
  const isLive = run.state === 'running' || run.state === 'waiting';
  const { title, repository, issue, issueUrl, pull, pullUrl } = run;
  return (
    <>
      <div className="heading">
        <h1>{title}</h1>
        <span role="status">
          <StateBadge {...run} dossier={dossier.data} /> {!isConnected && <Badge tone="warn">Reconnecting</Badge>}
        </span>
      </div>
      <Facts
        facts={[
          ['Issue', issueUrl ? <a key="" href={issueUrl}>{`${repository}#${issue}`}</a> : `${repository}#${issue}`],
          [
            'Pull request',
            pullUrl && (
              <a key="" href={pullUrl}>
                #{pull}
              </a>
            ),
          ],
          ...runFacts(run),
        ]}
      />
      <Standing {...run} />
      <Decide run={run} />
      <ChainStatus {...dossier} isTooEarly={isLive && links === 0} />
      <Evidence dossier={dossier.data} events={events} isLive={isLive} />
    </>
  );
}

function Standing({ state, awaits, until, reason }: Run): ReactNode {
  if (awaits === 'spec' || awaits === 'publish') {
    return (
      <Note
        tone="warn"
        title={
          awaits === 'spec'
            ? 'The spec needs approval before any other role is paid.'
            : 'Verify passed. Publishing needs approval.'
        }
      >
        <p>
          Read <a href="#criteria">the criteria</a> and <a href="#commits">the commits</a> first.
        </p>
      </Note>
    );
  }
  if (until !== undefined)
    return (
      <Note
        tone="quiet"
        title={
          <>
            It waits for the model's rate limit to end, at <Time at={until} />.
          </>
        }
      />
    );
  if (state === 'interrupted')
    return <Note tone="warn" title="No worker has this run. If none takes it up, retry it." />;
  return reason !== undefined && state !== 'ready' && <pre>{reason}</pre>;
}

/** A run has no branch until its first link, so `isTooEarly` is no fault. */
function ChainStatus({ data, problem, reload, isTooEarly }: Loading<Dossier> & { isTooEarly: boolean }): ReactNode {
  if (problem === undefined || isTooEarly)
    return data === undefined && <Note tone="busy" title="Checking the chain on the run's branch…" />;
  return (
    <ProblemNote
      problem={{ message: `The chain was not checked. ${problem.message}`, fix: problem.fix }}
      retry={reload}
    />
  );
}
