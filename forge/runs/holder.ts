import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import type { RunSummary } from './journal.js';

type Holder = NonNullable<RunSummary['holder']>;

/** How often a process says that it still works on a run. */
export const HEARTBEAT_MS = 30_000;
const SILENCE_MS = 4 * HEARTBEAT_MS;

export function thisProcess(): Holder {
  return { host: hostname(), pid: process.pid, started: startOf(process.pid) };
}

/** Where the process cannot be looked at, or its id may have been reused unseen, silence decides. */
export function isHeld({ holder, updatedAt }: RunSummary): boolean {
  if (holder === undefined) return false;
  // A journal that keeps leases gives the holder only while its lease lasts, by one clock for all machines.
  if (holder.lease !== undefined) return true;
  const heardLately = Date.now() - Date.parse(updatedAt) < SILENCE_MS;
  if (holder.host !== hostname()) return heardLately;
  return heardLately && isAlive(holder);
}

/** For a process of this machine. */
export function isAlive({ pid, started }: Pick<Holder, 'pid' | 'started'>): boolean {
  return exists(pid) && startOf(pid) === started;
}

function exists(pid: number): boolean {
  try {
    // Signal 0 sends nothing.
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** When Linux started the process. Empty on other systems, and for one that is dead but not yet reaped. */
function startOf(pid: number): string {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? '' : (fields[19] ?? '');
  } catch {
    return '';
  }
}
