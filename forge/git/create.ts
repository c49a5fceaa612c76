import type { Identity } from '../model/roles.js';
import { git, NO_USER_CONFIG } from './exec.js';
import { identityEnv } from './history.js';

/** Makes a folder a repository whose `main` has one commit of all its files, whatever the user's git settings are. */
export async function createRepository(dir: string, message: string, author: Identity): Promise<void> {
  const options = { cwd: dir, env: { ...NO_USER_CONFIG, ...identityEnv(author) } };
  await git(['init', '--quiet', '--object-format=sha1', '--initial-branch=main'], options);
  await git(['add', '--all', '--force'], options);
  await git(['commit', '--quiet', '--message', message], options);
}

export async function switchBranch(dir: string, branch: string): Promise<void> {
  await git(['switch', '--quiet', branch], { cwd: dir, env: NO_USER_CONFIG });
}
