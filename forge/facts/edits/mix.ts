import { applyChanges, editTree } from '../../git/edit-tree.js';
import type { Repository } from '../../git/repository.js';
import type { TestCase } from '../../model/tests.js';
import type { TestRun } from '../../testrun/types.js';
import type { TestBench, TestSetup } from '../bench.js';
import { narrowTo } from '../narrow.js';
import { withFiles } from '../suite.js';
import type { Sides } from './sides.js';

/** Test files by path, or all of them. */
export type Scope = ReadonlySet<string> | 'all';

/** A tree that nobody wrote: a commit, with some paths as they were before the change and some rewritten. */
export interface Mix {
  from: string;
  reverted?: readonly string[];
  /** Paths that get the old content of the file that they were renamed from. */
  moved?: ReadonlyMap<string, string>;
  written?: Record<string, string | null>;
  /** Its test files and their helpers. */
  texts: ReadonlyMap<string, string>;
  scope: Scope;
  /** Left out, the one that the change's tests ran with. */
  setup?: TestSetup;
}

export interface Trial {
  run: TestRun;
  /** Each with its file, where that can be known. */
  tests: TestCase[];
}

export type RunMix = (mix: Mix) => Promise<Trial>;

export function mixRunner(repo: Repository, bench: TestBench, { change, suite }: Sides): RunMix {
  return async ({ from, reverted = [], moved = [], written = {}, texts, scope, setup = suite.setup }) => {
    const entries = [...reverted.map((path) => [path, path] as const), ...moved].map(([path, old]) => ({
      path,
      ...(change.mergeBaseFiles.entries.get(old) ?? { mode: '000000', objectId: '' }),
    }));
    const { remove, goTests } =
      scope === 'all'
        ? { remove: [], goTests: undefined }
        : narrowTo(scope, { plan: setup.plan, tests: suite.tests, texts });
    const removed = Object.fromEntries(remove.map((path) => [path, null]));
    const tree = await editTree(repo, await applyChanges(repo, from, entries), { ...written, ...removed });
    const run = await bench.trial(tree, setup, { goTests });
    return { run, tests: withFiles(run.report?.tests ?? [], texts) };
  };
}

/** A run stopped by the install, the time limit or a file that did not load says nothing of the tests that it lacks. */
export function isWhole({ run, tests }: Trial): boolean {
  const { report, timedOut } = run;
  return !timedOut && report?.suiteErrors.length === 0 && !tests.some(({ synthetic }) => synthetic);
}

export function whyNotWhole({ run, tests }: Trial, file?: string): string {
  const errors = [...(run.report?.suiteErrors ?? []), ...tests.filter(({ synthetic }) => synthetic)];
  if (run.timedOut) return 'The run was stopped at its time limit.';
  return (errors.find((error) => error.file === file) ?? errors[0])?.message ?? run.output.slice(-2000);
}
