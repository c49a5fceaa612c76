import type { ReactNode } from 'react';
import type { RunEvent } from '../../../forge/model/events.js';
import { plural, shortId, withoutStack } from '../../../forge/model/words.js';
import { describeDuration, describePlayers, describeUsage } from '../../../forge/report/usage.js';
import type { DecisionEntry, StageEntry, TimelineEntry } from '../../timeline.js';
import { Badge, type Tone } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Time } from '../parts/time.js';

export const RESULTS: Record<StageEntry['state'], [Tone, string]> = {
  open: ['busy', 'Working'],
  stopped: ['warn', 'Stopped'],
  done: ['quiet', 'Done'],
  red: ['bad', 'RED'],
  green: ['good', 'GREEN'],
  pass: ['good', 'PASS'],
  fail: ['bad', 'FAIL'],
};

export function Timeline({ entries }: { entries: TimelineEntry[] }): ReactNode {
  return (
    <ol className="timeline">
      {entries.map((entry, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: entries are only ever added at the end.
        <li key={index} className={entry.kind === 'stage' ? `step-${RESULTS[entry.state][0]}` : 'step-decision'}>
          {entry.kind === 'stage' ? <Stage {...entry} /> : <Decision {...entry} />}
        </li>
      ))}
    </ol>
  );
}

function Decision({ decision, about, by, reason, at }: DecisionEntry): ReactNode {
  return (
    <div className="decision">
      <b>{[decision, about].filter(Boolean).join(': ')}</b>{' '}
      <span className="muted">
        by {by}
        {at && (
          <>
            , <Time at={at} />
          </>
        )}
      </span>
      {decision !== 'start' && reason !== '' && <p className="text">{reason}</p>}
    </div>
  );
}

function Stage({ stage, role, state, summary, commit, ms, usage, player, details }: StageEntry): ReactNode {
  const [tone, label] = RESULTS[state];
  const calls = details.filter(({ type }) => type === 'tool-call').length;
  const repairs = details.filter(({ type }) => type === 'stage-rejected').length;
  const figures = [
    repairs > 0 && `turned down ${plural(repairs, 'time')}`,
    calls > 0 && plural(calls, 'tool call'),
    player && (player.scripted ? 'scripted' : describeUsage(usage)),
    ms !== undefined && describeDuration(ms),
  ];
  const heading = (
    <span className="stage">
      <Badge tone={tone}>{label}</Badge>
      <span className="what">
        <b>{stage}</b> {summary}
      </span>
      <span className="muted">{figures.filter(Boolean).join(' · ')}</span>
    </span>
  );
  const about = [
    role && `Role: ${role}`,
    player && describePlayers([player]),
    commit && `commit ${shortId(commit)}`,
  ].filter(Boolean);
  return (
    <Fold summary={heading} isOpen={state === 'open'}>
      {about.length > 0 && <p className="muted">{about.join(' · ')}</p>}
      <ul className="details">
        {details.map((event, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: events are only ever added at the end.
          <li key={index}>
            <Detail event={event} />
          </li>
        ))}
      </ul>
    </Fold>
  );
}

function Detail({ event }: { event: RunEvent }): ReactNode {
  switch (event.type) {
    case 'tool-call':
      return (
        <>
          <code>
            <b>{event.tool}</b> {event.detail}
          </code>{' '}
          {!event.ok && <Badge tone="warn">failed</Badge>}
        </>
      );
    case 'command':
      return <code>$ {event.command}</code>;
    case 'notice':
      return <span className="muted">{event.text}</span>;
    case 'stage-rejected':
      return (
        <>
          <Badge tone="warn">Turned down</Badge>
          <pre>{withoutStack(event.reason)}</pre>
        </>
      );
    case 'tested':
      return <Tested {...event} />;
    default:
      return null;
  }
}

function Tested({ passed, failed, skipped, exitCode, failures, output }: RunEvent & { type: 'tested' }): ReactNode {
  const counts = `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
  const isGreen = exitCode === 0 && failed === 0 && passed > 0;
  const ending = isGreen || failed > 0 ? '' : exitCode === null ? ', killed' : `, exit code ${exitCode}`;
  return (
    <Fold
      summary={
        <>
          <Badge tone={isGreen ? 'good' : 'bad'}>{counts + ending}</Badge> Test output
        </>
      }
    >
      {failures.length > 0 && <pre>{failures.map(({ test, message }) => `${test}\n${message}`).join('\n\n')}</pre>}
      <Fold summary="The end of what it printed" isOpen={failures.length === 0}>
        <pre>{output || 'Nothing.'}</pre>
      </Fold>
    </Fold>
  );
}
