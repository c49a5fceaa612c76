import { ForgeError } from '../model/errors.js';
import { gitComplaint } from './exec.js';
import type { Repository } from './repository.js';
import { inFolder } from './worktree.js';

/* Git refuses a push to the branch that is checked out. These step off a run's branch, and back on when it has moved. */

/** Touches no file. */
export async function stepOff(repo: Repository, head: string): Promise<void> {
  await repo.git(['update-ref', '--no-deref', 'HEAD', head]);
}

export async function isDetachedAt(repo: Repository, commit: string): Promise<boolean> {
  return (await repo.git(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'])) === `${commit}\nHEAD`;
}

/** As `git switch`: edits come along, and none is overwritten. */
export async function stepOn(repo: Repository, branch: string): Promise<void> {
  const result = await repo.tryGit(['switch', '--quiet', '--no-guess', '--', branch]);
  if (result.exitCode !== 0) throw stranded(branch, gitComplaint(result));
}

/** For a working tree whose edits, the tree `sealed`, are on the branch now. Only later edits come along. */
export async function stepOnFrom(repo: Repository, branch: string, sealed: string): Promise<void> {
  // The user's own index must never name objects that only our private repository has.
  const options = inFolder(repo.workTree as string, `${repo.scratch}/work-tree.index`);
  const result = await repo.tryGit(['read-tree', '-m', '-u', sealed, `refs/heads/${branch}`], options);
  if (result.exitCode !== 0) throw stranded(branch, gitComplaint(result));
  await repo.git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  await repo.git(['reset', '--quiet', '--mixed']);
}

function stranded(branch: string, complaint: string): ForgeError {
  return new ForgeError(
    `${branch} has moved on, and this checkout could not follow it: ${complaint}`,
    `Put your files aside with \`git stash --include-untracked\`, then \`git switch ${branch}\`.`,
  );
}
