import { mkdirSync, mkdtempSync, realpathSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { removeScratchFolder, removeTree } from '../model/scratch.js';
import { writePaths } from './partial.js';
import type { Repository } from './repository.js';
import { Stamps, type Survey } from './stamps.js';
import { listChanges } from './tree-diff.js';
import { readFiles } from './trees.js';
import { addGitFolder, resetFolder } from './worktree.js';

/** A commit's files, exactly as a fresh checkout gives them, at a path that has never been used. */
export interface Lease {
  /** Holds `dir` and nothing else. */
  root: string;
  dir: string;
  /** What has happened to `dir` since it was lent: to all of it, or on the way to these files. */
  survey(only?: readonly string[]): Survey;
  /** Writes these files anew as the commit has them, so that the next survey passes them. */
  restore(paths: readonly string[]): Promise<void>;
  /** Gives `root` up. Never rejects. */
  release(): Promise<void>;
}

interface Folder {
  /** Its own place, where its files are while nobody uses them. */
  home: string;
  stamps: Stamps;
}

/**
 * Lends out checkouts, and moves one that comes back to the next commit, which costs far less than writing every file.
 * Of a returned folder only the files of the first commit are kept, and only those that nobody touched. So neither
 * what a command left nor what another commit held, such as a held-out test, waits there to be found.
 */
export class Folders {
  readonly #repo: Repository;
  readonly #sandboxed: boolean;
  readonly #idle: Folder[] = [];
  /** What puts each returned folder in order, when that is left for a time at which nobody waits for it. */
  #returned: (() => Promise<void>)[] | undefined;
  #first: string | undefined;

  /** Without a sandbox, a command can reach a folder while it is idle, and each checkout gets a `.git` of its own. */
  constructor(repo: Repository, sandboxed: boolean) {
    this.#repo = repo;
    this.#sandboxed = sandboxed;
  }

  /** From now on a returned folder waits for `sweepReturned`. Only a sandbox keeps commands away from it until then. */
  sweepLater(): void {
    if (this.#sandboxed) this.#returned ??= [];
  }

  /** Puts one returned folder in order. False when there is none. */
  async sweepReturned(): Promise<boolean> {
    const putAway = this.#returned?.shift();
    await putAway?.();
    return putAway !== undefined;
  }

  async lease(commit: string): Promise<Lease> {
    this.#first ??= commit;
    const foreign = new Set((await listChanges(this.#repo, this.#first, commit)).map(({ path }) => path));
    const files = await readFiles(this.#repo, commit);
    // Attributes decide the line endings of files that have not changed, and a name that is not UTF-8 has no stamp.
    const apart =
      [...foreign].some((path) => /(^|\/)\.gitattributes$|\uFFFD/i.test(path)) ||
      files.paths.some((path) => path.includes('\uFFFD'));
    const root = mkdtempSync(join(this.#repo.scratch, 'checkout-'));
    const dir = join(root, 'project');
    if (this.#idle.length === 0) await this.sweepReturned();
    const used = apart ? undefined : await this.#takeIdle(dir);
    const folder = used ?? this.#create(dir);
    const index = join(folder.home, 'index');
    if (used !== undefined && this.#sandboxed) await this.#move(used, dir, commit, foreign);
    else await resetFolder(this.#repo, dir, index, commit);
    await folder.stamps.take(dir);
    if (!this.#sandboxed) await addGitFolder(this.#repo, commit, dir, index);

    let released: Promise<void> | undefined;
    const clean = async (): Promise<void> => {
      if (apart) await removeScratchFolder(folder.home);
      else if (await this.#sweep(folder, dir, foreign)) {
        renameSync(dir, join(folder.home, 'files'));
        this.#idle.push(folder);
      }
    };
    const putAway = (): Promise<void> =>
      clean()
        .catch(() => {})
        .then(() => removeScratchFolder(root));
    const release = async (): Promise<void> =>
      this.#returned === undefined ? putAway() : void this.#returned.push(putAway);
    return {
      root,
      dir,
      survey: (only) => folder.stamps.survey(dir, only),
      restore: async (paths) => {
        await writePaths(this.#repo, dir, paths, { to: files });
        await folder.stamps.excuse(dir, paths);
      },
      release: () => (released ??= release()),
    };
  }

  #create(dir: string): Folder {
    const home = mkdtempSync(join(this.#repo.scratch, 'folder-'));
    mkdirSync(dir);
    return { home, stamps: new Stamps(join(home, 'clock')) };
  }

  async #takeIdle(dir: string): Promise<Folder | undefined> {
    const folder = this.#idle.pop();
    if (folder === undefined) return undefined;
    const files = join(folder.home, 'files');
    if (!this.#sandboxed) {
      if (!(await this.#sweep(folder, files))) return undefined;
      // Every file is known to be clean as of now. Git would otherwise read all that are as new as the index.
      utimesSync(join(folder.home, 'index'), new Date(), new Date());
    }
    renameSync(files, dir);
    return folder;
  }

  /** With no `.git` to give, no index of the whole commit is needed, and git looks at these few files alone. */
  async #move({ stamps }: Folder, dir: string, commit: string, foreign: ReadonlySet<string>): Promise<void> {
    const [from, to] = await Promise.all([readFiles(this.#repo, this.#first as string), readFiles(this.#repo, commit)]);
    await writePaths(this.#repo, dir, [...new Set([...foreign, ...stamps.lacking(to.paths)])], { from, to });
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
