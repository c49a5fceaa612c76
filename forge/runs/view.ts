import type { RunEvent } from '../model/events.js';
import type { Outcome } from '../model/roles.js';
import type { Cost, Usage } from '../model/usage.js';
import { costsOf, total, usageOf } from './charges.js';
import { isHeld } from './holder.js';
import type { Journal, RunSummary, TimedEvent } from './journal.js';

/** `waiting` is a live run that waits. `interrupted` has no ending, and no process that works on it. */
type RunState = 'running' | 'waiting' | 'interrupted' | Outcome;

export interface RunView extends Omit<RunSummary, 'holder' | 'outcome' | 'repository'> {
  state: RunState;
  usage: Usage;
  costs: Cost[];
  /** Model calls that the journal has seen. */
  steps: number;
  /** The time that has counted against caps. */
  minutes: number;
  /** The part of `usage` that is held for calls which are under way, or which a crash cut short. */
  unsettled: Usage & { steps: number };
}

type Timed<Type> = Extract<RunEvent, { type: Type }> & { at: string };

export interface RunHistory {
  stages: Timed<'stage-sealed'>[];
  decisions: Timed<'decided'>[];
}

export async function viewRun(journal: Journal, summary: RunSummary): Promise<RunView> {
  const { holder: _holder, outcome, repository: _repository, ...shown } = summary;
  const charges = await journal.charges(summary.id);
  const all = total(charges);
  const held = total(charges.filter(({ kind }) => kind === 'held'));
  const live = summary.awaits === undefined ? 'running' : 'waiting';
  return {
    ...shown,
    state: outcome ?? (isHeld(summary) ? live : 'interrupted'),
    usage: usageOf(all),
    costs: costsOf(charges),
    steps: all.steps,
    minutes: all.ms / 60_000,
    unsettled: { ...usageOf(held), steps: held.steps },
  };
}

export function historyOf(events: readonly TimedEvent[]): RunHistory {
  const history: RunHistory = { stages: [], decisions: [] };
  for (const { at, event } of events) {
    if (event.type === 'stage-sealed') history.stages.push({ at, ...event });
    if (event.type === 'decided') history.decisions.push({ at, ...event });
  }
  return history;
}
