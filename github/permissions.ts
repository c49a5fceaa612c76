import { explainFailure, type RepositoryClient, statusOf } from './client.js';

/** Being able to label proves nothing: triage may label, and an issue template labels for any author. */
export async function hasWriteAccess({ octokit, owner, repo }: RepositoryClient, username: string): Promise<boolean> {
  try {
    const { data } = await octokit.request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', {
      owner,
      repo,
      username,
    });
    // GitHub folds maintain into write and triage into read.
    return data.permission === 'admin' || data.permission === 'write';
  } catch (error) {
    if (statusOf(error) === 404) return false;
    throw explainFailure(error, `look up the access of ${username}`, 'metadata: read');
  }
}
