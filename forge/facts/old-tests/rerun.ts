import type { TestCase } from '../../model/tests.js';
import type { TestSetup } from '../bench.js';
import { lacksSomething } from '../edits/failures.js';
import { isWhole, type Mix, type Scope, type Trial, whyNotWhole } from '../edits/mix.js';
import type { Edits } from '../edits/read.js';
import { renamedMix } from './apply-renames.js';
import { caseKey, passed, ran, without } from './cases.js';
import { type OldConfig, readOldConfig } from './runner-config.js';
import { oldTestScope } from './scope.js';
import { findSuspects } from './suspects.js';

/** An old test that does not pass on the new source. Its `test` has the status that it had on the base. */
export interface Broken {
  test: TestCase;
  /** `unloaded` when it never got as far as the code's behaviour. */
  how: 'fails' | 'unloaded';
  message: string;
}

export interface Rerun {
  /** The old cases that were looked at, and that ran before the change. */
  before: TestCase[];
  /** How many of them pass, as they were, on the new source. */
  held: number;
  broken: Broken[];
  /** They only loaded once the change's renames were applied. */
  renamed: boolean;
  /** The base's own tests would not run, so what passed there is not known. */
  baseProblem?: string;
}

/** Runs the base's tests, fixtures and runner settings on the change's source. */
export async function rerunOldTests(edits: Edits, baseSetup: TestSetup): Promise<Rerun> {
  const { sides, run, notice } = edits;
  const keyOf = (test: TestCase): string => caseKey(test, sides.newPathOf);
  const config = await readOldConfig(sides);
  const configured = config.reverted.length + Object.keys(config.written).length > 0;
  // Only the change's own command works, so nothing but the base's whole run can say what there was.
  const isNewCommand = baseSetup.plan.fingerprint !== sides.suite.setup.plan.fingerprint;
  const scope = configured || isNewCommand ? 'all' : oldTestScope(edits);
  const mix = oldTestsMix(edits, scope, config);
  const isNeeded = scope === 'all' || scope.size > 0;
  if (isNeeded) notice("Running the base's tests on the new source.");
  const first = isNeeded ? await run(mix) : undefined;

  const settled = [...passed(first?.tests ?? []), ...sides.suite.tests.filter(({ status }) => status === 'skipped')];
  const doubtful = without(first?.tests ?? [], settled, keyOf).map(({ file = '' }) => file);
  const isUnsure = first !== undefined && (!isWhole(first) || first.tests.length === 0 || isNewCommand);
  const baseScope = union(isUnsure ? scope : new Set(doubtful), await findSuspects(sides));
  const held = passed(first?.tests ?? []);
  if (baseScope !== 'all' && baseScope.size === 0)
    return { before: held, held: held.length, broken: [], renamed: false };

  notice('Running some tests on the base, to see which passed there.');
  const base = await run({ from: sides.change.mergeBase, texts: sides.oldTexts, scope: baseScope, setup: baseSetup });
  const isBaseKnown = base.run.step === 'test' && !base.run.timedOut;
  // With no word from the base, a failure is taken for the change's doing.
  const onBase = isBaseKnown ? ran(base.tests) : without(ran(first?.tests ?? []), held, keyOf).map(asPassed);
  const before = [...onBase, ...without(held, isBaseKnown ? base.tests : [], keyOf)];
  const inScope = before.filter(({ file }) => scope === 'all' || file === undefined || scope.has(file));
  const found = first === undefined ? { broken: [], renamed: false } : await confirm(edits, mix, first, inScope);
  return {
    before,
    held: first === undefined ? 0 : inScope.length - found.broken.length,
    ...found,
    baseProblem: isBaseKnown ? undefined : whyNotWhole(base),
  };
}

function asPassed(test: TestCase): TestCase {
  return { ...test, status: 'passed' };
}

