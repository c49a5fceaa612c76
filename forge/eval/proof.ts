import { brokeBefore, failedBefore } from '../facts/already-failing.js';
import type { TestSetup } from '../facts/bench.js';
import { readPolicy } from '../facts/change.js';
import { brokenSuites, redTests, whyUnsound } from '../facts/colour.js';
import { chooseTestSetup } from '../facts/test-setups.js';
import { applyChanges } from '../git/edit-tree.js';
import { listChanges } from '../git/history.js';
import { readFiles } from '../git/trees.js';
import { ForgeError } from '../model/errors.js';
import { type TestCase, testKey } from '../model/tests.js';
import { lastLines, listSome } from '../model/words.js';
import { classifierAfter } from '../pipeline/baseline.js';
import { brokenOnBase } from '../pipeline/requirements/red-base.js';
import type { Policy } from '../policy/schema.js';
import type { Classify } from '../policy/scopes.js';
import type { TestRun } from '../testrun/types.js';
import { hiddenPaths, rootCommit, type StagedTask } from './lab.js';

/** A task with the means to run its hidden tests on anyone's code. */
interface Examinable extends StagedTask {
  policy: Policy;
  setup: TestSetup;
  classify: Classify;
}

export interface ProvenTask extends Examinable {
  /** Every test that a right answer passes, once for each case of that name. */
  required: string[];
  /** Those of them that do not pass before the solution. */
  turned: string[];
  /** Whether any of those ran and failed. Otherwise they did not compile or load. */
  isRed: boolean;
  /** The project's own tests that the solution breaks. Only a contradiction has any. */
  contradicted: string[];
  /** Tests that passed in only one of two runs of the solution, and so count for nothing. */
  unstable: string[];
}

/** The task cannot tell a right answer from a wrong one. */
export class InvalidTask extends ForgeError {}

/** Shows, with no model, that the hidden tests fail before the reference solution and pass after it. */
export async function proveTask(staged: StagedTask): Promise<ProvenTask> {
  const { repo, bench, task } = staged;
  const files = await readFiles(repo, staged.unsolved);
  const policy = await readPolicy(files);
  const setup = await chooseTestSetup(files, policy);
  const baseline = ranAtAll(await bench.test(await rootCommit(staged, staged.unsolved), setup));
  const classify = classifierAfter(policy, baseline);
  const [unsound] = whyUnsound(baseline, brokenOnBase({ baseline, classify }, baseline, []));
  if (unsound !== undefined)
    throw new InvalidTask(`Its project's tests do not work. ${unsound.message}\n${unsound.detail ?? ''}`, unsound.fix);

  const examinable = { ...staged, policy, setup, classify };
  const passes = (run: TestRun): string[] => counted(examinable, run, 'passed').map(testKey);
  const before = await examine(examinable, staged.unsolved);
  const [after, again] = [await examine(examinable, staged.solved), await examine(examinable, staged.solved)];
  const required = without(passes(after), without(passes(after), passes(again)));
  const unstable = without([...new Set([...passes(after), ...passes(again)])], required);

  const hidden = await hiddenPaths(staged);
  const own = counted(examinable, baseline, 'passed').filter(({ file }) => !hidden.has(file ?? ''));
  const failing = counted(examinable, after, 'failed').filter((test) => !unstable.includes(testKey(test)));
  const contradicted = failedBefore(failing, own);
  const excused = [...contradicted, ...failedBefore(failing, redTests(baseline))];
  requireSolved(after, baseline, failing.filter((test) => !excused.includes(test)).map(testKey));
  requireKind(task.kind, contradicted.map(testKey));

  const turned = without(required, passes(before));
  if (turned.length === 0) {
    throw new InvalidTask(
      'No hidden test fails before the solution and passes after it.',
      'Put one in tests.patch, where the test command finds it.',
    );
  }
  const isRed = redTests(before).some((test) => turned.includes(testKey(test)));
  return { ...examinable, required, turned, isRed, contradicted: contradicted.map(testKey), unstable };
}

/** The required tests that the code in `tree` does not pass. */
export async function unmetBy(proven: ProvenTask, tree: string): Promise<string[]> {
  return without(proven.required, counted(proven, await examine(proven, tree), 'passed').map(testKey));
}

/** Only the source is taken from `tree`, so no edit of a test, a fixture or the harness changes a grade. */
async function examine(task: Examinable, tree: string): Promise<TestRun> {
  const { repo, bench, classify } = task;
  const hidden = await hiddenPaths(task);
  const changes = await listChanges(repo, task.unsolved, tree);
  const source = changes.filter(({ path }) => classify(path) === 'source' && !hidden.has(path));
  return ranAtAll(
    await bench.retest(await rootCommit(task, await applyChanges(repo, task.hidden, source)), task.setup),
  );
}

/** No answer can change what is installed, so a failed install says nothing of one. */
function ranAtAll(run: TestRun): TestRun {
  if (run.step !== 'install') return run;
  throw new ForgeError(`\`${run.command}\` failed:\n${lastLines(run.output)}\n`, 'Mend that, then try again.');
}

/** Tests that stand in the source, as Rust's unit tests do, are the answer's own. */
function counted({ task, classify }: Examinable, run: TestRun, status: TestCase['status']): TestCase[] {
  return (run.report?.tests ?? []).filter(
    (test) =>
      test.status === status &&
      !test.synthetic &&
      !task.ignore.includes(testKey(test)) &&
      !(/\.(rs|py)$/.test(test.file ?? '') && classify(test.file as string) === 'source'),
  );
}

/** Each of `others` takes away one key of its name, since titles can repeat. */
function without(keys: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const key of others) counts.set(key, (counts.get(key) ?? 0) + 1);
  return keys.filter((key) => {
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count <= 0;
  });
}

function requireSolved(after: TestRun, baseline: TestRun, failing: readonly string[]): void {
  const fix = 'Mend solution.patch or tests.patch. Only the source files of a solution count.';
  const [unsound] = whyUnsound(after, new Set(brokeBefore(brokenSuites(after), baseline)));
  if (unsound !== undefined)
    throw new InvalidTask(`With the solution: ${unsound.message}\n${unsound.detail ?? ''}`, fix);
  if (failing.length > 0) throw new InvalidTask(`The solution does not pass ${listSome(failing, 3)}.`, fix);
}

function requireKind(kind: StagedTask['task']['kind'], contradicted: readonly string[]): void {
  if (kind === 'contradiction' && contradicted.length === 0) {
    throw new InvalidTask(
      "It is no contradiction: the solution passes the project's own tests too.",
      'Give it another kind.',
    );
  }
  if (kind !== 'contradiction' && contradicted.length > 0) {
    throw new InvalidTask(
      `The solution breaks ${listSome(contradicted, 3)}.`,
      'Update that test in tests.patch. If the issue forbids that, make the task a contradiction.',
    );
  }
}
