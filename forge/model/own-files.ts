import { randomUUID } from 'node:crypto';
import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ForgeError } from './errors.js';

/** A file that a repository or a model left. `undefined` for a link, a pipe, or anything missing or too large. */
export function readPlainFile(path: string, mostBytes: number): string | undefined {
  let file: number;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|ELOOP)$/.test((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
  try {
    const stats = fstatSync(file);
    return stats.isFile() && stats.size <= mostBytes ? readFileSync(file, 'utf8') : undefined;
  } finally {
    closeSync(file);
  }
}

/** A repository could have made one of these folders a link, to have us write outside it. */
export async function makeFolderIn(root: string, folder: string): Promise<string> {
  let path = root;
  for (const part of folder.split('/')) {
    path = join(path, part);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new ForgeError(`${path} is a link or a file, and Forgegate writes only into a folder.`, 'Move it away.');
    await mkdir(path, { recursive: true });
  }
  return path;
}

/** Another process sees all of the file or none of it. */
export async function writeWhole(path: string, text: string): Promise<void> {
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  await writeFile(draft, text, { flag: 'wx', flush: true });
  await rename(draft, path);
}
