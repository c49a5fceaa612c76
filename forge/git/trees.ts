import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { gitComplaint, splitNul, tryGit } from './exec.js';
import { writeScratchCommit } from './history.js';
import type { Repository } from './repository.js';

export const SUBMODULE_MODE = '160000';

export interface TreeEntry {
  mode: string;
  objectId: string;
}

export interface CommitFiles extends FileTree {
  readonly entries: ReadonlyMap<string, TreeEntry>;
}

export async function readFiles(repo: Repository, treeish: string): Promise<CommitFiles> {
  const entries = new Map<string, TreeEntry>();
  for (const line of splitNul(await repo.git(['ls-tree', '-r', '-z', '--full-tree', treeish]))) {
    const tab = line.indexOf('\t');
    const [mode = '', , objectId = ''] = line.slice(0, tab).split(' ');
    entries.set(line.slice(tab + 1), { mode, objectId });
  }
  return {
    entries,
    paths: [...entries.keys()],
    async read(path: string): Promise<string | undefined> {
      const entry = entries.get(path);
      return entry?.mode.startsWith('100') ? (await readBlob(repo, entry.objectId)).toString() : undefined;
    },
  };
}

export async function readBlob(repo: Repository, objectId: string): Promise<Buffer> {
  const object = await repo.objects.read(objectId);
  if (object === undefined) {
    throw new ForgeError(`This clone lacks the object ${objectId}.`, 'Fetch the full history, or clone again.');
  }
  return object.content;
}

/** The text at `path` in a commit or tree, or `undefined` when no file is there. */
export async function readFileAt(repo: Repository, treeish: string, path: string): Promise<string | undefined> {
  const object = await repo.objects.read(`${treeish}:${path}`);
  return object?.type === 'blob' ? object.content.toString() : undefined;
}

/** The tree of a commit, or `undefined` when this clone lacks the commit. */
export async function treeOf(repo: Repository, treeish: string): Promise<string | undefined> {
  return (await repo.objects.read(`${treeish}^{tree}`))?.id;
}

/** Git's own three-way merge of trees, or `undefined` when it conflicts. */
export async function mergeTrees(
  repo: Repository,
  trees: { base: string; ours: string; theirs: string },
): Promise<string | undefined> {
  // Before 2.40, merge-tree takes no merge base, so it is given a small history that has the one we want.
  const base = await writeScratchCommit(repo, trees.base, []);
  const sides = await Promise.all([trees.ours, trees.theirs].map((tree) => writeScratchCommit(repo, tree, [base])));
  return mergeCommits(repo, sides);
}

/**
 * The tree that git gives when it merges two commits. `undefined` when they share no history, or when they conflict,
 * unless the tree with its conflict markers is asked for.
 */
export async function mergeCommits(
  repo: Repository,
  commits: readonly string[],
  { withConflicts = false }: { withConflicts?: boolean } = {},
): Promise<string | undefined> {
  // In the private repository, so that `merge=union` or a driver of the repository's cannot shape the result.
  const options = repo.privately();
  const env = { ...options.env, GIT_SHALLOW_FILE: repo.shallowFile };
  const result = await tryGit(['merge-tree', '--write-tree', '--no-messages', ...commits], { ...options, env });
  if (result.exitCode === 0 || (withConflicts && result.exitCode === 1))
    return result.stdout.toString().split('\n', 1)[0] || undefined;
  if (result.exitCode === 1 || result.stderr.includes('unrelated histories')) return undefined;
  throw new ForgeError(
    `git could not work out a merge: ${gitComplaint(result)}`,
    'Checking a rebased or merged run needs git 2.38 or later and a clone with every object.',
  );
}
