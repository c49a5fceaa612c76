import { type SuiteError, type TestCase, testKey } from '../model/tests.js';
import type { TestRun } from '../testrun/types.js';
import { failedBefore, findOldFailures, type OldFailures, untouchedRed } from './already-failing.js';
import type { TestBench, TestSetup } from './bench.js';
import { type Change, pathFollower } from './change.js';
import { passesByKey, redTests, whyNotGreen, whyUnsound } from './colour.js';
import { followsRenames } from './moved-paths.js';
import type { TestSetups } from './test-setups.js';
import type { TestSources } from './test-sources.js';
import { unreachedFiles } from './unreached-tests.js';

export { failedBefore };

export interface TestResults {
  /** The runs that must be green. The first is the one whose tests prove criteria. */
  runs: TestRun[];
  /** Red tests that the base has, that fail there, and that the change leaves alone. */
  alreadyFailing: Set<TestCase>;
  /** The same for test files that fail outside their tests, and with the same error. */
  alreadyBroken?: Set<SuiteError | TestCase>;
  /** Test files that an excused failure may have kept from running, where only a named report tells what ran. */
  unreached?: string[];
  /** Tests that the change leaves alone, which failed and then passed on a second run. */
  flaky: TestCase[];
  /** Set when the base's command cannot vouch for the change, or the change takes it away. */
  commandChange?: { base?: string; own?: string; content: string };
  /** The base's command is newer than the branch, which may lack what it needs. */
  behind?: true;
}

/** One command's run on the change, after its second chance and a look at the base. */
interface Weighed {
  setup: TestSetup;
  run: TestRun;
  flaky: TestCase[];
  old: OldFailures;
}

export async function runChangeTests(
  bench: TestBench,
  change: Change,
  setups: TestSetups,
  sources: TestSources,
): Promise<TestResults> {
  const commandChange = {
    base: setups.base?.plan.display,
    own: setups.own?.plan.display,
    content: `${setups.base?.plan.fingerprint} ${setups.own?.plan.fingerprint}`,
  };
  const { base } = setups;
  if (base === undefined) {
    const run = await bench.test(change.head, setups.own as TestSetup);
    return { runs: [run], alreadyFailing: new Set(), flaky: [], commandChange };
  }
  const weigh = async (setup: TestSetup): Promise<Weighed> => {
    const { run, flaky } = await settle(bench, change, setup, await bench.test(change.head, setup), sources);
    return { setup, run, flaky, old: await findOldFailures(bench, change, base, run, sources) };
  };
  const withBase = await weigh(base);
  const withOwn = setups.own && (await weigh(setups.own));
  if (withOwn && (await onlyOwnCanWork(change, withBase, withOwn, () => bench.test(change.mergeBase, base)))) {
    const onlyMoved = followsRenames(base.plan.definition, withOwn.setup.plan.definition, change);
    return { ...(await combine(change, [withOwn])), commandChange: onlyMoved ? undefined : commandChange };
  }
  const results = await combine(change, withOwn ? [withBase, withOwn] : [withBase]);
  return { ...results, commandChange: setups.removed && commandChange, behind: setups.behind };
}

async function combine(change: Change, weighed: readonly Weighed[]): Promise<TestResults> {
  const unreached = await Promise.all(weighed.map((each) => hiddenByOldFailure(change, each)));
  return {
    runs: weighed.map(({ run }) => run),
    alreadyFailing: new Set(weighed.flatMap(({ old }) => old.tests)),
    alreadyBroken: new Set(weighed.flatMap(({ old }) => old.suites)),
    unreached: [...new Set(unreached.flat())],
    flaky: weighed.flatMap(({ flaky }) => flaky),
  };
}

/** A runner that we start says when it stopped early. A command that only leaves a report does not. */
async function hiddenByOldFailure(change: Change, { setup, run, old }: Weighed): Promise<string[]> {
  const roots = setup.plan.parts.filter(({ report }) => report !== undefined).map(({ root }) => root);
  if (roots.length === 0 || old.tests.length + old.suites.length === 0) return [];
  const broken = new Set(old.suites.map(({ file }) => file));
  const paths = change.headFiles.paths.filter(
    (path) => !broken.has(path) && roots.some((root) => root === '.' || path.startsWith(`${root}/`)),
  );
  return unreachedFiles(change, paths, run.report?.tests ?? []);
}

function isGreen({ run, old }: Weighed): boolean {
  return whyNotGreen(run, new Set([...old.tests, ...old.suites])).length === 0;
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
  withBase: Weighed,
  withOwn: Weighed,
  onBase: () => Promise<TestRun>,
): Promise<boolean> {
  if (isGreen(withBase) || !isGreen(withOwn)) return false;
  const stillRun = new Set([...passesByKey(withOwn.run).keys(), ...withOwn.old.tests.map(testKey)]);
  if (!redTests(withBase.run).every((test) => stillRun.has(testKey(test)))) return false;

  // The base's command may have ended before it reached a failure, so only the base can say what there was to run.
  const passed = ({ report }: TestRun): TestCase[] => (report?.tests ?? []).filter(({ status }) => status === 'passed');
  const [before, now] = [passed(await onBase()), passed(withOwn.run)];
  if ([...before, ...now].some(({ file }) => file === undefined)) return now.length >= before.length;
  const running = new Set(now.map(({ file }) => file));
  const newPathOf = pathFollower(change);
  return before
    .map(({ file = '' }) => newPathOf(file))
    .every((file) => running.has(file) || !change.headFiles.entries.has(file));
}
