import { TestBench } from '../facts/bench.js';
import { applyChanges, editTree } from '../git/edit-tree.js';
import { listChanges, writeScratchCommit } from '../git/history.js';
import { applyPatch } from '../git/patch.js';
import { fetchCommits } from '../git/remote.js';
import { Repository } from '../git/repository.js';
import { snapshotPlainFolder } from '../git/snapshot.js';
import { readFileAt } from '../git/trees.js';
import { sha256Hex } from '../ledger/envelope.js';
import type { RunContext } from '../testrun/types.js';
import { type EvalTask, TASK_FILES } from './task.js';

/** For a folder with no `.gitignore`, which npm takes out of a package. An agent's test runs would count as its work. */
const CACHES = ['node_modules/', '__pycache__/', '.pytest_cache/'];

/** Where one project's tasks are proved and graded. No agent works here, since it holds the hidden tests. */
export interface Lab {
  repo: Repository;
  bench: TestBench;
}

/** A task as trees in its lab. */
export interface StagedTask extends Lab {
  task: EvalTask;
  /** Changes whenever anything does that could change a result. */
  digest: string;
  /** The project without the solution. */
  unsolved: string;
  /** `unsolved` with the hidden tests. */
  hidden: string;
  /** `unsolved` with the reference solution. */
  solved: string;
  /** What an agent is given. */
  start: string;
}

/** One lab for each project, so that its tasks share an install. */
export class Labs {
  readonly #context: RunContext;
  readonly #labs = new Map<string, Promise<Lab>>();

  constructor(context: RunContext) {
    this.#context = context;
  }

  async stage(task: EvalTask): Promise<StagedTask> {
    const lab = await this.#labOf(task.project);
    const { repo } = lab;
    const patched = (tree: string, name: keyof EvalTask['patches']): Promise<string> | string => {
      const patch = task.patches[name];
      return patch === undefined ? tree : applyPatch(repo, tree, patch, `${task.id}/${TASK_FILES[name]}`);
    };
    const project = await applyChanges(repo, await readProject(repo, task), []);
    const unsolved = await patched(project, 'setup');
    const [hidden, solved] = [await patched(unsolved, 'tests'), await patched(unsolved, 'solution')];
    const { kind, title, body, ignore } = task;
    const digest = sha256Hex(JSON.stringify([kind, title, body, ignore, unsolved, hidden, solved])).slice(0, 12);
    return { ...lab, task, digest, unsolved, hidden, solved, start: kind === 'fixed' ? solved : unsolved };
  }

  async close(): Promise<void> {
    for (const lab of await Promise.allSettled(this.#labs.values()))
      if (lab.status === 'fulfilled') await lab.value.repo.close();
  }

  #labOf(project: string): Promise<Lab> {
    const lab =
      this.#labs.get(project) ??
      Repository.create().then((repo) => ({ repo, bench: new TestBench(repo, this.#context, project) }));
    this.#labs.set(project, lab);
    return lab;
  }
}

async function readProject(repo: Repository, { project, commit }: EvalTask): Promise<string> {
  if (commit !== undefined) return (await fetchCommits(repo, { url: project }, [commit]))[0] as string;
  const tree = await snapshotPlainFolder(repo, project, CACHES);
  if ((await readFileAt(repo, tree, '.gitignore')) !== undefined) return tree;
  return editTree(repo, tree, { '.gitignore': `${CACHES.join('\n')}\n` });
}

/** A commit of `tree` with no history, in which the solution could be found. */
export function rootCommit({ repo }: Lab, tree: string): Promise<string> {
  return writeScratchCommit(repo, tree, []);
}

export async function hiddenPaths({ repo, unsolved, hidden }: StagedTask): Promise<Set<string>> {
  return new Set((await listChanges(repo, unsolved, hidden)).map(({ path }) => path));
}
