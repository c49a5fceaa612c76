import * as z from 'zod';
import { ForgeError } from '../forge/model/errors.js';
import { fetchIssueTask, type IssueAddress, readAsUser } from './issues.js';

const pullSchema = z.object({
  title: z.string(),
  body: z.string().nullish(),
  merged: z.boolean(),
  merge_commit_sha: z.string().nullable(),
});
const commitsSchema = z.array(z.object({ commit: z.object({ message: z.string() }) }));

const CLOSES = /\b(?:clos(?:e|es|ed)|fix(?:es|ed)?|resolve[sd]?):? +#(\d+)\b/i;

export interface MergedPull {
  /** The merge, the squashed commit, or the last of the rebased ones. */
  commit: string;
  /** Of its own commits, oldest first. */
  subjects: string[];
  title: string;
  body: string;
  /** The issue that the text is from. A pull request's own text tends to give the solution away. */
  issue?: number;
}

export async function fetchMergedPull(address: IssueAddress): Promise<MergedPull> {
  const { owner, repo, number } = address;
  const route = 'GET /repos/{owner}/{repo}/pulls/{number}';
  const pull = await readAsUser(address, 'pull request', route, pullSchema);
  if (!pull.merged || pull.merge_commit_sha === null)
    throw new ForgeError(`${owner}/${repo}#${number} is not merged.`, 'Name one that is.');
  const commits = await readAsUser(address, 'pull request', `${route}/commits?per_page=100`, commitsSchema);
  const own = {
    commit: pull.merge_commit_sha,
    subjects: commits.map(({ commit }) => commit.message.split('\n', 1)[0] as string),
    title: pull.title,
    body: pull.body ?? '',
  };
  const issue = Number(CLOSES.exec(own.body)?.[1] ?? 0);
  if (issue === 0) return own;
  // The number may be another pull request's, or that of an issue which has since been deleted.
  return fetchIssueTask({ ...address, number: issue }).then(
    ({ title, body }) => ({ ...own, title, body, issue }),
    () => own,
  );
}
