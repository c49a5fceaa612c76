import { ForgeError } from '../model/errors.js';
import { type GitOptions, gitComplaint, splitNul } from './exec.js';
import type { Repository } from './repository.js';
import { inFolder } from './worktree.js';

/** A folder, and the index file that describes it. */
export class Indexed {
  readonly #repo: Repository;
  readonly #options: GitOptions;

  constructor(repo: Repository, dir: string, index: string, settings: readonly string[] = []) {
    this.#repo = repo;
    this.#options = { ...inFolder(dir, index), settings };
  }

  run(...args: string[]): Promise<string> {
    return this.#repo.git(args, this.#options);
  }

  /** Names need not be UTF-8, so they are held as Latin-1: one character for each byte. */
  async list(...flags: string[]): Promise<string[]> {
    const result = await this.#repo.tryGit(['ls-files', '-z', ...flags], this.#options);
    if (result.exitCode === 0) return splitNul(result.stdout.toString('latin1'));
    throw new ForgeError(
      `git could not list the files: ${gitComplaint(result)}`,
      'Mend what git reports, then try again.',
    );
  }

  async update(flags: string[], names: readonly string[]): Promise<void> {
    if (names.length === 0) return;
    const input = Buffer.from(`${names.join('\0')}\0`, 'latin1');
    await this.#repo.git(['update-index', ...flags, '-z', '--stdin'], { ...this.#options, input });
  }
}
