import { NO_RETRY, type RepositoryClient, statusOf } from './client.js';

/** An empty repository has none. */
export async function hasBranch({ octokit, owner, repo }: RepositoryClient, branch: string): Promise<boolean> {
  return octokit.request('GET /repos/{owner}/{repo}/branches/{branch}', { owner, repo, branch }).then(
    () => true,
    (error: unknown) => {
      if (statusOf(error) === 404) return false;
      throw error;
    },
  );
}

/** One that an earlier attempt made is left where it is. */
export async function ensureBranch(client: RepositoryClient, branch: string, commit: string): Promise<void> {
  if (await hasBranch(client, branch)) return;
  const { octokit, owner, repo } = client;
  const ref = { owner, repo, ref: `refs/heads/${branch}`, sha: commit };
  await octokit.request('POST /repos/{owner}/{repo}/git/refs', { ...ref, ...NO_RETRY });
}
