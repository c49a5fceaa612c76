import { editTree } from '../git/edit-tree.js';
import type { Repository } from '../git/repository.js';
import { mergeTrees, treeOf } from '../git/trees.js';
import { ForgeError } from '../model/errors.js';
import { LEDGER_FILE, runFile } from '../model/run-folder.js';
import type { Predicate } from './statement.js';

/**
 * Whether `commit` holds exactly what a link attests, given that the run now stands on the commit `base`.
 * Commit ids play no part, so an honest rebase passes; a digest of the diff would either miss moved lines or
 * break on one.
 */
export async function holdsAttestedTree(
  repo: Repository,
  link: Predicate,
  { commit, base }: { commit: string; base: string },
): Promise<boolean> {
  const actual = await editTree(repo, commit, { [runFile(link.run.name, LEDGER_FILE)]: null });
  if (base === link.base) return actual === link.tree;

  const [oldBase, newBase] = await Promise.all([treeOf(repo, link.base), treeOf(repo, base)]);
  if (oldBase === undefined || newBase === undefined) {
    throw new MissingCommit(oldBase === undefined ? link.base : base, link.run.name);
  }
  if (oldBase === newBase) return actual === link.tree;
  // Both directions: an edit inside lines that the base also changed would vanish in the first alone.
  const undone = await mergeTrees(repo, { base: newBase, ours: actual, theirs: oldBase });
  if (undone !== link.tree) return false;
  return (await mergeTrees(repo, { base: oldBase, ours: newBase, theirs: undone })) === actual;
}

export class MissingCommit extends ForgeError {
  readonly commit: string;

  constructor(commit: string, run: string) {
    super(
      `Run ${run} was rebased, and this clone lacks ${commit}, which is needed to check that.`,
      `Run \`git fetch origin ${commit}\`, or start the run again on the current base.`,
    );
    this.commit = commit;
  }
}
