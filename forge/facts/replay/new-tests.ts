import type { TestCase } from '../../model/tests.js';
import { isLive } from '../../syntax/anatomy/assertions.js';
import { valuesOf } from '../../syntax/anatomy/data.js';
import { type Emptiness, emptinessOf } from '../../syntax/anatomy/emptiness.js';
import type { Unit } from '../../syntax/anatomy/file.js';
import type { Edits } from '../edits/read.js';

/** A test that the change adds, or gives more to check. */
export interface NewTest {
  unit: Unit;
  cases: TestCase[];
  isAdded: boolean;
  emptiness?: Emptiness;
}

export function findNewTests({ sides, tests }: Edits): NewTest[] {
  const ancestors = new Map([...tests.pairs].map(([unit, heir]) => [heir, unit]));
  const heirs = new Set([...tests.fates.values()].flatMap((fate) => [...fate.heirs]));
  const sources = sides.change.headFiles.paths.filter((path) => sides.suite.classify(path) === 'source');
  const oldValues = new Set(tests.old.units.flatMap(valuesOf));
  return [...tests.cases].flatMap(([unit, cases]): NewTest[] => {
    if (!tests.runs(unit)) return [];
    const assertions = tests.now.assertions(unit);
    const ancestor = ancestors.get(unit);
    if (!heirs.has(unit)) return [{ unit, cases, isAdded: true, emptiness: emptinessOf(unit, assertions, sources) }];
    const had =
      ancestor === undefined ? Number.POSITIVE_INFINITY : tests.old.assertions(ancestor).filter(isLive).length;
    const values = valuesOf(unit);
    const hasMoreValues = values.length > (ancestor ? valuesOf(ancestor).length : 0);
    const hasGrown = assertions.filter(isLive).length > had || hasMoreValues;
    // Assertions that were only moved or merged bring no value that the old tests lacked.
    return hasGrown && values.some((value) => !oldValues.has(value)) ? [{ unit, cases, isAdded: false }] : [];
  });
}
