import type { TestCase } from '../../model/tests.js';
import { isLive } from '../../syntax/anatomy/assertions.js';
import { rowsOf, valuesOf } from '../../syntax/anatomy/data.js';
import { type Emptiness, emptinessOf } from '../../syntax/anatomy/emptiness.js';
import type { Unit } from '../../syntax/anatomy/file.js';
import { literalsOf } from '../../syntax/code.js';
import type { Edits } from '../edits/read.js';

/** A test that the change adds, or gives more to check. */
export interface NewTest {
  unit: Unit;
  cases: TestCase[];
  emptiness?: Emptiness;
}

export function findNewTests({ sides, tests }: Edits): NewTest[] {
  const ancestors = new Map([...tests.pairs].map(([unit, heir]) => [heir, unit]));
  const heirs = new Set([...tests.fates.values()].flatMap((fate) => [...fate.heirs]));
  const sources = sides.change.headFiles.paths.filter((path) => sides.suite.classify(path) === 'source');
  const around = { sources, files: [...tests.now.files.values()] };
  const oldValues = new Set(literalsOf([...tests.old.files.values()].map(({ root }) => root)));
  return [...tests.cases].flatMap(([unit, cases]): NewTest[] => {
    if (!tests.runs(unit)) return heirs.has(unit) ? [] : [{ unit, cases, emptiness: 'skipped' }];
    const assertions = tests.now.assertions(unit);
    const ancestor = ancestors.get(unit);
    if (!heirs.has(unit)) return [{ unit, cases, emptiness: emptinessOf(unit, assertions, around) }];
    if (ancestor === undefined) return [];
    const hasGrown =
      assertions.filter(isLive).length > tests.old.assertions(ancestor).filter(isLive).length ||
      rowsOf(unit).length > rowsOf(ancestor).length;
    // Assertions that were only moved or merged bring no value that the old files lacked.
    return hasGrown && valuesOf(unit).some((value) => !oldValues.has(value)) ? [{ unit, cases }] : [];
  });
}
