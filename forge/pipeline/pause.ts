import { setTimeout as sleep } from 'node:timers/promises';
import type { Assignment } from '../agents/engine.js';
import type { StageAllowance } from '../runs/books.js';
import type { RunBasis } from './context.js';
import { isDecision } from './next.js';
import { sealDecision } from './steps.js';

/** A night. A limit that lasts longer is more likely a spent quota, which a person must see to. */
const LONGEST_PAUSE_MS = 12 * 3_600_000;

/** How a stage waits out rate limits. Its folder and conversation stay as they are, and its clock stands still. */
export function pauser(basis: RunBasis, allowance: StageAllowance): Assignment['pause'] {
  let left = basis.request.longestPauseMs ?? LONGEST_PAUSE_MS;
  let announced: Promise<void> = Promise.resolve();
  return async (until, why) => {
    // However short the waits, they must add up to an end.
    const wait = Math.max(until.getTime() - Date.now(), 1000);
    if (wait > left) return false;
    left -= wait;
    // An agent may have several calls waiting at once, and links are sealed one at a time.
    announced = announced.then(() => announce(basis, until, why));
    await allowance.offTheClock(() => announced.then(() => sleepUntil(basis, until)));
    return true;
  };
}

/** One link stands for a row of pauses, or a long night would leave a hundred commits. */
async function announce(basis: RunBasis, until: Date, reason: string): Promise<void> {
  const wait = { decision: 'wait', about: 'model', by: 'controller', reason, until: until.toISOString() } as const;
  if (isDecision(basis.branch.steps.at(-1), 'wait')) basis.emit({ type: 'decided', ...wait });
  else await sealDecision(basis, wait);
}

async function sleepUntil({ request: { signal } }: RunBasis, until: Date): Promise<void> {
  await sleep(Math.max(until.getTime() - Date.now(), 0), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
