import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ForgeError } from '../model/errors.js';
import { git, gitComplaint, tryGit } from './exec.js';
import type { Repository } from './repository.js';

/** A new tree: `tree` with the patch applied. `name` is what an error calls the patch. */
export async function applyPatch(repo: Repository, tree: string, patch: Buffer, name: string): Promise<string> {
  const index = join(repo.scratch, `${randomUUID()}.index`);
  const { cwd, env } = repo.privately();
  const options = { cwd, env: { ...env, GIT_INDEX_FILE: index } };
  try {
    await git(['read-tree', tree], options);
    const result = await tryGit(['apply', '--cached', '--whitespace=nowarn'], { ...options, input: patch });
    if (result.exitCode === 0) return await git(['write-tree', '--missing-ok'], options);
    throw new ForgeError(`${name} does not apply: ${gitComplaint(result)}`, 'Make it again with `git diff`.');
  } finally {
    await rm(index, { force: true });
  }
}

/** What `applyPatch` needs to turn one tree into the other, byte for byte. */
export async function makePatch(repo: Repository, from: string, to: string): Promise<Buffer> {
  const result = await tryGit(['diff-tree', '-r', '--patch', '--binary', from, to, '--'], repo.privately());
  if (result.exitCode === 0) return result.stdout;
  throw new ForgeError(`git could not make a patch: ${gitComplaint(result)}`, 'Fetch the full history.');
}
