import { existsSync } from 'node:fs';
import { copyFile, mkdir, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git, NO_USER_CONFIG, splitNul } from './exec.js';
import type { Repository } from './repository.js';
import { shallowFile } from './trees.js';

/** Writes a commit's files into the empty folder `dir`, and describes them in the file `index`. */
export async function exportFiles(repo: Repository, commit: string, dir: string, index: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  const options = { cwd: dir, env: { GIT_INDEX_FILE: index, GIT_WORK_TREE: dir } };
  await repo.git(['read-tree', commit], options);
  await repo.git(['checkout-index', '--all', '--force', '--index'], options);
}

/** Makes exported files a git checkout of their own, which some projects' scripts and tests expect. */
export async function addGitFolder(repo: Repository, commit: string, dir: string, index: string): Promise<void> {
  const gitDir = join(dir, '.git');
  await git(['init', '--quiet', `--object-format=${repo.objectFormat}`, dir], {
    cwd: repo.scratch,
    env: NO_USER_CONFIG,
  });
  await writeFile(join(gitDir, 'objects', 'info', 'alternates'), `${join(repo.privateDir, 'objects')}\n`);
  await writeFile(join(gitDir, 'HEAD'), `${commit}\n`);
  const shallow = await shallowFile(repo);
  if (existsSync(shallow)) await copyFile(shallow, join(gitDir, 'shallow'));
  await copyFile(index, join(gitDir, 'index'));
}

/** The tree that `git add --all` would give for `dir`, untracked files included. Updates `index`. */
export async function snapshotFolder(repo: Repository, dir: string, index: string): Promise<string> {
  const options = { cwd: dir, env: { GIT_INDEX_FILE: index, GIT_WORK_TREE: dir } };
  await repo.git(['add', '--update'], options);
  const others = await repo.git(
    ['ls-files', '-z', '--others', '--exclude-standard', '--exclude=node_modules'],
    options,
  );
  // A name that ends in a slash is another repository, nested in this one.
  const files = splitNul(others).filter((path) => !path.endsWith('/'));
  if (files.length > 0) {
    await repo.git(['update-index', '--add', '--replace', '-z', '--stdin'], {
      ...options,
      input: `${files.join('\0')}\0`,
    });
  }
  return repo.git(['write-tree', '--missing-ok'], options);
}

/** The user's working tree as a tree object. Their index is copied, never written. */
export async function snapshotWorkTree(repo: Repository, workTree: string): Promise<string> {
  const index = join(repo.gitDir, 'index');
  const copy = join(repo.scratch, 'work-tree.index');
  if (existsSync(index)) {
    await copyFile(index, copy);
    // Git distrusts entries as new as the index itself. A fresh time would hide an edit made in that second.
    const { atime, mtimeMs } = await stat(index);
    await utimes(copy, atime, Math.floor(mtimeMs / 1000));
  }
  return snapshotFolder(repo, workTree, copy);
}

/** Makes the tracked files in `dir` match `treeish`, touching only those that differ from `index`. */
export async function resetFolder(repo: Repository, dir: string, index: string, treeish: string): Promise<void> {
  await repo.git(['read-tree', '--reset', '-u', treeish], {
    cwd: dir,
    env: { GIT_INDEX_FILE: index, GIT_WORK_TREE: dir },
  });
}
