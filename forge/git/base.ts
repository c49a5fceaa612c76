import { ForgeError } from '../model/errors.js';
import { LEDGER_FILE, runFile, runNamesIn } from '../model/run-folder.js';
import { resolveCommit } from './history.js';
import type { Repository } from './repository.js';
import { readFileAt } from './trees.js';

/** The last two serve a CI clone, which has neither origin/HEAD nor a local main. */
const USUAL_BASES = ['origin/HEAD', 'main', 'master', 'origin/main', 'origin/master'];

export async function requireHead(repo: Repository): Promise<string> {
  const head = await resolveCommit(repo, 'HEAD');
  if (head !== undefined) return head;
  throw new ForgeError('This repository has no commit yet.', 'Commit your project first.');
}

/** The base that the user named, or else the first of the usual ones that exists. */
export async function findBase(repo: Repository, named: string | undefined): Promise<{ name: string; commit: string }> {
  for (const name of named === undefined ? USUAL_BASES : [named]) {
    const commit = await resolveCommit(repo, name);
    if (commit === undefined) continue;
    if (named !== undefined || !(await standsForRun(repo, name, commit))) return { name, commit };
  }
  if (named === undefined) {
    throw new ForgeError(
      'There is no base branch: none of origin/HEAD, main and master exists.',
      'Name one with --base.',
    );
  }
  throw new ForgeError(
    `The base "${named}" is no branch, tag or commit of this repository.`,
    'Check its spelling, or fetch it first.',
  );
}

/**
 * In a clone of a bundle, or of a checkout that was on a run's branch, origin/HEAD is that branch. Judged against
 * itself, the run would pass with none of its evidence read.
 */
async function standsForRun(repo: Repository, name: string, commit: string): Promise<boolean> {
  if (name !== 'origin/HEAD') return false;
  const target = await repo.tryGit(['symbolic-ref', '--quiet', `refs/remotes/${name}`]);
  for (const run of runNamesIn(target.stdout.toString().trim()))
    if ((await readFileAt(repo, commit, runFile(run, LEDGER_FILE))) !== undefined) return true;
  return false;
}
