import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { type TestCase, testKey } from '../model/tests.js';
import { POLICY_PATH, type Policy } from '../policy/schema.js';
import { planTests } from '../testrun/plan.js';
import type { TestRun } from '../testrun/types.js';
import type { TestBench, TestSetup } from './bench.js';
import type { Change } from './change.js';
import { passesByKey, redTests, whyNotGreen } from './colour.js';
import type { TestSources } from './test-sources.js';

/** The base's way of testing, and the change's own where that differs. At least one is there. */
export interface TestSetups {
  base?: TestSetup;
  own?: TestSetup;
  /** The change leaves the project with no test command that gives a report. */
  removed: boolean;
}

export interface TestResults {
  /** The runs that must be green. The first is the one whose tests prove criteria. */
  runs: TestRun[];
  /** Red tests that the base has, that fail there, and that the change leaves alone. */
  alreadyFailing: Set<TestCase>;
  /** Set when the base's command cannot vouch for the change, or the change takes it away. */
  commandChange?: { base?: string; own?: string; content: string };
}

export async function chooseTestSetup(files: FileTree, policy: Policy): Promise<TestSetup> {
  const plan = await planTests(files, policy.test);
  if (plan !== undefined) return { plan, settings: policy.test };
  throw new ForgeError(
    'This project has no test command.',
    `Add a "test" script to package.json, or set \`test.command\` and \`test.report\` in ${POLICY_PATH}.`,
  );
}

export async function chooseTestSetups(change: Change): Promise<TestSetups> {
  const attempt = (files: FileTree, policy: Policy): Promise<TestSetup | ForgeError> =>
    chooseTestSetup(files, policy).catch((error: unknown) => {
      if (error instanceof ForgeError) return error;
      throw error;
    });
  const base = await attempt(change.baseFiles, change.policy);
  const own = await attempt(change.headFiles, change.proposedPolicy);
  if (own instanceof ForgeError) {
    if (base instanceof ForgeError) throw own;
    return { base, removed: true };
  }
  if (base instanceof ForgeError) return { own, removed: false };
  return { base, own: own.plan.fingerprint === base.plan.fingerprint ? undefined : own, removed: false };
}

export async function runChangeTests(
  bench: TestBench,
  change: Change,
  setups: TestSetups,
  sources: TestSources,
): Promise<TestResults> {
  const baseRun = setups.base && (await bench.test(change.head, setups.base));
  const ownRun = setups.own && (await bench.test(change.head, setups.own));
  const runs = [baseRun, ownRun].filter((run) => run !== undefined);
  const commandChange = {
    base: setups.base?.plan.display,
    own: setups.own?.plan.display,
    content: `${setups.base?.plan.fingerprint} ${setups.own?.plan.fingerprint}`,
  };
  if (ownRun !== undefined && (baseRun === undefined || onlyOwnCanWork(baseRun, ownRun))) {
    return { runs: [ownRun], alreadyFailing: new Set(), commandChange };
  }
  const alreadyFailing = await findAlreadyFailing(bench, change, setups.base as TestSetup, runs, sources);
  return { runs, alreadyFailing, commandChange: setups.removed ? commandChange : undefined };
}

/** A new command may make tests work. It may not make a failure go away by no longer running it. */
function onlyOwnCanWork(baseRun: TestRun, ownRun: TestRun): boolean {
  if (whyNotGreen(baseRun).length === 0 || whyNotGreen(ownRun).length > 0) return false;
  const passes = passesByKey(ownRun);
  const passingFiles = new Set(
    ownRun.report?.tests.filter(({ status }) => status === 'passed').map(({ file }) => file),
  );
  const nothingRan = !baseRun.report?.tests.some((test) => test.status !== 'skipped' && !test.synthetic);
  return (
    nothingRan ||
    (redTests(baseRun).every((test) => passes.has(testKey(test))) &&
      (baseRun.report?.suiteErrors ?? []).every(({ file }) => passingFiles.has(file)))
  );
}

async function findAlreadyFailing(
  bench: TestBench,
  change: Change,
  setup: TestSetup,
  runs: readonly TestRun[],
  sources: TestSources,
): Promise<Set<TestCase>> {
  const untouched: TestCase[][] = [];
  for (const run of runs) {
    const red = redTests(run);
    const states = await Promise.all(red.map((test) => sources.of(test)));
    untouched.push(red.filter((_, index) => states[index]?.change === 'unchanged'));
  }
  // With no change there is nobody to excuse, and the only question is whether the tests pass.
  if (change.files.length === 0 || untouched.flat().length === 0) return new Set();

  bench.context.onEvent({ type: 'notice', text: 'Tests failed. Running them on the base to see which failed before.' });
  const before = redTests(await bench.test(change.mergeBase, setup));
  return new Set(untouched.flatMap((red) => failedBefore(red, before)));
}

/** The tests in `red` that `before` holds too. Each earlier failure excuses one case of its name, no more. */
export function failedBefore(red: readonly TestCase[], before: readonly TestCase[]): TestCase[] {
  const unclaimed = before.map(testKey);
  return red.filter((test) => {
    const index = unclaimed.indexOf(testKey(test));
    return index >= 0 && unclaimed.splice(index, 1).length > 0;
  });
}
