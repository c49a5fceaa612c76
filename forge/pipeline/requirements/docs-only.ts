import { basename } from 'node:path/posix';
import { readBlob, readFiles } from '../../git/trees.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';

/** Text files that a build reads. */
const BUILD_INPUT = /(requirements|constraints)[^/]*\.txt$|\/(requirements|constraints)\/[^/]*\.txt$|CMakeLists\.txt$/i;

/** A scope goes by names alone, and a program can have a document's. */
export async function objectionsToPrograms({ repo, branch }: StageContext, { writes }: Draft): Promise<string[]> {
  if (branch.pipeline.change !== 'docs') return [];
  const before = await readFiles(repo, branch.header.base);
  const objections: string[] = [];
  for (const { path, status, mode, objectId } of writes) {
    const old = before.entries.get(path);
    const ids = [old?.objectId, status === 'deleted' ? undefined : objectId].filter((id) => id !== undefined);
    const blobs = await Promise.all(ids.map((id) => readBlob(repo, id)));
    const reasons: [applies: boolean, why: string][] = [
      [blobs.some((blob) => blob.subarray(0, 2).toString() === '#!'), 'it is a script'],
      // Some repositories have the bit on every file.
      [mode === '100755' && old?.mode !== mode, 'it is executable'],
      // `require('./news')` takes such a file before news.js.
      [old === undefined && /^[a-z]+$/.test(basename(path)), 'code can load a file of that name'],
      [BUILD_INPUT.test(path), 'a build reads it'],
    ];
    const [, why] = reasons.find(([applies]) => applies) ?? [];
    if (why !== undefined)
      objections.push(`${path} is no document: ${why}. Undo that change; it needs another pipeline.`);
  }
  return objections;
}
