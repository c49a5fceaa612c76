import { join } from 'node:path';
import { readPolicy } from '../facts/change.js';
import { findBase } from '../git/base.js';
import { readSetting } from '../git/history.js';
import { Repository } from '../git/repository.js';
import { readFiles } from '../git/trees.js';
import { readPlainFile } from '../model/own-files.js';
import { parsePolicy } from '../policy/load.js';
import { POLICY_PATH, type Policy } from '../policy/schema.js';
import { Library } from './library.js';
import { folderShelf } from './shelf.js';

/** How long a process that stays up may go by a policy that has since changed. */
const POLICY_MS = 5000;

export interface Opened {
  library: Library;
  policy: Policy;
  /** The checkout's root. */
  dir: string;
  user: string;
}

/** Opens checkouts' libraries, and keeps them, so that a second request proves and reads nothing again. */
export function libraryOpener(): (cwd: string) => Promise<Opened> {
  const libraries = new Map<string, Library>();
  const recent = new Map<string, { opened: Opened; until: number }>();
  return async (cwd) => {
    const known = recent.get(cwd);
    if (known !== undefined && known.until > Date.now()) return known.opened;
    const { dir, policy, user } = await readCheckout(cwd);
    const library = libraries.get(dir) ?? new Library(folderShelf(dir), policy);
    library.rules = policy;
    libraries.set(dir, library);
    const opened: Opened = { library, policy, dir, user };
    recent.set(cwd, { opened, until: Date.now() + POLICY_MS });
    return opened;
  };
}

/** The policy is the base branch's, so that whoever works in the checkout cannot write its own approvers. */
async function readCheckout(cwd: string): Promise<Omit<Opened, 'library'>> {
  const repo = await Repository.open(cwd);
  try {
    const dir = repo.workTree as string;
    const user = (await readSetting(repo, 'user.name')) || 'a local user';
    // With a default branch of another name, the last commit is the nearest thing to it.
    const base = await findBase(repo, undefined)
      .catch(() => findBase(repo, 'HEAD'))
      .catch(() => undefined);
    if (base === undefined) return { dir, user, policy: parsePolicy(readPlainFile(join(dir, POLICY_PATH), 1_000_000)) };
    return {
      dir,
      user,
      policy: await readPolicy(await readFiles(repo, base.commit), `${POLICY_PATH} on ${base.name}`),
    };
  } finally {
    await repo.close();
  }
}
