import { ForgeError } from '../model/errors.js';
import { resolveCommit } from './history.js';
import type { Repository } from './repository.js';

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
    if (commit !== undefined) return { name, commit };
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
