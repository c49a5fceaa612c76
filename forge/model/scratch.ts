import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const live = new Set<string>();
const REMOVE = { recursive: true, force: true, maxRetries: 3 };

function removeAll(): void {
  for (const dir of live) {
    try {
      rmSync(dir, REMOVE);
    } catch {
      // The process is ending, and a folder left in the system's temporary space harms nothing.
    }
  }
}

/** A temporary folder that goes away with the process at the latest. */
export function makeScratchFolder(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'forgegate-')));
  if (live.size === 0) process.once('exit', removeAll);
  live.add(dir);
  return dir;
}

/** Never rejects: a project's tests can leave files that we may not delete, and that must not cost a verdict. */
export async function removeScratchFolder(dir: string): Promise<void> {
  await rm(dir, REMOVE).catch(() => {});
  if (live.delete(dir) && live.size === 0) process.off('exit', removeAll);
}
