import { existsSync, lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ForgeError } from '../model/errors.js';
import { listSome } from '../model/words.js';
import { gitComplaint, splitNul } from './exec.js';
import { copyIndex } from './folders.js';
import type { Repository } from './repository.js';
import { inFolder } from './worktree.js';

export interface Snapshot {
  tree: string;
  /** Other repositories inside the folder, whose files no commit of this one would hold. */
  nested: string[];
}

/** A folder, and the index file that describes it. */
class Indexed {
  readonly #repo: Repository;
  readonly #options: ReturnType<typeof inFolder>;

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

function readable(name: string): string {
  return Buffer.from(name, 'latin1').toString();
}

/** The tree that `git add --all` would give for the folder. Updates its index. */
async function snapshotFolder(folder: Indexed): Promise<Snapshot> {
  await folder.run('add', '--update');
  const others = await folder.list('--others', '--exclude-standard', '--exclude=node_modules');
  await folder.update(
    ['--add', '--replace'],
    others.filter((name) => !name.endsWith('/')),
  );
  return {
    tree: await folder.run('write-tree', '--missing-ok'),
    nested: others.filter((name) => name.endsWith('/')).map(readable),
  };
}

/**
 * The tree that `git add --all` would give for `dir`, with the folder `always` even if it is ignored. `index` must
 * describe `tree`, and is updated.
 */
export async function snapshotSince(
  repo: Repository,
  { dir, index, tree }: { dir: string; index: string; tree: string },
  always?: string,
): Promise<string> {
  const folder = new Indexed(repo, dir, index);
  const [tagged, wanted] = await Promise.all([
    folder.list('-t', '--modified', '--others', '--exclude-standard', '--exclude=node_modules'),
    always === undefined ? [] : folder.list('--others', '--', always),
  ]);
  const others = [...tagged.flatMap((entry) => (entry.startsWith('? ') ? [entry.slice(2)] : [])), ...wanted];
  const added = others.filter((name) => !name.endsWith('/'));
  const edited = tagged.some((entry) => !entry.startsWith('? '));
  if (!edited && added.length === 0) return tree;
  if (edited) await folder.run('add', '--update');
  await folder.update(['--add', '--replace'], added);
  return folder.run('write-tree', '--missing-ok');
}

/** Settings that leave each filter of the user's configuration with no program to run. */
async function withoutFilters(repo: Repository): Promise<string[]> {
  const { stdout } = await repo.tryGit(['config', '-z', '--name-only', '--get-regexp', '^filter\\..*\\.']);
  const filters = new Set(splitNul(stdout.toString()).map((name) => name.slice(0, name.lastIndexOf('.'))));
  return [...filters].flatMap((name) => ['clean=', 'process=', 'required=false'].map((key) => `${name}.${key}`));
}

/**
 * The user's working tree as it is on disk. Their index is copied, never written. With `filters`, their clean filters
 * run as they would for `git add`, which a tree that is to be judged needs, as with Git LFS.
 */
export async function snapshotWorkTree(
  repo: Repository,
  workTree: string,
  { filters = false }: { filters?: boolean } = {},
): Promise<Snapshot> {
  const index = join(repo.gitDir, 'index');
  const copy = join(repo.scratch, 'work-tree.index');
  if (existsSync(index)) copyIndex(index, copy);
  const folder = new Indexed(repo, workTree, copy, filters ? [] : await withoutFilters(repo));
  const entries = await folder.list('-v');
  const tagged = (tags: RegExp): string[] => entries.filter((entry) => tags.test(entry)).map((entry) => entry.slice(2));
  const conflicts = [...new Set(tagged(/^m/i))].map(readable);
  if (conflicts.length > 0) {
    throw new ForgeError(
      `There are unresolved conflicts in ${listSome(conflicts)}.`,
      'Resolve them and `git add` the files, or use --head.',
    );
  }
  // These flags tell git to overlook edits. A file that a sparse checkout leaves out keeps its own.
  const present = (name: string): boolean =>
    lstatSync(join(workTree, readable(name)), { throwIfNoEntry: false }) !== undefined;
  await folder.update(['--no-assume-unchanged'], tagged(/^[a-z]/));
  await folder.update(['--no-skip-worktree'], tagged(/^s/i).filter(present));
  return snapshotFolder(folder);
}

/** The commits that a merge in progress is bringing in. */
export async function mergeHeads(repo: Repository): Promise<string[]> {
  const text = await readFile(join(repo.gitDir, 'MERGE_HEAD'), 'utf8').catch(() => '');
  return text.match(/^[0-9a-f]{40,64}$/gm) ?? [];
}
