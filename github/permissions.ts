import { explainFailure, type RepositoryClient, statusOf } from './client.js';

const WRITING_ROLES = ['admin', 'maintain', 'write'];

/** Being able to label proves nothing: triage may label, and an issue template labels for any author. */
export async function hasWriteAccess(client: RepositoryClient, username: string): Promise<boolean> {
  return (await accessOf(client, username)) === 'write';
}

/** With `id`, a login that has passed to another account has no access. */
export async function accessOf(
  { octokit, owner, repo }: RepositoryClient,
  username: string,
  id?: number,
): Promise<'write' | 'read' | 'none'> {
  try {
    const { data } = await octokit.request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', {
      owner,
      repo,
      username,
    });
    if (data.permission === 'none' || (id !== undefined && data.user?.id !== id)) return 'none';
    // `permission` folds maintain, and each custom role that can push, into write. `role_name` is exact.
    return [data.permission, data.role_name].some((role) => WRITING_ROLES.includes(role)) ? 'write' : 'read';
  } catch (error) {
    if (statusOf(error) === 404) return 'none';
    throw explainFailure(error, `look up the access of ${username}`, 'metadata: read');
  }
}
