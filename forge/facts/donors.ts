import { existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../git/repository.js';
import { Stamps } from '../git/stamps.js';
import { type CommitFiles, readFiles } from '../git/trees.js';
import { removeScratchFolder } from '../model/scratch.js';
import { shapesInstall } from '../testrun/dependencies/fit.js';
import type { KnownLayouts } from '../testrun/dependencies/reuse.js';
import { listFolder } from '../testrun/disk.js';
import type { Install } from '../testrun/install.js';
import type { Checkout } from '../testrun/types.js';

function declarationOf({ paths, entries }: CommitFiles): string {
  return JSON.stringify(paths.filter(shapesInstall).map((path) => [path, entries.get(path)]));
}

/** The checkouts whose node_modules later ones may borrow. */
export class Donors {
  readonly #repo: Repository;
  readonly #dirs: string[];
  /** The manifests and lockfiles of each. A second with the same would only keep another commit's files on disk. */
  readonly #declared = new Set<string>();
  readonly #layouts = new Map<string, KnownLayouts>();

  constructor(repo: Repository, installedAt: string | undefined) {
    this.#repo = repo;
    this.#dirs = installedAt === undefined ? [] : [installedAt];
  }

  /** What an install of these files may draw on. */
  offer(files: CommitFiles): { donors: string[]; layouts: KnownLayouts } {
    const declared = declarationOf(files);
    const layouts: KnownLayouts = this.#layouts.get(declared) ?? new Map();
    this.#layouts.set(declared, layouts);
    return { donors: [...this.#dirs], layouts };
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
    const declared = declarationOf(await readFiles(this.#repo, commit));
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
