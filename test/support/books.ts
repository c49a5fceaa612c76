import { LOCAL_REPOSITORY } from '../../forge/model/repository.js';
import type { Player, Usage } from '../../forge/model/usage.js';
import type { Call } from '../../forge/runs/allowance.js';
import type { Attempt, BookedRun } from '../../forge/runs/books.js';

export const PLAYER: Player = { engine: 'builtin', model: 'anthropic/large', scripted: false };
export const ATTEMPT: Attempt = { stage: 'implement', role: 'implementer', after: 4 };

export function bookedRun(changes: Partial<BookedRun> = {}): BookedRun {
  return {
    id: 'run-a',
    name: '7-double-is-wrong',
    branch: 'forge/7-double-is-wrong',
    title: 'Double is wrong',
    pipeline: 'full',
    repository: LOCAL_REPOSITORY,
    place: '/projects/numbers',
    sealed: [],
    budgets: {},
    ...changes,
  };
}

/** A tenth of a cent for an input token, and a cent for an output token. */
const price = (input: number, output: number): number => input / 1000 + output / 100;

export function call(inputTokens: number, outputTokens: number, changes: Partial<Call> = {}): Call {
  return { player: PLAYER, inputTokens, outputTokens, leastOutputTokens: outputTokens, worstCost: price, ...changes };
}

export function used(inputTokens: number, outputTokens: number, changes: Partial<Usage> = {}): Usage {
  return { inputTokens, cachedTokens: 0, outputTokens, cost: price(inputTokens, outputTokens), ...changes };
}
