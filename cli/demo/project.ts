import { cp, mkdir, readdir, realpath, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { createRepository } from '../../forge/git/create.js';
import type { Keyring } from '../../forge/ledger/keys.js';
import { ForgeError } from '../../forge/model/errors.js';
import { POLICY_PATH } from '../../forge/policy/schema.js';
import { policyTemplate } from '../../github/templates.js';
import type { Story } from './story.js';

export const MAINTAINER = { name: 'Demo', email: 'demo@example.invalid' };

export async function emptyFolder(named: string, cwd: string): Promise<string> {
  const chosen = resolve(cwd, named);
  const contents = await mkdir(chosen, { recursive: true }).then(
    () => readdir(chosen),
    () => undefined,
  );
  if (contents?.length === 0) return realpath(chosen);
  throw new ForgeError(
    `${chosen} is no empty folder, and the demo will not write over it.`,
    'Give --dir a new or empty folder.',
  );
}

export async function createProject(dir: string, story: Story, keyring: Keyring, policy: string = ''): Promise<void> {
  await cp(story.workspace, dir, { recursive: true });
  await mkdir(dirname(join(dir, POLICY_PATH)), { recursive: true });
  await writeFile(join(dir, POLICY_PATH), policyTemplate(keyring) + policy);
  await createRepository(dir, 'Add the project and its policy', MAINTAINER);
}
