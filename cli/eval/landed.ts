import type { Landed } from '../../forge/eval/from-commit.js';
import { type Commit, readCommit, resolveCommit } from '../../forge/git/history.js';
import type { Repository } from '../../forge/git/repository.js';
import { ForgeError } from '../../forge/model/errors.js';
import { shortId } from '../../forge/model/words.js';
import type { MergedPull } from '../../github/merged-pulls.js';

const MERGE_SUBJECT = /^Merge pull request #(\d+) /;
const SQUASH_SUFFIX = / \(#(\d+)\)$/;

export interface Sourced extends Landed {
  /** Where the issue's text is from. */
  text: 'issue' | 'pull request' | 'commit message';
}

/** The pull request that a commit landed, where GitHub's own subject for it says so. */
export function pullOf({ subject }: Commit): number | undefined {
  const number = (MERGE_SUBJECT.exec(subject) ?? SQUASH_SUFFIX.exec(subject))?.[1];
  return number === undefined ? undefined : Number(number);
}

export function idOf(commit: Commit): string {
  return pullOf(commit) === undefined ? `commit-${shortId(commit.id)}` : `pr-${pullOf(commit)}`;
}

export async function parentOf(repo: Repository, { id, parents: [parent] }: Commit): Promise<string> {
  if (parent !== undefined && (await resolveCommit(repo, parent)) !== undefined) return parent;
  throw new ForgeError(`This clone has no commit before ${shortId(id)}.`, 'If it is shallow, `git fetch --unshallow`.');
}

export async function fromCommit(repo: Repository, commit: Commit): Promise<Sourced> {
  const lines = commit.message.split('\n').filter((line) => !/^[\w-]+-by: /i.test(line));
  const [title = '', ...body] = lines
    .slice(MERGE_SUBJECT.test(commit.subject) ? 1 : 0)
    .join('\n')
    .trim()
    .split('\n');
  return {
    id: idOf(commit),
    before: await parentOf(repo, commit),
    after: commit.id,
    title: title.replace(SQUASH_SUFFIX, '') || commit.subject,
    body: body.join('\n').trim(),
    text: 'commit message',
  };
}

export async function fromPull(repo: Repository, number: number, pull: MergedPull): Promise<Sourced> {
  const after = await resolveCommit(repo, pull.commit);
  if (after === undefined)
    throw new ForgeError(`This clone lacks ${shortId(pull.commit)}, which merged #${number}.`, 'Run `git fetch`.');
  const { title, body, subjects, issue } = pull;
  const last = await readCommit(repo, after);
  const before = await parentOf(repo, (await firstRebased(repo, last, subjects)) ?? last);
  return { id: `pr-${number}`, before, after, title, body, text: issue === undefined ? 'pull request' : 'issue' };
}

/** GitHub does not say how a pull request was merged. A rebase leaves its commits in a row, under their own subjects. */
async function firstRebased(repo: Repository, last: Commit, subjects: readonly string[]): Promise<Commit | undefined> {
  if (last.parents.length !== 1 || last.subject !== subjects.at(-1)) return undefined;
  if (subjects.length === 1) return last;
  return firstRebased(repo, await readCommit(repo, last.parents[0] as string), subjects.slice(0, -1));
}
