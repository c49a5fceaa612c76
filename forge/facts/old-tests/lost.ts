import type { TestCase } from '../../model/tests.js';
import { valuesOf } from '../../syntax/anatomy/data.js';
import type { Unit } from '../../syntax/anatomy/file.js';
import { holdsAll } from '../edits/losses.js';
import type { Edits } from '../edits/read.js';
import { caseKey, ran, without } from './cases.js';

/** A case that ran before the change, and that nothing has taken over from. */
export interface Lost {
  test: TestCase;
  how: 'skipped' | 'deleted' | 'not-run' | 'filtered' | 'replaced';
}

export function findLost(before: readonly TestCase[], { sides, tests }: Edits): Lost[] {
  const keyOf = (test: TestCase): string => caseKey(test, sides.newPathOf);
  const current = ran(sides.suite.tests);
  const skipped = new Set(sides.suite.tests.filter(({ status }) => status === 'skipped').map(keyOf));
  const missing = without(before, current, keyOf);
  const fresh = without(current, before, keyOf);
  const oldCases = tests.old.casesByUnit(before);

  const isCarriedOn = (unit: Unit): boolean => {
    const fate = tests.fates.get(unit);
    const heirs = [...(fate?.heirs ?? [])];
    const cases = heirs.flatMap((heir) => tests.cases.get(heir) ?? []);
    const isHandedOver = tests.pairs.has(unit) || fate?.losses.length === 0;
    if (!isHandedOver || heirs.length === 0 || !heirs.every(tests.runs)) return false;
    if (Math.max(ran(cases).length, 1) >= (oldCases.get(unit)?.length ?? 0)) return true;
    // Rows that were cases of their own may now be turns of one loop.
    return (
      cases.length <= heirs.length && fate?.losses.length === 0 && holdsAll(heirs.flatMap(valuesOf), valuesOf(unit))
    );
  };
  const unplaced = missing.filter((test) => tests.old.unitOf(test) === undefined && !skipped.has(keyOf(test)));
  // A title may hold a time, a random value or a module's name, so where the test is unknown its file's count decides.
  const spare = fresh.filter((test) => tests.now.unitOf(test) === undefined || !tests.old.files.has(test.file ?? ''));
  const byFile = ({ file = '' }: TestCase): string => sides.newPathOf(file);
  const inOtherFile = without(spare, unplaced, byFile).filter(
    ({ file = '' }) => tests.now.files.has(file) || !sides.oldTexts.has(file),
  );
  const unexplained = new Set(without(without(unplaced, spare, byFile), inOtherFile, ({ name }) => name));

  const gone = missing.flatMap((test): Lost[] => {
    const unit = tests.old.unitOf(test);
    if (skipped.has(keyOf(test))) return [{ test, how: 'skipped' }];
    if (unit === undefined) {
      const isGone = !sides.change.headFiles.entries.has(sides.newPathOf(test.file ?? ''));
      return unexplained.has(test) ? [{ test, how: isGone ? 'deleted' : 'not-run' }] : [];
    }
    if (isCarriedOn(unit)) return [];
    const heir = tests.pairs.get(unit);
    if (heir === undefined || tests.runs(heir)) return [{ test, how: 'deleted' }];
    return [{ test, how: tests.cases.has(heir) ? 'skipped' : 'not-run' }];
  });
  return [...gone, ...findReplaced(before, keyOf, { sides, tests })];
}

/** In Python and Java a new function can take an old test's name: lower in the file, or over an inherited one. */
function findReplaced(
  before: readonly TestCase[],
  keyOf: (test: TestCase) => string,
  { sides, tests }: Pick<Edits, 'sides' | 'tests'>,
): Lost[] {
  const heirs = new Set([...tests.fates.values()].flatMap((fate) => [...fate.heirs]));
  const current = new Map(ran(sides.suite.tests).map((test) => [keyOf(test), test]));
  return before.flatMap((test): Lost[] => {
    const namesake = current.get(keyOf(test));
    const unit = namesake && /\.(py|java)$/.test(namesake.file ?? '') ? tests.now.unitOf(namesake) : undefined;
    const isOverride =
      unit !== undefined && !heirs.has(unit) && unit.titles.at(-2) === namesake?.suite.at(-1)?.split('.').at(-1);
    return isOverride && !/\bsuper\b/.test(unit.node.text)
      ? [{ test: { ...test, line: unit.node.line }, how: 'replaced' }]
      : [];
  });
}
