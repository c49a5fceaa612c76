import { requireHead } from '../forge/git/base.js';
import { currentBranch, mergeBase, readSetting, resolveCommit } from '../forge/git/history.js';
import { listBranches } from '../forge/git/remote.js';
import type { Repository } from '../forge/git/repository.js';
import { readFileAt } from '../forge/git/trees.js';
import { ForgeError } from '../forge/model/errors.js';
import { LEDGER_FILE, runFile, runNamesIn, runNumber } from '../forge/model/run-folder.js';
import { listSome } from '../forge/model/words.js';

/** The user's repository, as the commands that move a run see it. */
export interface Checkout {
  dir: string;
  head: string;
  /** The branch that is checked out. */
  current?: string;
  origin?: string;
  user: string;
}

export interface LocalRun {
  name: string;
  branch: string;
  /** Whether the working tree is this run's: on its branch, or left beside it by a command that was cut off. */
  isHere: boolean;
}

export async function readCheckout(repo: Repository, { push }: { push?: boolean }): Promise<Checkout> {
  const origin = await readSetting(repo, 'remote.origin.url');
  if (push && origin === undefined)
    throw new ForgeError('--push needs a remote named origin, and there is none.', 'Add one, or leave out --push.');
  return {
    dir: repo.workTree as string,
    head: await requireHead(repo),
    current: await currentBranch(repo),
    origin,
    user: (await readSetting(repo, 'user.name')) ?? 'a local user',
  };
}

export async function requireLocalBranch(repo: Repository, candidates: readonly string[]): Promise<string> {
  for (const name of candidates) if ((await resolveCommit(repo, `refs/heads/${name}`)) !== undefined) return name;
  throw new ForgeError(
    `The base "${candidates[0]}" is no local branch.`,
    'Name one with --base, or create it with `git branch`.',
  );
}

export async function listLocalRuns(repo: Repository, { head, current }: Checkout): Promise<LocalRun[]> {
  const runs: LocalRun[] = [];
  for (const branch of await listBranches(repo)) {
    const holds = async (commit: string, name: string): Promise<boolean> =>
      (await readFileAt(repo, commit, runFile(name, LEDGER_FILE))) !== undefined;
    for (const name of runNamesIn(branch)) {
      const ref = `refs/heads/${branch}`;
      if (!(await holds(ref, name))) continue;
      const isBeside =
        current === undefined && (await holds(head, name)) && (await mergeBase(repo, head, ref)) === head;
      runs.push({ name, branch, isHere: current === branch || isBeside });
    }
  }
  return runs;
}

export async function findLocalRun(repo: Repository, checkout: Checkout, asked: string | undefined): Promise<LocalRun> {
  const runs = await listLocalRuns(repo, checkout);
  const found = runs.filter(({ name, branch, isHere }) =>
    asked === undefined ? isHere || runs.length === 1 : [name, branch, runNumber(name)].includes(asked),
  );
  if (found.length === 1) return found[0] as LocalRun;
  const choice = listSome((found.length > 0 ? found : runs).map(({ branch }) => branch));
  if (runs.length === 0)
    throw new ForgeError('No local branch holds a run.', "Start one with `forgegate run`, or fetch a run's branch.");
  if (asked === undefined) throw new ForgeError("No run's branch is checked out.", `Name one of ${choice}.`);
  throw new ForgeError(
    `${found.length > 0 ? 'More than one' : 'No'} run here is called "${asked}".`,
    `Name one of ${choice}.`,
  );
}
