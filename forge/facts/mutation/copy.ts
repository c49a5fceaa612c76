import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ForgeError } from '../../model/errors.js';
import { removeScratchFolder } from '../../model/scratch.js';
import { realPath } from '../../sandbox/paths.js';
import { listFolder } from '../../testrun/disk.js';
import type { Prepared } from '../bench.js';

const isInstalled = (name: string): boolean => name === 'node_modules' || name === '.git';

/**
 * One installed checkout that every mutant is written into in turn. The change's code runs in it between our writes,
 * so no path in it is trusted to lead where it did.
 */
export class MutableCopy {
  readonly prepared: Prepared;
  /** The files and folders that it had before any test ran, apart from installed packages. */
  readonly original: ReadonlySet<string>;
  readonly #dir: string;
  #isUntouched: boolean;

  constructor(prepared: Prepared) {
    this.prepared = prepared;
    this.#isUntouched = !prepared.ranCommands;
    this.#dir = realPath(prepared.checkout.dir) ?? prepared.checkout.dir;
    const original = new Set<string>();
    this.#walk((path) => original.add(path).has(path));
    this.original = original;
  }

  /** Makes it the commit again, but with these texts and without these files. */
  async become(texts: ReadonlyMap<string, string>, without: readonly string[]): Promise<void> {
    if (realPath(this.prepared.checkout.dir) !== this.#dir) {
      throw new ForgeError('The tests moved or replaced the folder that they ran in.', 'Keep them from doing so.');
    }
    // Bytecode, build output and whatever a test left would carry one mutant's effects into the next one's run.
    const { altered, strays } = this.#isUntouched ? { altered: [], strays: [] } : this.prepared.survey();
    this.#isUntouched = false;
    const unwanted: string[] = [];
    const visit = (path: string): boolean => {
      if (!this.original.has(path)) unwanted.push(join(this.#dir, path));
      return this.original.has(path);
    };
    for (const path of strays) {
      if (isInstalled(basename(path)) || !visit(path)) continue;
      if (lstatSync(join(this.#dir, path), { throwIfNoEntry: false })?.isDirectory()) this.#walk(visit, `${path}/`);
    }
    await Promise.all(unwanted.map(removeScratchFolder));
    // Written anew, a file is newer than any build of it, which is all that Cargo goes by.
    const left = new Set(without);
    await this.prepared.restore(altered.filter((path) => !left.has(path)));
    for (const path of without) this.#remove(path);
    for (const [path, text] of texts) {
      // A script that a test starts by its path must stay executable.
      const mode = text.startsWith('#!') ? 0o755 : 0o644;
      if (this.#remove(path)) writeFileSync(join(this.#dir, path), text, { flag: 'wx', mode });
    }
  }

  /** False, with nothing done, when a link is on the way to it. */
  #remove(path: string): boolean {
    const file = join(this.#dir, path);
    if (realPath(dirname(file)) !== dirname(file)) return false;
    rmSync(file, { recursive: true, force: true });
    return true;
  }

  /** Enters each real folder for which `visit` answers true. */
  #walk(visit: (path: string) => boolean, prefix: string = ''): void {
    for (const entry of listFolder(`${this.#dir}/${prefix}`)) {
      if (isInstalled(entry.name)) continue;
      const path = `${prefix}${entry.name}`;
      if (visit(path) && entry.isDirectory()) this.#walk(visit, `${path}/`);
    }
  }
}
