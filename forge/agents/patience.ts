import { setTimeout as sleep } from 'node:timers/promises';
import type { Assignment } from './engine.js';

/** A longer wait is recorded in the ledger and taken off the stage's clock. */
const LONGEST_SILENT_WAIT_MS = 60_000;
const FIRST_BACKOFF_MS = 1000;
const PAUSE_WITHOUT_ADVICE_MS = 5 * 60_000;

/** A failed call that may succeed later. */
export interface Setback {
  isRateLimit: boolean;
  /** The response's headers, with names in lower case. */
  headers: Readonly<Record<string, string | undefined>>;
  /** What went wrong, with no key in it. */
  why: string;
}

interface Clock {
  now(): number;
  sleep(ms: number, signal: AbortSignal | undefined): Promise<void>;
}

const REAL_CLOCK: Clock = { now: () => Date.now(), sleep: (ms, signal) => sleep(ms, undefined, { signal }) };

/** For one model call: waits after each setback, and says whether to try again. */
export function patience(
  retries: number,
  { pause, signal }: Pick<Assignment, 'pause' | 'signal'>,
  clock: Clock = REAL_CLOCK,
): (setback: Setback) => Promise<boolean> {
  let failures = 0;
  return async ({ isRateLimit, headers, why }) => {
    const advised = advisedWait(headers, clock.now());
    failures += 1;
    if (failures <= retries && (advised ?? 0) <= LONGEST_SILENT_WAIT_MS) {
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), LONGEST_SILENT_WAIT_MS);
      await clock.sleep(advised ?? backoff, signal).catch(() => signal?.throwIfAborted());
      return true;
    }
    if (!isRateLimit && (advised ?? 0) <= LONGEST_SILENT_WAIT_MS) return false;
    failures = 0;
    // Short waits have been tried by now, and each pause is a commit.
    const wait = Math.max(advised ?? PAUSE_WITHOUT_ADVICE_MS, LONGEST_SILENT_WAIT_MS);
    return pause(new Date(clock.now() + wait), why);
  };
}

/** `retry-after` holds seconds or a date. Some providers add the finer `retry-after-ms`. */
function advisedWait(headers: Setback['headers'], now: number): number | undefined {
  const after = headers['retry-after']?.trim() ?? '';
  const waits = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    /^\d+(\.\d+)?$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.min(Math.max(wait, 0), 365 * 24 * 3_600_000);
}
