import { pathsByCommit } from '../git/diff.js';
import { type Commit, listChanges } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { mergeCommits } from '../git/trees.js';
import type { Change } from './change.js';

/** The paths that each commit wrote itself. Read only where the policy protects some. */
export async function readWrittenPaths(repo: Repository, { commits, policy }: Change): Promise<Map<string, string[]>> {
  if (policy.provenance.protected.length === 0) return new Map();
  const written = await pathsByCommit(repo, commits);
  for (const merge of commits.filter(({ parents }) => parents.length > 1))
    written.set(merge.id, await writtenByMerge(repo, merge));
  return written;
}

/** What differs from git's own result. Where git has none, as for an octopus, all that the merge brings in. */
async function writtenByMerge(repo: Repository, { id, parents }: Commit): Promise<string[]> {
  const merged = parents.length === 2 ? await mergeCommits(repo, parents, { withConflicts: true }) : undefined;
  return (await listChanges(repo, merged ?? (parents[0] as string), id)).map(({ path }) => path);
}

/** The names by which a list in the policy can mean this address: itself, and the login in one of GitHub's own. */
export function namesOf(email: string): string[] {
  const login = /^(?:\d+\+)?(.+)@users\.noreply\.github\.com$/i.exec(email)?.[1];
  return [email, ...(login === undefined ? [] : [login])].map((name) => name.toLowerCase());
}
