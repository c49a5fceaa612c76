import type { Repository } from './repository.js';
import { effectiveMode, FOLDER_MODE, readableName, readTree, sortKey, type TreeEntry } from './tree-objects.js';

export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** The new mode and object; all zeros for a deleted file. */
  mode: string;
  objectId: string;
}

/**
 * What differs between two trees or commits, as `git diff-tree -r` gives it. A rename is a deletion and an addition.
 * With no `from`, every file is added. Only the folders that differ are read.
 */
export function listChanges(repo: Repository, from: string | undefined, to: string): Promise<FileChange[]> {
  return compare(repo, from && `${from}^{tree}`, `${to}^{tree}`, '');
}

async function sideOf(repo: Repository, tree: string | undefined): Promise<Map<string, TreeEntry>> {
  const side = new Map<string, TreeEntry>();
  if (tree !== undefined) for (const [name, entry] of await readTree(repo, tree)) side.set(sortKey(name, entry), entry);
  return side;
}

async function compare(
  repo: Repository,
  from: string | undefined,
  to: string | undefined,
  prefix: string,
): Promise<FileChange[]> {
  const [before, after] = await Promise.all([sideOf(repo, from), sideOf(repo, to)]);
  const changes: (FileChange | Promise<FileChange[]>)[] = [];
  for (const key of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [old, now] = [before.get(key), after.get(key)];
    const [oldMode, mode] = [old && effectiveMode(old.mode), now && effectiveMode(now.mode)];
    if (old?.objectId === now?.objectId && oldMode === mode) continue;
    const path = prefix + readableName(key);
    if ((mode ?? oldMode) === FOLDER_MODE) changes.push(compare(repo, old?.objectId, now?.objectId, path));
    else if (now && mode) changes.push({ path, status: old ? 'modified' : 'added', mode, objectId: now.objectId });
    else changes.push({ path, status: 'deleted', mode: '000000', objectId: '0'.repeat(old?.objectId.length ?? 0) });
  }
  return changes.some((change) => change instanceof Promise)
    ? (await Promise.all(changes)).flat()
    : (changes as FileChange[]);
}
