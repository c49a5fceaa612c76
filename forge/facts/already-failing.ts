import { type SuiteError, type TestCase, testKey } from '../model/tests.js';
import { pathClassifier } from '../policy/scopes.js';
import type { TestRun } from '../testrun/types.js';
import type { TestBench, TestSetup } from './bench.js';
import { type Change, pathFollower } from './change.js';
import { brokenSuites, redTests } from './colour.js';
import type { TestSources } from './test-sources.js';
import { unreachedFiles } from './unreached-tests.js';

/** The failures of one run that the base has too, in tests and test files that the change leaves alone. */
export interface OldFailures {
  tests: TestCase[];
  suites: (SuiteError | TestCase)[];
}

export async function untouchedRed(run: TestRun, sources: TestSources): Promise<TestCase[]> {
  const red = redTests(run);
  const states = await Promise.all(red.map((test) => sources.of(test)));
  return red.filter((_, index) => states[index]?.change === 'unchanged');
}

/** `setup` is the base's, whichever command gave `run`. */
export async function findOldFailures(
  bench: TestBench,
  change: Change,
  setup: TestSetup,
  run: TestRun,
  sources: TestSources,
): Promise<OldFailures> {
  // With no change there is nobody to excuse, and the only question is whether the tests pass.
  if (change.files.length === 0) return { tests: [], suites: [] };
  let tests = await untouchedRed(run, sources);
  let suites = await untouchedSuites(change, run);
  if (tests.length + suites.length > 0) {
    bench.context.onEvent({ type: 'notice', text: 'Running the tests on the base to see which failed before.' });
  }

  const newPathOf = pathFollower(change);
  // Green where the branch began, the change broke it. Green at the base's tip, the change may undo the mending.
  for (const commit of new Set([change.mergeBase, change.base])) {
    if (tests.length + suites.length === 0) break;
    const before = await bench.test(commit, setup);
    const moved = redTests(before).map((test) => ({ ...test, file: test.file && newPathOf(test.file) }));
    tests = failedBefore(tests, moved);
    suites = commit === change.mergeBase && losesTests(change, before, run) ? [] : brokeBefore(suites, before);
  }
  return { tests, suites };
}

/** The tests in `red` that `before` holds too. Each earlier failure excuses one case of its name, no more. */
export function failedBefore(red: readonly TestCase[], before: readonly TestCase[]): TestCase[] {
  const unclaimed = before.map(testKey);
  return red.filter((test) => {
    const index = unclaimed.indexOf(testKey(test));
    return index >= 0 && unclaimed.splice(index, 1).length > 0;
  });
}

async function untouchedSuites(change: Change, run: TestRun): Promise<OldFailures['suites']> {
  const classify = pathClassifier(change.policy);
  const changed = change.files.map(({ path }) => path);
  // Source that does not compile stops far more than one file, and an error with no file could be anything.
  const suites = brokenSuites(run).filter(
    ({ file }) =>
      file !== undefined && classify(file) === 'test' && change.headFiles.entries.has(file) && !changed.includes(file),
  );
  if (suites.length === 0) return [];
  // In Go one broken file stops its whole package, and with it any test that the change adds there.
  return (await unreachedFiles(change, changed, run.report?.tests ?? [])).length > 0 ? [] : suites;
}

/** The error must be the same one, or the change could break the file anew behind it. Numbers are lines and times. */
export function brokeBefore(suites: OldFailures['suites'], before: TestRun): OldFailures['suites'] {
  const gist = ({ file, message = '' }: SuiteError | TestCase): string => `${file} ${message.replace(/\d+/g, '0')}`;
  const known = new Set(brokenSuites(before).map(gist));
  return suites.filter((suite) => known.has(gist(suite)));
}

/** A suite that used to fail after its tests may now fail before them. */
function losesTests(change: Change, before: TestRun, now: TestRun): boolean {
  const changed = new Set<string | undefined>(change.files.map(({ path }) => path));
  const passed = (before.report?.tests ?? []).filter(({ status, file }) => status === 'passed' && !changed.has(file));
  const ran = (now.report?.tests ?? []).filter(({ status, synthetic }) => status !== 'skipped' && !synthetic);
  const keys = new Set(ran.map(testKey));
  return passed.some((test) => !keys.has(testKey(test)));
}
