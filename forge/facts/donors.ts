import { existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Repository } from '../git/repository.js';
import { Stamps } from '../git/stamps.js';
import { readFiles } from '../git/trees.js';
import { removeScratchFolder } from '../model/scratch.js';
import { listFolder } from '../testrun/disk.js';
import type { Install } from '../testrun/install.js';
import { LOCKFILES } from '../testrun/project.js';
import type { Checkout } from '../testrun/types.js';

/** The checkouts whose node_modules later ones may borrow. */
export class Donors {
  readonly #repo: Repository;
  readonly #dirs: string[];
  /** The manifests and lockfiles of each. A second with the same would only keep another commit's files on disk. */
  readonly #declared = new Set<string>();

  constructor(repo: Repository, installedAt: string | undefined) {
    this.#repo = repo;
    this.#dirs = installedAt === undefined ? [] : [installedAt];
  }

  list(): string[] {
    return [...this.#dirs];
  }

  /**
   * Call it before the tests run in a checkout, and its result after them. That keeps the checkout as a donor, less
   * all that they added, and answers true, unless they altered what was installed.
   */
  async consider(
    commit: string,
    { checkout, install }: { checkout: Checkout; install: Install },
  ): Promise<(() => Promise<boolean>) | undefined> {
    const { root, dir } = checkout;
    if (install.failure || install.readable.length > 0 || !existsSync(join(dir, 'node_modules'))) return undefined;
    const declared = [...(await readFiles(this.#repo, commit)).entries]
      .filter(([path]) => posix.basename(path) === 'package.json' || Object.hasOwn(LOCKFILES, posix.basename(path)))
      .map(([path, { objectId }]) => `${objectId} ${path}`)
      .join('\0');
    if (this.#declared.has(declared)) return undefined;
    const stamps = new Stamps(`${root}.clock`);
    await stamps.take(dir);
    const beside = new Set(listFolder(root).map(({ name }) => name));

    return async () => {
      const trash = mkdtempSync(`${root}.trash-`);
      try {
        if (realpathSync(dir) !== dir) return false;
        if ((await stamps.sweep(dir, trash)).some((path) => path.split('/').includes('node_modules'))) return false;
      } catch {
        return false;
      } finally {
        await removeScratchFolder(trash);
      }
      for (const { name } of listFolder(root)) if (!beside.has(name)) await removeScratchFolder(join(root, name));
      this.#declared.add(declared);
      this.#dirs.push(dir);
      return true;
    };
  }
}
