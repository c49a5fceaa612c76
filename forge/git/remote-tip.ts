import { farSideOption } from './local-remote.js';
import { credentials, type Remote } from './remote.js';
import type { Repository } from './repository.js';

/** The commit that a remote's branch is at: empty when the branch is gone, and `undefined` when there is no answer. */
export async function remoteTip(repo: Repository, remote: Remote, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const result = await repo.tryGit(
    ['ls-remote', '--heads', ...farSideOption(remote.url, 'upload-pack'), '--', remote.url, ref],
    { env: await credentials(remote) },
  );
  if (result.exitCode !== 0) return undefined;
  const rows = result.stdout.toString().split('\n');
  return rows.find((row) => row.endsWith(`\t${ref}`))?.split('\t')[0] ?? '';
}
