import type { ReactNode } from 'react';
import type { CapabilityView } from '../../../forge/capabilities/view.js';
import { plural } from '../../../forge/model/words.js';
import { Badge, type Tone } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Time } from '../parts/time.js';

type Version = CapabilityView['versions'][number];
type Event = CapabilityView['events'][number];

const TONES: Record<CapabilityView['state'], Tone> = {
  trusted: 'good',
  'in-review': 'warn',
  candidate: 'warn',
  superseded: 'quiet',
  quarantined: 'bad',
  rejected: 'bad',
  revoked: 'bad',
  damaged: 'bad',
};
const ORIGINS: Record<string, string> = {
  engine: 'written',
  submitted: 'submitted',
  shipped: 'taken from Forgegate',
  import: 'imported',
};

export function Capability({ capability, isOpen }: { capability: CapabilityView; isOpen: boolean }): ReactNode {
  const { name, state, number, description, intents, versions, events } = capability;
  const lineage = [...versions, ...events].sort((a, b) => a.time.localeCompare(b.time));
  const summary = (
    <>
      <Badge tone={TONES[state]}>{state}</Badge> <b>{name}</b> {number && <span className="muted">v{number}</span>}
    </>
  );
  return (
    <Fold summary={summary} isOpen={isOpen}>
      <p className="text">{description}</p>
      {intents.length > 0 && <p className="muted">Answers to: {intents.join('; ')}</p>}
      <ol className="timeline" aria-label={`Lineage of ${name}`}>
        {lineage.map((step) =>
          'state' in step ? <VersionStep key={step.id} {...step} /> : <EventStep key={step.id} {...step} />,
        )}
      </ol>
    </Fold>
  );
}

function VersionStep({
  number,
  id,
  state,
  parent,
  origin,
  by,
  challenger,
  time,
  problems,
  source,
  cases,
}: Version): ReactNode {
  const summary = (
    <>
      <Badge tone={TONES[state]}>{state}</Badge> <b>v{number}</b>
      {parent && ` from v${parent}`}, {ORIGINS[origin]} by {by}.{' '}
      <span className="muted">
        {challenger && `Challenged by ${challenger}. `}
        <Time at={time} />
      </span>
    </>
  );
  return (
    <li className={`step-${TONES[state]}`}>
      <Fold summary={summary}>
        {problems?.map((problem) => (
          <p key={problem} className="text">
            {problem}
          </p>
        ))}
        <h3>
          Source <code className="muted">{id.slice(0, 8)}</code>
        </h3>
        <pre>{source}</pre>
        <h3>{plural(cases.length, 'case')}</h3>
        <pre>{cases.map((each) => `${each.kind}: ${caseText(each)}`).join('\n')}</pre>
      </Fold>
    </li>
  );
}

function EventStep({ kind, versions, by, time, reason, ignored, case: reported }: Event): ReactNode {
  return (
    <li className="step-decision">
      <div className="decision">
        <b>{[kind, ...versions.map((number) => `v${number}`)].join(' ')}</b>{' '}
        <span className="muted">
          by {by}, <Time at={time} />
        </span>{' '}
        {ignored && <Badge tone="warn">Does not count: {ignored}</Badge>}
        <p className="text">{reason}</p>
        {reported && <pre>{caseText(reported)}</pre>}
      </div>
    </li>
  );
}

function caseText({ payload, expect, refused }: Version['cases'][number]): string {
  return `${JSON.stringify(payload)} → ${refused ? 'refused' : JSON.stringify(expect)}`;
}
