import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Change } from './change.js';

/** Splits at whatever cannot be part of a path or a glob, and keeps that too. */
const BETWEEN_PATHS = /([^\p{L}\p{N}_.@*?{},/+-]+)/u;

type Moves = Pick<Change, 'renames' | 'mergeBaseFiles' | 'headFiles'>;

/** Whether two definitions of a command differ only in paths, each of which follows its files to their new place. */
export function followsRenames(before: string, after: string, moves: Moves): boolean {
  const [old, own] = [before.split(BETWEEN_PATHS), after.split(BETWEEN_PATHS)];
  return (
    before !== after &&
    old.length === own.length &&
    old.every((word, index) => word === own[index] || namesSameFiles(word, own[index] ?? '', moves))
  );
}

/** In both directions, since the word may as well name what a command leaves out as what it runs. */
function namesSameFiles(before: string, after: string, { renames, mergeBaseFiles, headFiles }: Moves): boolean {
  const [wasNamed, isNamed] = [matcher(before), matcher(after)];
  const kept = headFiles.paths.filter((path) => renames.has(path) || mergeBaseFiles.entries.has(path));
  const namesOwnOldPlace = (path: string): boolean => wasNamed(renames.get(path) ?? path);
  // A new file that is put in the old place must not slip out of the command.
  const added = headFiles.paths.filter((path) => !renames.has(path) && !mergeBaseFiles.entries.has(path));
  return (
    kept.some((path) => renames.has(path) && isNamed(path)) &&
    kept.every((path) => isNamed(path) === namesOwnOldPlace(path)) &&
    added.every((path) => isNamed(path) || !wasNamed(path))
  );
}

function matcher(word: string): (path: string) => boolean {
  const glob = posix.join(word || '.', '.').replace(/\/$/, '');
  const matches = picomatch(glob === '' ? '/' : [glob, `${glob}/**`], { dot: true });
  return (path) => matches(path);
}
