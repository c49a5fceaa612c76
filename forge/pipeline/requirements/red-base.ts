import { brokeBefore } from '../../facts/already-failing.js';
import { brokenSuites } from '../../facts/colour.js';
import type { FileChange } from '../../git/history.js';
import type { SuiteError, TestCase } from '../../model/tests.js';
import type { TestRun } from '../../testrun/types.js';
import type { StageContext } from '../context.js';

/** Test files that fail to load just as they did on the base, and that the run has left alone. Verify excuses them too. */
export function brokenOnBase(
  { baseline, classify }: Pick<StageContext, 'baseline' | 'classify'>,
  run: TestRun,
  changed: readonly FileChange[],
): Set<SuiteError | TestCase> {
  const untouched = brokenSuites(run).filter(
    ({ file }) => file !== undefined && classify(file) === 'test' && !changed.some(({ path }) => path === file),
  );
  return new Set(brokeBefore(untouched, baseline));
}
