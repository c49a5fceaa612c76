import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, renameSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { removeScratchFolder, removeTree } from '../model/scratch.js';
import type { Repository } from './repository.js';
import { Stamps } from './stamps.js';
import { listChanges } from './tree-diff.js';
import { resetFolder } from './worktree.js';

/** A commit's files, exactly as a fresh checkout gives them, at a path that has never been used. */
export interface Lease {
  /** Holds `dir` and nothing else. */
  root: string;
  dir: string;
  /** The git index that describes `dir`. It lies outside `root`, where no sandboxed command can reach it. */
  index: string;
  /** Removes `root`. Never rejects. */
  release(): Promise<void>;
}

interface Folder {
  /** Its own place, which holds its index and, while nobody uses them, its files. */
  home: string;
  stamps: Stamps;
  commit: string;
}

/**
 * Lends out checkouts, and moves one that comes back to the next commit, which costs far less than writing every file.
 * Of a returned folder only the files of the first commit are kept, and only those that nobody touched. So neither
 * what a command left nor what another commit held, such as a held-out test, waits there to be found.
 */
export class Folders {
  readonly #repo: Repository;
  readonly #guarded: boolean;
  readonly #idle: Folder[] = [];
  #first: string | undefined;

  /** `guarded` says that no command can reach a folder while it is idle. */
  constructor(repo: Repository, guarded: boolean) {
    this.#repo = repo;
    this.#guarded = guarded;
  }

  async lease(commit: string): Promise<Lease> {
    this.#first ??= commit;
    const foreign = new Set((await listChanges(this.#repo, this.#first, commit)).map(({ path }) => path));
    const root = mkdtempSync(join(this.#repo.scratch, 'checkout-'));
    const [dir, index] = [join(root, 'project'), `${root}.index`];
    const folder = (await this.#reuse(commit, dir)) ?? this.#create(commit, dir);
    const ownIndex = join(folder.home, 'index');
    await resetFolder(this.#repo, dir, ownIndex, commit, { swept: true });
    await folder.stamps.take(dir);
    copyIndex(ownIndex, index);
    let released: Promise<void> | undefined;
    const release = async (): Promise<void> => {
      if (await this.#sweep(folder, dir, foreign)) {
        renameSync(dir, join(folder.home, 'files'));
        this.#idle.push({ ...folder, commit });
      }
      await Promise.all([root, index].map(removeScratchFolder));
    };
    return { root, dir, index, release: () => (released ??= release().catch(() => {})) };
  }

  #create(commit: string, dir: string): Folder {
    const home = mkdtempSync(join(this.#repo.scratch, 'folder-'));
    mkdirSync(dir);
    return { home, stamps: new Stamps(join(home, 'clock')), commit };
  }

  async #reuse(commit: string, dir: string): Promise<Folder | undefined> {
    const folder = this.#idle.pop();
    if (folder === undefined) return undefined;
    const files = join(folder.home, 'files');
    // Attributes decide the line endings of files that have not changed themselves.
    const changes = await listChanges(this.#repo, folder.commit, commit);
    if (changes.some(({ path }) => /(^|\/)\.gitattributes$/i.test(path))) {
      await removeScratchFolder(folder.home);
      return undefined;
    }
    if (!this.#guarded && !(await this.#sweep(folder, files))) return undefined;
    renameSync(files, dir);
    // Every file is known to be clean as of now. Git would otherwise read all that are as new as the index.
    utimesSync(join(folder.home, 'index'), new Date(), new Date());
    return folder;
  }

  /** False, with the folder given up, when it cannot be made clean. */
  async #sweep({ home, stamps }: Folder, dir: string, unwanted?: ReadonlySet<string>): Promise<boolean> {
    try {
      if (realpathSync(dir) !== dir) throw new Error(`A link is on the way to ${dir}.`);
      const trash = mkdtempSync(join(home, 'trash-'));
      await stamps.sweep(dir, trash, unwanted);
      await removeTree(trash);
      return true;
    } catch {
      await removeScratchFolder(home);
      return false;
    }
  }
}

/** Git distrusts entries as new as the index itself. A fresh time would hide an edit made in that second. */
export function copyIndex(from: string, to: string): void {
  copyFileSync(from, to);
  const { atime, mtimeMs } = statSync(from);
  utimesSync(to, atime, Math.floor(mtimeMs / 1000));
}
