import { type Commit, listChanges } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { mergeCommits, treeOf } from '../git/trees.js';
import { holdsAttestedTree } from '../ledger/content.js';
import { shortId } from '../model/words.js';
import type { Change } from './change.js';
import type { LedgerCommit } from './sealed-commits.js';

export interface LaterChanges {
  /** What no link covers, in words. Empty when the change is exactly what was verified. */
  sources: string[];
  /** The run's own files that differ from their sealed state. */
  editedRecords: { path: string; objectId: string }[];
}

/** The commits that add something of their own without a link. An empty one adds nothing, nor does git's own merge. */
export async function findUnattestedCommits(
  repo: Repository,
  change: Change,
  sealed: ReadonlySet<string>,
): Promise<Commit[]> {
  const unattested: Commit[] = [];
  const trees = new Map(change.commits.map(({ id, tree }) => [id, tree]));
  for (const commit of change.commits.filter(({ id }) => !sealed.has(id))) {
    const cleanMerge = commit.parents.length === 2 && (await mergeCommits(repo, commit.parents)) === commit.tree;
    const [parent = ''] = commit.parents;
    const empty = commit.parents.length === 1 && (trees.get(parent) ?? (await treeOf(repo, parent))) === commit.tree;
    if (!cleanMerge && !empty) unattested.push(commit);
  }
  return unattested;
}

export async function findLaterChanges(
  repo: Repository,
  change: Change,
  run: { folder: string; last: Required<LedgerCommit>; alone: boolean },
  unattested: readonly Commit[],
): Promise<LaterChanges> {
  const { predicate } = run.last.link;
  // Commits under the run's base were part of the tree that the verifier saw.
  const seen = ancestorsWithin(change.commits, predicate.base);
  const sources = unattested
    .filter(({ id }) => !seen.has(id))
    .map(({ id, parents }) => `${parents.length > 1 ? 'the hand-edited merge' : 'commit'} ${shortId(id)}`);
  if (change.headIs === 'uncommitted') sources.push('uncommitted changes');
  if (change.head === run.last.commit.id) return { sources, editedRecords: [] };

  // Merges that are each clean can still drop the run's lines, when the base adds and then reverts the same ones.
  if (sources.length === 0 && run.alone && seen.size === 0) {
    const holds = await holdsAttestedTree(repo, predicate, { commit: change.head, base: change.mergeBase });
    if (!holds) sources.push('the base, which changed lines that the run also wrote');
  }
  const since = await listChanges(repo, run.last.commit.id, change.head);
  return { sources, editedRecords: since.filter(({ path }) => path.startsWith(run.folder)) };
}

function ancestorsWithin(commits: readonly Commit[], tip: string): Set<string> {
  const wanted = new Set([tip]);
  const found = new Set<string>();
  for (const { id, parents } of commits.toReversed()) {
    if (!wanted.has(id)) continue;
    found.add(id);
    for (const parent of parents) wanted.add(parent);
  }
  return found;
}
