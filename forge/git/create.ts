import { mkdir, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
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

/** An empty repository at `dir`, or the one that is there. It can read the objects of `lender`, which is another such. */
export async function createBareRepository(dir: string, lender?: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  const flags = ['--quiet', '--bare', '--template=', '--object-format=sha1', '--initial-branch=main'];
  await git(['init', ...flags], { cwd: dir, env: NO_USER_CONFIG });
  if (lender === undefined) return;
  const objects = join(dir, 'objects');
  await writeFile(join(objects, 'info', 'alternates'), `${relative(objects, join(lender, 'objects'))}\n`);
}
