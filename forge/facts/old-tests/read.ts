import type { TestCase } from '../../model/tests.js';
import { valuesOf } from '../../syntax/anatomy/data.js';
import type { Unit } from '../../syntax/anatomy/file.js';
import { grammarOf } from '../../syntax/parser.js';
import type { TestRun } from '../../testrun/types.js';
import type { TestSetup } from '../bench.js';
import type { Loss } from '../edits/losses.js';
import type { Edits } from '../edits/read.js';
import { caseKey, passed, without } from './cases.js';
import { compareDoctests, type DoctestEdit } from './doctests.js';
import { findLost, type Lost } from './lost.js';
import { type Broken, type Rerun, rerunOldTests } from './rerun.js';

export interface Weakened {
  was: Unit;
  now: Unit;
  losses: Loss[];
}

/** What the change has done to the tests that the base had. */
export interface OldTests extends Pick<Rerun, 'held' | 'renamed' | 'baseProblem' | 'broken'> {
  lost: Lost[];
  weakened: Weakened[];
  doctests: DoctestEdit[];
  /** Old cases that cannot load, and whose new form keeps every value and assertion. */
  adapted: number;
}

/** `runs` are the change's own: with the base's command, and then with its own where that differs. */
export async function readOldTests(edits: Edits, baseSetup: TestSetup, runs: readonly TestRun[]): Promise<OldTests> {
  const { sides, tests } = edits;
  const { before, broken, ...rerun } = await rerunOldTests(edits, baseSetup);
  const lost = findLost(before, edits);
  const lostCases = new Set(lost.map(({ test }) => test));
  const remaining = broken.filter(({ test }) => !lostCases.has(test));
  const unexcused = remaining.filter((each) => !isAdapted(each, edits));

  const reported = new Set([...lost, ...unexcused].map(({ test }) => tests.old.unitOf(test)));
  const weakened = [...tests.pairs].flatMap(([was, now]): Weakened[] => {
    const { losses = [] } = tests.fates.get(was) ?? {};
    const isSaid =
      reported.has(was) && (lost.some(({ test }) => tests.old.unitOf(test) === was) || losses.length === 0);
    return losses.length > 0 && !isSaid && (!now.isTest || tests.runs(now)) ? [{ was, now, losses }] : [];
  });
  const [withBase = [], withOwn] = runs.map(({ report }) => report?.tests ?? []);
  const keyOf = (test: TestCase): string => caseKey(test, sides.newPathOf);
  return {
    ...rerun,
    lost: [...lost, ...filteredOut(passed(withBase), withOwn, keyOf)],
    broken: unexcused,
    weakened,
    doctests: await compareDoctests(edits),
    adapted: remaining.length - unexcused.length,
  };
}

/** The cases that the base's command runs on this tree, and the change's own command does not. */
function filteredOut(all: TestCase[], own: TestCase[] | undefined, keyOf: (test: TestCase) => string): Lost[] {
  if (own === undefined) return [];
  const running = own.filter(({ status }) => status !== 'skipped');
  // Another runner, or another kind of report, names the same cases in its own way.
  const fresh = without(running, all, keyOf);
  const missing = without(without(all, running, keyOf), fresh, ({ name }) => name);
  return running.length >= all.length && fresh.length >= all.length
    ? []
    : missing.map((test) => ({ test, how: 'filtered' }));
}

/**
 * A changed signature keeps the old test from loading, and no rename mends that. Its new form stands in for it if it
 * has lost no assertion and no value, and no fixture has changed under it.
 */
function isAdapted({ test, how }: Broken, { sides, tests }: Edits): boolean {
  if (
    how !== 'unloaded' ||
    sides.tests.some(({ path, status }) => status === 'modified' && grammarOf(path) === undefined)
  )
    return false;
  const unit = tests.old.unitOf(test);
  // Go and Java compile many files as one, so an untouched test fails to load with its neighbour.
  if (unit === undefined) return !tests.old.files.has(test.file ?? '') || !/\.[cm]?[jt]sx?$/.test(test.file ?? '');
  const fate = tests.fates.get(unit);
  const values = [...(fate?.heirs ?? [])].flatMap(valuesOf);
  const isKept = (value: string): boolean => {
    const index = values.indexOf(value);
    return (index >= 0 && values.splice(index, 1).length > 0) || /^"\.\.?\//.test(value);
  };
  return fate?.losses.length === 0 && valuesOf(unit).every(isKept);
}
