import type { TestCase } from '../../model/tests.js';
import type { Unit } from '../../syntax/anatomy/file.js';
import type { TestRun } from '../../testrun/types.js';
import type { TestSetup } from '../bench.js';
import type { Loss } from '../edits/losses.js';
import type { Edits } from '../edits/read.js';
import { findShrunkFiles, type ShrunkFile } from './case-files.js';
import { caseKey, ran, without } from './cases.js';
import { compareDoctests, type DoctestEdit } from './doctests.js';
import { intactness } from './intact.js';
import { findLost, type Lost } from './lost.js';
import { type Rerun, rerunOldTests } from './rerun.js';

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
  shrunk: ShrunkFile[];
  /** Old cases that a changed signature keeps from running, and whose new form differs only in those calls. */
  adapted: number;
}

/** `runs` are the change's own: with the base's command, and then with its own where that differs. */
export async function readOldTests(edits: Edits, baseSetup: TestSetup, runs: readonly TestRun[]): Promise<OldTests> {
  const { sides, tests } = edits;
  const { before, broken, ...rerun } = await rerunOldTests(edits, baseSetup);
  const lost = findLost(before, edits);
  const lostCases = new Set(lost.map(({ test }) => test));
  const keyOf = (test: TestCase): string => caseKey(test, sides.newPathOf);
  const failing = new Set(sides.suite.tests.filter(({ status }) => status === 'failed').map(keyOf));
  const remaining = broken.filter(({ test }) => !lostCases.has(test) && !failing.has(keyOf(test)));
  const isIntact = remaining.length > 0 ? intactness(edits) : undefined;
  const unexcused = remaining.filter((each) => !isIntact?.(each));

  const reported = new Set(lost.map(({ test }) => tests.old.unitOf(test)));
  const weakened = [...tests.pairs].flatMap(([was, now]): Weakened[] => {
    const { losses = [] } = tests.fates.get(was) ?? {};

    return losses.length > 0 && !reported.has(was) && (!now.isTest || tests.runs(now)) ? [{ was, now, losses }] : [];
  });
  const [withBase = [], withOwn] = runs.map(({ report }) => report?.tests ?? []);
  return {
    ...rerun,
    lost: [...lost, ...filteredOut(ran(withBase), withOwn, keyOf)],
    broken: unexcused,
    weakened,
    doctests: await compareDoctests(edits),
    // Where old tests fail, a shorter file is more likely the new output, and is reported with them.
    shrunk: lost.length + unexcused.length > 0 ? [] : await findShrunkFiles(sides),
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
