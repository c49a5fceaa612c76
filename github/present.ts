import * as z from 'zod';
import { runNumber } from '../forge/model/run-folder.js';
import { explainFailure, type RepositoryClient, statusOf } from './client.js';

// A delivery can come late, twice or out of order. What it is about is therefore read again before anything is done.

const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  pull_request: z.unknown().optional(),
});

const side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() });
const pullSchema = z.object({
  number: z.number(),
  state: z.string(),
  title: z.string(),
  draft: z.boolean().optional(),
  user: z.object({ login: z.string() }).nullish(),
  head: side,
  base: side,
});

export interface PresentIssue {
  title: string;
  body: string;
  isOpen: boolean;
  hasLabel(name: string): boolean;
}

export type PresentPull = z.infer<typeof pullSchema> & { fromFork: boolean };

/** GitHub's labels do not differ by case. */
export function sameLabel(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** `undefined` when it was deleted or transferred, or the number is a pull request's. */
export async function presentIssue(client: RepositoryClient, number: number): Promise<PresentIssue | undefined> {
  const { octokit, owner, repo } = client;
  try {
    const { data } = await octokit.request('GET /repos/{owner}/{repo}/issues/{issue_number}', {
      owner,
      repo,
      issue_number: number,
    });
    const { title, body, state, labels, pull_request, number: now } = issueSchema.parse(data);
    // GitHub redirects to a transferred issue, which has another number in its new home.
    if (pull_request || now !== number) return undefined;
    return {
      title,
      body: body ?? '',
      isOpen: state === 'open',
      hasLabel: (name) => labels.some((label) => sameLabel(label, name)),
    };
  } catch (error) {
    if (statusOf(error) === 404 || statusOf(error) === 410) return undefined;
    throw explainFailure(error, `read issue ${number}`, 'issues: read');
  }
}

export async function presentPull({ octokit, owner, repo }: RepositoryClient, number: number): Promise<PresentPull> {
  const { data } = await octokit
    .request('GET /repos/{owner}/{repo}/pulls/{pull_number}', { owner, repo, pull_number: number })
    .catch((error: unknown) => {
      throw explainFailure(error, `read pull request ${number}`, 'pull_requests: read');
    });
  const pull = pullSchema.parse(data);
  return { ...pull, fromFork: !pull.head.repo || pull.head.repo.id !== pull.base.repo?.id };
}

/** The issue whose run the pull request is named for. A fork's branches can have any name. */
export function issueBehind(
  { head, fromFork }: { head: { ref: string }; fromFork: boolean },
  branchPrefix: string,
): number | undefined {
  if (fromFork || !head.ref.startsWith(branchPrefix)) return undefined;
  return Number(runNumber(head.ref.slice(branchPrefix.length))) || undefined;
}
