import type { Waiver } from '../forge/gates/grade.js';
import { clip } from '../forge/model/words.js';
import { explainFailure, type RepositoryClient } from './client.js';
import { hasWriteAccess } from './permissions.js';

const PAGE_SIZE = 100;
const MOST_PAGES = 30;

/** The `/forge waive ID reason` comments on a pull request whose authors have write access now. */
export async function readWaivers(client: RepositoryClient, pull: number): Promise<Waiver[]> {
  const access = new Map<string, boolean>();
  const waivers: Waiver[] = [];
  for (const { login, body } of await commentsByPeople(client, pull)) {
    // A command opens its comment. Further down, it may be a quotation or an example.
    const commands = /^(?:\/forge waive .*(?:\r?\n|$))+/.exec(body.trim())?.[0] ?? '';
    for (const [, id = '', reason = ''] of commands.matchAll(/^\/forge waive +`?([0-9a-f]{20})`? +(\S.*)/gm)) {
      if (!access.has(login)) access.set(login, await hasWriteAccess(client, login));
      if (access.get(login)) waivers.push({ id, by: `${login} (${clip(reason.trim(), 200)})` });
    }
  }
  return waivers;
}

/** The waivers on the branch's open pull request, where it has one. */
export async function readBranchWaivers(client: RepositoryClient, branch: string): Promise<Waiver[]> {
  const { octokit, owner, repo } = client;
  const { data } = await octokit
    .request('GET /repos/{owner}/{repo}/pulls', { owner, repo, head: `${owner}:${branch}`, state: 'open' })
    .catch((error: unknown) => {
      throw explainFailure(error, `look for the pull request of ${branch}`, 'pull_requests: read');
    });
  return data[0] === undefined ? [] : readWaivers(client, data[0].number);
}

async function commentsByPeople(
  { octokit, owner, repo }: RepositoryClient,
  pull: number,
): Promise<{ login: string; body: string }[]> {
  const comments: { login: string; body: string }[] = [];
  for (let page = 1; page <= MOST_PAGES; page += 1) {
    const { data } = await octokit
      .request('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', {
        owner,
        repo,
        issue_number: pull,
        per_page: PAGE_SIZE,
        page,
      })
      .catch((error: unknown) => {
        throw explainFailure(error, 'read the comments for waivers', 'pull-requests: read');
      });
    // An agent must not be able to waive its own findings.
    comments.push(
      ...data.flatMap(({ user, body = '' }) => (user?.type === 'User' ? [{ login: user.login, body }] : [])),
    );
    if (data.length < PAGE_SIZE) break;
  }
  return comments;
}
