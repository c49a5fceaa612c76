import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ForgeError } from '../model/errors.js';
import { listSome } from '../model/words.js';
import { splitNul } from './exec.js';
import { Indexed } from './indexed.js';
import { outsideVirtualEnvironments, UNTRACKED_FLAGS } from './installed.js';
import type { Repository } from './repository.js';
import { readableName } from './tree-objects.js';
import { copyIndex } from './worktree.js';

export interface Snapshot {
  tree: string;
  /** Other repositories inside the folder, whose files no commit of this one would hold. */
  nested: string[];
}

/** The tree that `git add --all` would give for the folder. Updates its index. */
async function snapshotFolder(folder: Indexed, flags: readonly string[] = []): Promise<Snapshot> {
  await folder.run('add', '--update');
  const others = outsideVirtualEnvironments(await folder.list(...UNTRACKED_FLAGS, ...flags));
  await folder.update(
    ['--add', '--replace'],
    others.filter((name) => !name.endsWith('/')),
  );
  return {
    tree: await folder.run('write-tree', '--missing-ok'),
    nested: others.filter((name) => name.endsWith('/')).map(readableName),
  };
}

/** The files of any folder, less those that its own `.gitignore` files and the `ignored` patterns leave out. */
export async function snapshotPlainFolder(repo: Repository, dir: string, ignored: readonly string[]): Promise<string> {
  const folder = new Indexed(repo, dir, join(repo.scratch, `${randomUUID()}.index`));
  return (
    await snapshotFolder(
      folder,
      ignored.map((pattern) => `--exclude=${pattern}`),
    )
  ).tree;
}

/** Settings that leave each filter of the user's configuration with no program to run. */
async function withoutFilters(repo: Repository): Promise<string[]> {
  const { stdout } = await repo.tryGit(['config', '-z', '--name-only', '--get-regexp', '^filter\\..*\\.']);
  const filters = new Set(splitNul(stdout.toString()).map((name) => name.slice(0, name.lastIndexOf('.'))));
  return [...filters].flatMap((name) => ['clean=', 'process=', 'required=false'].map((key) => `${name}.${key}`));
}

/** The index that describes the last snapshot of the working tree. */
export function snapshotIndex(repo: Repository): string {
  return join(repo.scratch, 'work-tree.index');
}

/**
 * The user's working tree as it is on disk. Their index is copied, never written. With `filters`, their clean filters
 * run as they would for `git add`, which a tree that is to be judged needs, as with Git LFS.
 */
export async function snapshotWorkTree(
  repo: Repository,
  workTree: string,
  { filters = false }: { filters?: boolean } = {},
): Promise<Snapshot> {
  const index = join(repo.gitDir, 'index');
  const copy = snapshotIndex(repo);
  if (existsSync(index)) copyIndex(index, copy);
  const folder = new Indexed(repo, workTree, copy, filters ? [] : await withoutFilters(repo));
  const entries = await folder.list('-v');
  const tagged = (tags: RegExp): string[] => entries.filter((entry) => tags.test(entry)).map((entry) => entry.slice(2));
  const conflicts = [...new Set(tagged(/^m/i))].map(readableName);
  if (conflicts.length > 0) {
    throw new ForgeError(
      `There are unresolved conflicts in ${listSome(conflicts)}.`,
      'Resolve them and `git add` the files, or use --head.',
    );
  }
  // These flags tell git to overlook edits. A file that a sparse checkout leaves out keeps its own.
  const present = (name: string): boolean =>
    lstatSync(join(workTree, readableName(name)), { throwIfNoEntry: false }) !== undefined;
  await folder.update(['--no-assume-unchanged'], tagged(/^[a-z]/));
  await folder.update(['--no-skip-worktree'], tagged(/^s/i).filter(present));
  return snapshotFolder(folder);
}

/** The commits that a merge in progress is bringing in. */
export async function mergeHeads(repo: Repository): Promise<string[]> {
  const text = await readFile(join(repo.gitDir, 'MERGE_HEAD'), 'utf8').catch(() => '');
  return text.match(/^[0-9a-f]{40,64}$/gm) ?? [];
}