function oldTestsMix({ sides }: Edits, scope: Scope, config: OldConfig): Mix {
  const inline = sides.inline.filter(({ path }) => sides.change.headFiles.entries.has(path));
  return {
    from: sides.change.head,
    reverted: [...sides.tests.map(({ path }) => path), ...config.reverted],
    written: {
      ...config.written,
      ...Object.fromEntries(inline.map(({ path, old, now }) => [path, now.source + old.tests])),
    },
    texts: sides.oldTexts,
    scope,
  };
}

function union(scope: Scope, paths: readonly string[]): Scope {
  return scope === 'all' || [...scope, ...paths].includes('') ? 'all' : new Set([...scope, ...paths]);
}

/** Gives the old tests every honest chance: the change's renames, its runner settings, and a second run. */
async function confirm(
  edits: Edits,
  mix: Mix,
  first: Trial,
  before: readonly TestCase[],
): Promise<Pick<Rerun, 'broken' | 'renamed'>> {
  const { sides, run } = edits;
  const broken = brokenIn(first, before, edits);
  if (broken.length === 0) return { broken, renamed: false };
  const unloaded = broken.filter(({ how }) => how === 'unloaded').map(({ test }) => test);
  const failing = broken.filter(({ how }) => how === 'fails');
  const filesOf = (tests: readonly TestCase[], pathOf: (path: string) => string): Scope =>
    union(
      new Set(),
      tests.map(({ file = '' }) => pathOf(file)),
    );

  // A test that the change has edited is expected to fail in its old form. One that it left alone may be flaky.
  const untouched = failing.filter(({ test }) => isUntouched(test, edits)).map(({ test }) => test);
  // One that failed on the base too may only need the files that were left out.
  const scope = untouched.some(({ status }) => status === 'failed') ? 'all' : filesOf(untouched, (path) => path);
  const again = untouched.length > 0 ? await run({ ...mix, scope }) : undefined;
  const stillBroken = new Set(again && brokenIn(again, untouched, edits).map(({ test }) => test));
  const confirmed = failing.filter(({ test }) => !untouched.includes(test) || stillBroken.has(test));
  if (unloaded.length === 0) return { broken: confirmed, renamed: false };

  edits.notice("The base's tests do not load. Running them with the change's renames applied.");
  const second = await run({ ...(await renamedMix(edits)), scope: filesOf(unloaded, sides.newPathOf) });
  const left = brokenIn(second, unloaded, edits);
  return { broken: [...confirmed, ...left], renamed: left.length < unloaded.length };
}

function isUntouched(test: TestCase, { tests }: Edits): boolean {
  const unit = tests.old.unitOf(test);
  return unit === undefined
    ? !tests.old.files.has(test.file ?? '')
    : tests.pairs.get(unit)?.node.text === unit.node.text;
}

function brokenIn(trial: Trial, before: readonly TestCase[], { sides, source }: Edits): Broken[] {
  const { newPathOf } = sides;
  const keyOf = (test: TestCase): string => caseKey(test, newPathOf);
  const failures = new Map(trial.tests.filter(({ status }) => status === 'failed').map((test) => [keyOf(test), test]));
  const reported = new Set(trial.tests.map(({ file = '' }) => newPathOf(file)));
  return without(
    before,
    trial.tests.filter(({ status }) => status !== 'failed'),
    keyOf,
  ).flatMap((test): Broken[] => {
    const failure = failures.get(keyOf(test));
    if (failure !== undefined && !failure.synthetic)
      return [
        {
          test,
          how: lacksSomething(failure.message, source.rarerNames) ? 'unloaded' : 'fails',
          message: failure.message ?? '',
        },
      ];
    // Its file ran, so its title is one that the source or the clock has a hand in, or an earlier failure cut it off.
    if (reported.has(newPathOf(test.file ?? '')) && isWhole(trial)) return [];
    return [{ test, how: 'unloaded', message: whyNotWhole(trial, test.file) }];
  });
}
