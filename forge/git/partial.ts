import { randomUUID } from 'node:crypto';
import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { applyChanges } from './edit-tree.js';
import { Indexed } from './indexed.js';
import { writeObject } from './loose.js';
import type { Repository } from './repository.js';
import type { Survey } from './stamps.js';
import { listChanges } from './tree-diff.js';
import { pathsTo, readableName } from './tree-objects.js';
import { type CommitFiles, readFiles } from './trees.js';
import { resetFolder } from './worktree.js';

/*
 * With an index of a whole commit, each git command looks at every file. Here it gets an index of the few paths that
 * matter, and still does what only git should: it converts line endings, refuses unsafe names and avoids links.
 */

/** With more, git lists every file and we pick, since a command line has a limit. */
const MOST_PATHSPECS = 100;

function treeWithOnly(repo: Repository, files: CommitFiles | undefined, paths: readonly string[]): Promise<string> {
  const entries = paths.flatMap((path) => {
    const entry = files?.entries.get(path);
    return entry === undefined ? [] : [{ ...entry, path }];
  });
  return applyChanges(repo, writeObject(repo, 'tree', Buffer.alloc(0)), entries);
}

async function withIndex<T>(repo: Repository, work: (index: string) => Promise<T>): Promise<T> {
  const index = join(repo.scratch, `index-${randomUUID()}`);
  try {
    return await work(index);
  } finally {
    rmSync(index, { force: true });
  }
}

/** Writes these paths anew as `to` has them, and removes those that only `from` has. */
export async function writePaths(
  repo: Repository,
  dir: string,
  paths: readonly string[],
  { from, to }: { from?: CommitFiles; to: CommitFiles },
): Promise<void> {
  if (paths.length === 0) return;
  const gone = paths.filter((path) => from?.entries.has(path) && !to.entries.has(path));
  await withIndex(repo, async (index) => {
    if (gone.length > 0) await new Indexed(repo, dir, index).run('read-tree', await treeWithOnly(repo, from, gone));
    await resetFolder(repo, dir, index, await treeWithOnly(repo, to, paths));
  });
}

/** Git would wait for ever on a pipe under a name that it reads, such as .gitignore. No commit can hold one anyway. */
function removePipes(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isFIFO()) rmSync(path);
  if (!stats?.isDirectory()) return;
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isFIFO() || (entry.isDirectory() && entry.name !== 'node_modules')) removePipes(join(path, entry.name));
}

/**
 * The tree that `git add --all` would give for a checkout of `tree` that differs from it as surveyed. The folder
 * `always`, given with its final slash, counts even if it is ignored.
 */
export async function snapshotSurveyed(
  repo: Repository,
  { dir, tree, altered, ...survey }: Survey & { dir: string; tree: string },
  always: string,
): Promise<string> {
  const files = await readFiles(repo, tree);
  const inSubmodule = (path: string): boolean =>
    pathsTo(path)
      .slice(0, -1)
      .some((above) => files.entries.has(above));
  const strays = new Set(
    survey.strays.filter((path) => !/(^|\/)(node_modules|\.git)$/.test(path) && !inSubmodule(path)),
  );
  if (altered.length === 0 && strays.size === 0) return tree;
  // Below a stray, an altered file's path may lead through a link.
  const isReplaced = (path: string): boolean => pathsTo(path).some((above) => survey.strays.includes(above));
  const ruleFiles = altered.filter((path) => /(^|\/)\.git\w+$/.test(path) && !isReplaced(path));
  for (const path of [...strays, ...ruleFiles]) removePipes(join(dir, path));
  const ignorable = [...strays].filter((path) => !path.startsWith(always));
  const touchesAlways = [...strays].some((path) => path.startsWith(always) || always.startsWith(`${path}/`));

  const before = await treeWithOnly(repo, files, altered);
  const after = await withIndex(repo, async (index) => {
    const folder = new Indexed(repo, dir, index);
    if (altered.length > 0) {
      await folder.run('read-tree', before);
      await folder.run('add', '--update');
    }
    const pathspecs = ignorable.length > MOST_PATHSPECS ? [] : ignorable.map((path) => `:(literal)${path}`);
    const others = await Promise.all([
      ignorable.length > 0
        ? folder.list('--others', '--exclude-standard', '--exclude=node_modules', '--', ...pathspecs)
        : [],
      touchesAlways ? folder.list('--others', '--', always) : [],
    ]);
    const isNew = (name: string): boolean =>
      !name.endsWith('/') && pathsTo(readableName(name)).some((path) => strays.has(path));
    const added = others.flat().filter(isNew);
    if (altered.length === 0 && added.length === 0) return before;
    await folder.update(['--add', '--replace'], added);
    return folder.run('write-tree', '--missing-ok');
  });
  return applyChanges(repo, tree, await listChanges(repo, before, after));
}
