import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';

const live = new Set<string>();
const REMOVE = { recursive: true, force: true, maxRetries: 3 };
/** Beside each folder, a file of this ending says which process it belongs to. */
const OWNER = '.owner';
const OWNER_FILE = /^forgegate-\w{6}\.owner$/;
const BLOCKING_MS = 30;

function removeAll(): void {
  for (const dir of live) {
    try {
      for (const path of [dir, dir + OWNER]) rmSync(path, REMOVE);
    } catch {
      // The process is ending, and a later one will try again.
    }
  }
}

/** Where a process id means something: containers can share a temporary folder and not their processes. */
function processSpace(): string {
  try {
    return `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return hostname();
  }
}

/** A temporary folder that goes away with the process, or after SIGKILL with the next run. */
export function makeScratchFolder(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'forgegate-')));
  const owner = JSON.stringify({ version: 1, pid: process.pid, space: processSpace() });
  rmSync(dir + OWNER, { force: true });
  writeFileSync(dir + OWNER, owner, { flag: 'wx', mode: 0o600 });
  if (live.size === 0) process.once('exit', removeAll);
  live.add(dir);
  return dir;
}

/** Never rejects: a project's tests can leave files that we may not delete, and that must not cost a verdict. */
export async function removeScratchFolder(dir: string): Promise<void> {
  await removeTree(dir).catch(() => {});
  if (!live.delete(dir)) return;
  await rm(dir + OWNER, { force: true }).catch(() => {});
  if (live.size === 0) process.off('exit', removeAll);
}

/**
 * Never follows a link. For a few entries this is several times faster than `rm`, which sends each to another thread
 * and back. For many, or on a slow disk, `rm` is faster and keeps nothing else waiting.
 */
export async function removeTree(path: string): Promise<void> {
  const deadline = performance.now() + BLOCKING_MS;
  const remove = (entry: string, isFolder: boolean): boolean => {
    if (performance.now() > deadline) return false;
    const inside = isFolder ? readdirSync(entry, { withFileTypes: true }) : [];
    if (!inside.every((inner) => remove(`${entry}/${inner.name}`, inner.isDirectory()))) return false;
    (isFolder ? rmdirSync : unlinkSync)(entry);
    return true;
  };
  try {
    if (remove(path, lstatSync(path).isDirectory())) return;
  } catch {
    // It is gone already, or holds a name that is not UTF-8.
  }
  await rm(path, REMOVE);
}

function isAbandoned(dir: string): boolean {
  try {
    const note = lstatSync(dir + OWNER);
    const users = [note.uid, lstatSync(dir, { throwIfNoEntry: false })?.uid ?? note.uid];
    if (!note.isFile() || users.some((uid) => uid !== process.getuid?.())) return false;
    const { version, pid, space } = JSON.parse(readFileSync(dir + OWNER, 'utf8'));
    if (version === 1 && space === processSpace() && Number.isInteger(pid) && pid > 0) process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Removes the scratch folders of this user's processes that died without doing so. Never rejects. */
export async function removeAbandonedFolders(parent: string = tmpdir()): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    const dir = join(parent, name.slice(0, -OWNER.length));
    if (!OWNER_FILE.test(name) || !isAbandoned(dir)) continue;
    await removeTree(dir)
      .then(() => removeTree(dir + OWNER))
      .catch(() => {});
  }
}
