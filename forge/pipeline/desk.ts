import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Workspace } from '../agents/engine.js';
import type { Prepared } from '../facts/bench.js';
import { applyChanges } from '../git/edit-tree.js';
import { type FileChange, listChanges, writeScratchCommit } from '../git/history.js';
import { snapshotSurveyed, writePaths } from '../git/partial.js';
import { readFiles, treeOf } from '../git/trees.js';
import { ForgeError } from '../model/errors.js';
import { runFile } from '../model/run-folder.js';
import { lastLines } from '../model/words.js';
import type { WorkContext } from './context.js';

/** A stage's work so far, as a commit on the run's tip that no branch holds. */
export interface Draft {
  commit: string;
  tree: string;
  writes: FileChange[];
}

export async function makeDraft({ repo, branch }: WorkContext, writes: readonly FileChange[]): Promise<Draft> {
  return draftOf(repo, branch.tip, await applyChanges(repo, branch.tip, writes));
}

export async function draftOf(repo: WorkContext['repo'], parent: string, tree: string): Promise<Draft> {
  const [commit, writes] = await Promise.all([
    writeScratchCommit(repo, tree, [parent]),
    listChanges(repo, parent, tree),
  ]);
  return { commit, tree, writes };
}

/** A clean copy of a commit in which commands may write, and from which only the wanted changes are taken. */
export class Desk {
  readonly prepared: Prepared;
  /** The files that a role wrote on purpose, as against what its commands left behind. */
  readonly meant = new Set<string>();
  readonly #context: WorkContext;
  /** The folder as the install left it, so that what an install writes is not taken for a role's work. */
  #start: string;
  /** The folder as it was last seen or made. */
  #seen: string;
  readonly #lent: string;

  private constructor(context: WorkContext, prepared: Prepared, tree: string) {
    this.#start = tree;
    this.#seen = tree;
    this.#lent = tree;
    this.#context = context;
    this.prepared = prepared;
  }

  static async open(context: WorkContext, commit: string): Promise<Desk> {
    const prepared = await context.bench.prepare(commit, context.setup.settings);
    const desk = new Desk(context, prepared, (await treeOf(context.repo, commit)) as string);
    const { failure } = desk.prepared.install;
    if (failure !== undefined) {
      await desk.close();
      throw new ForgeError(
        context.redact(`\`${failure.command}\` failed during the run:\n${lastLines(failure.output)}\n`),
        'Mend that, then start the run again; it resumes from its last step.',
      );
    }
    if (prepared.ranCommands) desk.#start = await desk.#snapshot();
    return desk;
  }

  workspace(terms: Pick<Workspace, 'runner' | 'refuseWrite' | 'signal'>): Workspace {
    const { checkout, install } = this.prepared;
    const { readable, toolkits } = install;
    return { dir: checkout.dir, writable: checkout.root, readable, toolkit: toolkits?.['.'], ...terms };
  }

  async changes(): Promise<FileChange[]> {
    return listChanges(this.#context.repo, this.#start, await this.#snapshot());
  }

  /** The changes to these files of the commit, with no look at the others. */
  async changesTo(paths: readonly string[]): Promise<FileChange[]> {
    const { repo } = this.#context;
    const folder = { dir: await this.#folder(), tree: this.#lent, ...this.prepared.survey(paths) };
    const changes = await listChanges(repo, this.#start, await snapshotSurveyed(repo, folder, this.#runFolder));
    return changes.filter(({ path }) => paths.includes(path));
  }

  /** The meant files that are in the folder and not in `tree`, which means that git ignores them. */
  async ignored(tree: string): Promise<string[]> {
    const [dir, { entries }] = [await this.#folder(), await readFiles(this.#context.repo, tree)];
    return [...this.meant].filter((path) => !entries.has(path) && existsSync(join(dir, path)));
  }

  /** Makes the folder hold these changes and no others. Call `changes` first, so that git knows what to undo. */
  async keepOnly(writes: readonly FileChange[]): Promise<void> {
    const { repo } = this.#context;
    const tree = await applyChanges(repo, this.#start, writes);
    const [from, to] = await Promise.all([readFiles(repo, this.#seen), readFiles(repo, tree)]);
    const paths = (await listChanges(repo, this.#seen, tree)).map(({ path }) => path);
    await writePaths(repo, await this.#folder(), paths, { from, to });
    this.#seen = tree;
  }

  close(): Promise<void> {
    return this.prepared.release();
  }

  get #runFolder(): string {
    return runFile(this.#context.branch.header.run.name, '');
  }

  async #snapshot(): Promise<string> {
    const { repo } = this.#context;
    const dir = await this.#folder();
    this.#seen = await snapshotSurveyed(repo, { dir, tree: this.#lent, ...this.prepared.survey() }, this.#runFolder);
    return this.#seen;
  }

  /** Git runs outside the sandbox. Were the folder swapped for a link, it would commit whatever the link points to. */
  async #folder(): Promise<string> {
    const { dir } = this.prepared.checkout;
    if ((await realpath(dir).catch(() => undefined)) === dir) return dir;
    throw new ForgeError("A command removed or replaced the role's working folder.", 'Start the run again.');
  }
}
