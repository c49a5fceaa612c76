import { Octokit } from '@octokit/core';
import * as z from 'zod';
import { describeError, ForgeError } from '../forge/model/errors.js';
import type { Task } from '../forge/pipeline/types.js';
import { explainFailure, isRateLimit, statusOf } from './client.js';
import { fetchWhole } from './fetch.js';

const issueSchema = z.object({ title: z.string(), body: z.string().nullish(), pull_request: z.unknown().optional() });

export interface IssueAddress {
  apiUrl: string;
  /** A public repository needs none. */
  token?: string;
  owner: string;
  repo: string;
  number: number;
  requestedBy: string;
}

/** Where a checkout's origin is on GitHub. `flag` is what needs it, and `otherwise` is how to do without. */
export function originAddress(
  origin: string | undefined,
  env: NodeJS.ProcessEnv,
  { flag, otherwise }: { flag: string; otherwise: string },
): Omit<IssueAddress, 'number' | 'requestedBy'> {
  const remote = parseRemote(origin ?? '');
  if (remote === undefined)
    throw new ForgeError(`${flag} needs a remote named origin that is on GitHub.`, `Add one, or ${otherwise}.`);
  // The token goes only where the user has said: a clone's origin could be any host.
  const apiUrl = env.GITHUB_API_URL || (remote.host === 'github.com' ? 'https://api.github.com' : undefined);
  if (apiUrl === undefined) {
    throw new ForgeError(
      `origin is on ${remote.host}, and its API is not known.`,
      `Set GITHUB_API_URL, such as https://${remote.host}/api/v3.`,
    );
  }
  return { ...remote, apiUrl, token: env.GITHUB_TOKEN || env.GH_TOKEN };
}

export async function fetchIssueTask(address: IssueAddress): Promise<Task> {
  const { owner, repo, number, requestedBy } = address;
  const issue = await readAsUser(address, 'issue', 'GET /repos/{owner}/{repo}/issues/{number}', issueSchema);
  if (issue.pull_request !== undefined) {
    throw new ForgeError(`${owner}/${repo}#${number} is a pull request.`, 'Give the number of an issue.');
  }
  return { issue: number, title: issue.title, body: issue.body ?? '', requestedBy };
}

type Subject = 'issue' | 'pull request';

/** One request from a terminal, with the user's own token or none. */
export async function readAsUser<T>(
  address: IssueAddress,
  what: Subject,
  route: string,
  schema: z.ZodType<T>,
): Promise<T> {
  const { apiUrl, token, owner, repo, number } = address;
  const octokit = new Octokit({ baseUrl: apiUrl.replace(/\/+$/, ''), auth: token, request: { fetch: fetchWhole } });
  const { data } = await octokit.request(route, { owner, repo, number }).catch((error: unknown) => {
    throw explain(error, address, what);
  });
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new ForgeError(`${apiUrl} did not answer as GitHub's API does.`, 'Check GITHUB_API_URL.');
}

function explain(error: unknown, { apiUrl, token, owner, repo, number }: IssueAddress, what: Subject): ForgeError {
  const answered = typeof error === 'object' && error !== null && 'response' in error && error.response !== undefined;
  if (!answered) {
    return new ForgeError(
      `Could not reach ${apiUrl} (${describeError(error)}).`,
      'Check the network and GITHUB_API_URL.',
    );
  }
  const status = statusOf(error);
  if (status === 401) {
    const message = token ? 'GitHub refused the token, which is wrong or has expired.' : 'GitHub asks for a token.';
    return new ForgeError(message, `Set GITHUB_TOKEN to a token that can read ${what}s.`);
  }
  if (status === 404 || status === 410) {
    const fix = token
      ? 'Check the number, and that the token can see the repository.'
      : 'Check the number. For a private repository, set GITHUB_TOKEN.';
    return new ForgeError(`GitHub shows no ${what} ${owner}/${repo}#${number}.`, fix);
  }
  if (isRateLimit(error) && !token) {
    return new ForgeError("GitHub's rate limit for callers without a token is used up.", 'Set GITHUB_TOKEN.');
  }
  return explainFailure(
    error,
    `read ${owner}/${repo}#${number}`,
    what === 'issue' ? 'issues: read' : 'pull-requests: read',
  );
}

/**
 * The repository behind a git remote, in URL or scp form. `host` keeps an HTTP port, which the API shares, but not an
 * SSH one. A local path gives `undefined`.
 */
export function parseRemote(url: string): { host: string; owner: string; repo: string } | undefined {
  const asUrl = url.trim().replace(/^((?:[^@/:]+@)?[^@/:]{2,}):(?!\/\/)\/?/, 'ssh://$1/');
  if (!URL.canParse(asUrl)) return undefined;
  const { protocol, host, hostname, pathname } = new URL(asUrl);
  const [, owner, repo] = /^\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(pathname) ?? [];
  if (owner === undefined || repo === undefined) return undefined;
  if (protocol === 'https:' || protocol === 'http:') return { host, owner, repo };
  if (!['ssh:', 'git+ssh:', 'git:'].includes(protocol)) return undefined;
  // ssh.github.com is github.com's door for SSH over port 443.
  return { host: hostname.toLowerCase().replace(/^ssh\.(?=github\.com$)/, ''), owner, repo };
}
