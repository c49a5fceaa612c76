import { fullTitle, type TestCase, testKey } from '../model/tests.js';
import { indexBy } from '../syntax/language.js';

/** Finds tests by whole titles only: a prefix or a fragment would let one test stand in for another. */
export function titleFinder(tests: readonly TestCase[]): (title: string) => TestCase[] {
  let index: Map<string, TestCase[]> | undefined;
  return (title) => {
    index ??= indexBy(tests, titlesOf);
    return index.get(title) ?? [];
  };
}

function titlesOf(test: TestCase): string[] {
  // A parametrised function's name stands for all of its cases: `test_a[1]`, `a(int)[1]`.
  const declared = /^(\w+)(?:\([\w, .[\]]*\))?(?:\[.*\])?$/s.exec(test.name)?.[1] ?? test.name;
  const group = test.suite.at(-1)?.split('.').at(-1);
  return [test.name, declared].flatMap((name) => [
    name,
    fullTitle({ ...test, name }),
    testKey({ ...test, name }),
    [...test.suite, name].join(' '),
    ...(test.file === undefined ? [] : [`${test.file}::${name}`]),
    ...(test.file === undefined || group === undefined ? [] : [`${test.file}::${group}::${name}`]),
  ]);
}
