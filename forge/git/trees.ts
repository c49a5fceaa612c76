import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { gitComplaint, tryGit } from './exec.js';
import { writeScratchCommit } from './history.js';
import type { Repository } from './repository.js';
import { effectiveMode, FOLDER_MODE, readableName, readTree, type Tree, type TreeEntry } from './tree-objects.js';

export const SUBMODULE_MODE = '160000';

export type { TreeEntry };

export interface CommitFiles extends FileTree {
  readonly entries: ReadonlyMap<string, TreeEntry>;
}

/** A stage asks for the same few trees again and again. */
const KEPT_LISTINGS = 6;
const listings = new WeakMap<Repository, Map<string, Promise<CommitFiles>>>();

export async function readFiles(repo: Repository, treeish: string): Promise<CommitFiles> {
  const tree = (await treeOf(repo, treeish)) ?? treeish;
  const kept = listings.get(repo) ?? new Map<string, Promise<CommitFiles>>();
  const files = kept.get(tree) ?? listFiles(repo, tree);
  kept.delete(tree);
  listings.set(repo, kept.set(tree, files));
  if (kept.size > KEPT_LISTINGS) kept.delete(kept.keys().next().value as string);
  // A tree that is missing now may be fetched later.
  files.catch(() => kept.delete(tree));
  return files;
}

async function listFiles(repo: Repository, tree: string): Promise<CommitFiles> {
  const entries = new Map(await filesUnder(repo, `${tree}^{tree}`, ''));
  return {
    entries,
    paths: [...entries.keys()],
    async read(path: string): Promise<string | undefined> {
      const entry = entries.get(path);
      return entry?.mode.startsWith('100') ? (await readBlob(repo, entry.objectId)).toString() : undefined;
    },
  };
}

type Listing = [path: string, entry: TreeEntry][];

/** Commits of one run share nearly all their folders. */
const listed = new WeakMap<Tree, { prefix: string; listing: Listing }>();

async function filesUnder(repo: Repository, name: string, prefix: string): Promise<Listing> {
  const tree = await readTree(repo, name);
  const known = listed.get(tree);
  if (known?.prefix === prefix) return known.listing;
  const parts = [...tree].map(([file, entry]): Listing | Promise<Listing> => {
    const [path, mode] = [prefix + readableName(file), effectiveMode(entry.mode)];
    if (mode === FOLDER_MODE) return filesUnder(repo, entry.objectId, `${path}/`);
    return [[path, mode === entry.mode ? entry : { ...entry, mode }]];
  });
  const listing = (await Promise.all(parts)).flat();
  listed.set(tree, { prefix, listing });
  return listing;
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
