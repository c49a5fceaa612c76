import type { ReactNode } from 'react';
import type { Cost, Usage } from '../../../forge/model/usage.js';
import { grouped } from '../../../forge/model/words.js';
import { describeDuration, describePlayers, describeTotal } from '../../../forge/report/usage.js';
import { Time } from './time.js';

export type Fact = [name: string, value: ReactNode];

/** A fact with no value is left out. */
export function Facts({ facts, className = 'facts' }: { facts: Fact[]; className?: string }): ReactNode {
  return (
    <dl className={className}>
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function runFacts(run: {
  pipeline: string;
  startedAt: string;
  minutes: number;
  usage: Usage;
  costs: Cost[];
}): Fact[] {
  const { pipeline, startedAt, minutes, usage, costs } = run;
  return [
    ['Pipeline', pipeline],
    ['Started', <Time key="started" at={startedAt} />],
    ['Time at work', describeDuration(minutes * 60_000)],
    ['Cost', describeTotal(costs)],
    ['Tokens', grouped(usage.inputTokens + usage.outputTokens)],
    ['Played by', describePlayers(costs.map(({ player }) => player))],
  ];
}
