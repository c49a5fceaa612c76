import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ForgeError } from '../model/errors.js';
import { shortId } from '../model/words.js';
import { resolveCommit } from './history.js';
import { Repository } from './repository.js';
import { readFiles, SUBMODULE_MODE } from './trees.js';
import { exportFiles } from './worktree.js';

/**
 * Fills in the submodules that the user has checked out, each at the commit that `commit` pins. What their folders
 * hold now may be another version, which would make a bump look harmless.
 */
export async function exportSubmodules(repo: Repository, commit: string, dir: string): Promise<void> {
  const { workTree } = repo;
  if (workTree === undefined || !existsSync(join(dir, '.gitmodules'))) return;
  for (const [path, { mode, objectId }] of (await readFiles(repo, commit)).entries) {
    if (mode !== SUBMODULE_MODE || !existsSync(join(workTree, path, '.git'))) continue;
    const inner = await Repository.open(join(workTree, path));
    try {
      if ((await resolveCommit(inner, objectId)) === undefined) {
        throw new ForgeError(
          `The submodule ${path} lacks the commit ${shortId(objectId)}.`,
          `Run \`git fetch origin ${objectId}\` in it.`,
        );
      }
      await exportFiles(inner, objectId, join(dir, path), join(inner.scratch, 'index'));
      await exportSubmodules(inner, objectId, join(dir, path));
    } finally {
      await inner.close();
    }
  }
}
