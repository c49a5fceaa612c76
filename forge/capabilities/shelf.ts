import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { CAPABILITIES_FOLDER, fileIn } from '../model/memory-folders.js';
import { makeFolderIn, readPlainFile, writeWhole } from '../model/own-files.js';

export const LARGEST_RECORD = 4_000_000;
/** The coarsest clock of a file system. A folder that changed less long ago could change again unseen. */
const TICK_MS = 2000;

/** Where the records are. */
export interface Shelf {
  /** The same array for as long as nothing has changed. */
  list(): readonly string[];
  read(file: string): Promise<string | undefined>;
  add(file: string, text: string): Promise<void>;
  /** Only so that the same thing is not built twice. The records need no lock. */
  alone<T>(name: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T>;
}

/** A working tree's, which several processes may share. */
export function folderShelf(root: string): Shelf {
  const folder = join(root, CAPABILITIES_FOLDER);
  let listed: { files: string[]; changed: number; isSettled: boolean } | undefined;
  return {
    list() {
      const [now, changed] = [Date.now(), statSync(folder, { throwIfNoEntry: false })?.ctimeMs];
      if (changed === undefined) return [];
      if (listed?.changed !== changed || !listed.isSettled)
        listed = { files: readdirSync(folder), changed, isSettled: now - changed > TICK_MS };
      return listed.files;
    },
    read: async (file) => readPlainFile(join(folder, file), LARGEST_RECORD),
    add: async (file, text) => writeWhole(join(await makeFolderIn(root, CAPABILITIES_FOLDER), file), text),
    async alone(name, work, signal) {
      const release = await lock(join(await makeFolderIn(root, CAPABILITIES_FOLDER), `.${name}`), signal);
      try {
        return await work();
      } finally {
        await release().catch(() => {});
      }
    },
  };
}

/** The lock is an empty folder, which git does not see. One that a dead process left is taken after ten seconds. */
async function lock(path: string, signal: AbortSignal | undefined): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  for (;;) {
    try {
      return await lockfile.lock(path, { realpath: false, onCompromised: () => {} });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      await sleep(50, undefined, { signal });
    }
  }
}

/** A commit's. */
export function treeShelf(tree: FileTree): Shelf {
  const files = tree.paths.flatMap((path) => fileIn(CAPABILITIES_FOLDER, path) ?? []);
  const refuse = (): never => {
    throw new ForgeError(
      'Capabilities can only be read here.',
      'Add one with `forgegate capabilities`, in a checkout.',
    );
  };
  const read = async (file: string): Promise<string | undefined> => {
    const text = await tree.read(`${CAPABILITIES_FOLDER}/${file}`);
    return text !== undefined && text.length <= LARGEST_RECORD ? text : undefined;
  };
  return { list: () => files, read, add: refuse, alone: refuse };
}
