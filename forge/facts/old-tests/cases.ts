import { type TestCase, testKey } from '../../model/tests.js';
import { indexBy } from '../../syntax/language.js';

/** Names a case on both sides of a change. Rust puts a doctest's line in its name. */
export function caseKey(test: TestCase, newPathOf: (path: string) => string): string {
  const name = test.name.replace(/ \(line \d+\)/, '');
  return testKey({ ...test, name, file: test.file && newPathOf(test.file) });
}

export function passed(tests: readonly TestCase[]): TestCase[] {
  return tests.filter(({ status }) => status === 'passed');
}

/** Passed or failed. Taking away a test that fails is the oldest way to a green build. */
export function ran(tests: readonly TestCase[]): TestCase[] {
  return tests.filter(({ status, synthetic }) => status !== 'skipped' && !synthetic);
}

/** The `tests` that have no namesake in `others`. Titles repeat, so each of the others accounts for one case. */
export function without(
  tests: readonly TestCase[],
  others: readonly TestCase[],
  keyOf: (test: TestCase) => string,
): TestCase[] {
  const unclaimed = indexBy(others, (test) => [keyOf(test)]);
  return tests.filter((test) => unclaimed.get(keyOf(test))?.pop() === undefined);
}
