import { type TestCase, testKey } from '../model/tests.js';
import type { TestRun } from '../testrun/types.js';
import type { TestBench, TestSetup } from './bench.js';
import type { Change } from './change.js';
import { passesByKey, redTests, whyNotGreen, whyUnsound } from './colour.js';
import type { TestSetups } from './test-setups.js';
import type { TestSources } from './test-sources.js';

export interface TestResults {
  /** The runs that must be green. The first is the one whose tests prove criteria. */
  runs: TestRun[];
  /** Red tests that the base has, that fail there, and that the change leaves alone. */
  alreadyFailing: Set<TestCase>;
  /** Tests that the change leaves alone, which failed and then passed on a second run. */
  flaky: TestCase[];
  /** Set when the base's command cannot vouch for the change, or the change takes it away. */
  commandChange?: { base?: string; own?: string; content: string };
  /** The base's command is newer than the branch, which may lack what it needs. */
  behind?: true;
}

export async function runChangeTests(
  bench: TestBench,
  change: Change,
  setups: TestSetups,
  sources: TestSources,
): Promise<TestResults> {
  const baseRun = setups.base && (await bench.test(change.head, setups.base));
  const ownRun = setups.own && (await bench.test(change.head, setups.own));
  const commandChange = {
    base: setups.base?.plan.display,
    own: setups.own?.plan.display,
    content: `${setups.base?.plan.fingerprint} ${setups.own?.plan.fingerprint}`,
  };
  const onBase = (): Promise<TestRun> => bench.test(change.mergeBase, setups.base as TestSetup);
  if (ownRun !== undefined && (baseRun === undefined || (await onlyOwnCanWork(change, baseRun, ownRun, onBase)))) {
    return { runs: [ownRun], alreadyFailing: new Set(), flaky: [], commandChange };
  }
  const settled = [await settle(bench, change, setups.base as TestSetup, baseRun as TestRun, sources)];
  if (setups.own && ownRun) settled.push(await settle(bench, change, setups.own, ownRun, sources));
  const runs = settled.map(({ run }) => run);
  const alreadyFailing = await findAlreadyFailing(bench, change, setups.base as TestSetup, runs, sources);
  const flaky = settled.flatMap((each) => each.flaky);
  return { runs, alreadyFailing, flaky, commandChange: setups.removed && commandChange, behind: setups.behind };
}

async function untouchedRed(run: TestRun, sources: TestSources): Promise<TestCase[]> {
  const red = redTests(run);
  const states = await Promise.all(red.map((test) => sources.of(test)));
  return red.filter((_, index) => states[index]?.change === 'unchanged');
}

/** Gives a failure a second chance where that could change the verdict. A new or edited test gets none. */
async function settle(
  bench: TestBench,
  change: Change,
  setup: TestSetup,
  run: TestRun,
  sources: TestSources,
): Promise<{ run: TestRun; flaky: TestCase[] }> {
  const red = redTests(run);
  const worthIt = red.length > 0 && change.policy.rules['done/flaky'] !== 'error' && whyUnsound(run).length === 0;
  if (!worthIt || (await untouchedRed(run, sources)).length < red.length) return { run, flaky: [] };

  bench.context.onEvent({ type: 'notice', text: 'Tests failed. Running them once more to see if they are flaky.' });
  const second = await bench.retest(change.head, setup);
  const [before, after] = [passesByKey(run), passesByKey(second)];
  const flaky = red.filter((test) => (after.get(testKey(test)) ?? 0) > (before.get(testKey(test)) ?? 0));
  // A failure that merely went missing the second time has not passed.
  const accounted = flaky.length + failedBefore(redTests(second), red).length >= red.length;
  return flaky.length > 0 && accounted && redTests(second).length < red.length
    ? { run: second, flaky }
    : { run, flaky: [] };
}

/** A new command may make tests work. It may not make a failure go away by no longer running it. */
async function onlyOwnCanWork(
  change: Change,
  baseRun: TestRun,
  ownRun: TestRun,
  onBase: () => Promise<TestRun>,
): Promise<boolean> {
  if (whyNotGreen(baseRun).length === 0 || whyNotGreen(ownRun).length > 0) return false;
  const passes = passesByKey(ownRun);
  if (!redTests(baseRun).every((test) => passes.has(testKey(test)))) return false;

  // The base's command may have ended before it reached a failure, so only the base can say what there was to run.
  const passed = ({ report }: TestRun): TestCase[] => (report?.tests ?? []).filter(({ status }) => status === 'passed');
  const [before, now] = [passed(await onBase()), passed(ownRun)];
  if ([...before, ...now].some(({ file }) => file === undefined)) return now.length >= before.length;
  const running = new Set(now.map(({ file }) => file));
  return before.every(({ file = '' }) => running.has(file) || !change.headFiles.entries.has(file));
}

async function findAlreadyFailing(
  bench: TestBench,
  change: Change,
  setup: TestSetup,
  runs: readonly TestRun[],
  sources: TestSources,
): Promise<Set<TestCase>> {
  const untouched = await Promise.all(runs.map((run) => untouchedRed(run, sources)));
  // With no change there is nobody to excuse, and the only question is whether the tests pass.
  if (change.files.length === 0 || untouched.flat().length === 0) return new Set();

  bench.context.onEvent({ type: 'notice', text: 'Running the tests on the base to see which failed before.' });
  // Green where the branch began, the change broke it. Green at the base's tip, the change may undo the mending.
  let excused = untouched;
  const newPaths = new Map<string | undefined, string>([...change.renames].map(([path, old]) => [old, path]));
  for (const commit of new Set([change.mergeBase, change.base])) {
    const before = excused.flat().length === 0 ? [] : redTests(await bench.test(commit, setup));
    const moved = before.map((test) => ({ ...test, file: newPaths.get(test.file) ?? test.file }));
    excused = excused.map((red) => failedBefore(red, moved));
  }
  return new Set(excused.flat());
}

/** The tests in `red` that `before` holds too. Each earlier failure excuses one case of its name, no more. */
export function failedBefore(red: readonly TestCase[], before: readonly TestCase[]): TestCase[] {
  const unclaimed = before.map(testKey);
  return red.filter((test) => {
    const index = unclaimed.indexOf(testKey(test));
    return index >= 0 && unclaimed.splice(index, 1).length > 0;
  });
}
