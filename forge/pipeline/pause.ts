import { setTimeout as sleep } from 'node:timers/promises';
import type { Assignment } from '../agents/engine.js';
import type { StageAllowance } from '../runs/books.js';
import type { RunBasis } from './context.js';
import { isDecision } from './next.js';
import { sealDecision } from './steps.js';
import type { RunMeans } from './types.js';

/** A night. A limit that lasts longer is more likely a spent quota, which a person must see to. */
const LONGEST_PAUSE_MS = 12 * 3_600_000;

const WAIT = { decision: 'wait', about: 'model', by: 'controller' } as const;
type ModelWait = typeof WAIT & { reason: string; until: string };

/** How a stage waits out rate limits. Its folder and conversation stay as they are, and its clock stands still. */
export function pauser(
  { longestPauseMs, signal }: Pick<RunMeans, 'longestPauseMs' | 'signal'>,
  allowance: StageAllowance,
  announce: (wait: ModelWait) => Promise<void>,
): Assignment['pause'] {
  let left = longestPauseMs ?? LONGEST_PAUSE_MS;
  let announced: Promise<void> = Promise.resolve();
  return async (until, reason) => {
    // However short the waits, they must add up to an end.
    const wait = Math.max(until.getTime() - Date.now(), 1000);
    if (wait > left) return false;
    left -= wait;
    // An agent may have several calls waiting at once, and links are sealed one at a time.
    announced = announced.then(() => announce({ ...WAIT, reason, until: until.toISOString() }));
    await allowance.offTheClock(() => announced.then(() => sleepUntil(until, signal)));
    return true;
  };
}

/** One link stands for a row of pauses, or a long night would leave a hundred commits. */
export async function recordWait(basis: RunBasis, wait: ModelWait): Promise<void> {
  if (isDecision(basis.branch.steps.at(-1), 'wait')) basis.emit({ type: 'decided', ...wait });
  else await sealDecision(basis, wait);
}

async function sleepUntil(until: Date, signal: AbortSignal | undefined): Promise<void> {
  await sleep(Math.max(until.getTime() - Date.now(), 0), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
