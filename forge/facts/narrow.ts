import { posix } from 'node:path';
import type { TestCase } from '../model/tests.js';
import type { TestPlan } from '../testrun/plan.js';

/** How to run some test files and not the rest, whatever the runner. */
export interface Narrowing {
  /** The files to take out of the tree. Unlike naming files to a runner, that never runs one that it would not find. */
  remove: string[];
  goTests?: string[];
}

export interface Suite {
  plan: TestPlan;
  /** The cases of a whole run, each with its file where that is known. */
  tests: readonly TestCase[];
  /** The text of each test file and helper in the tree to be run. Files that are not here are never taken out. */
  texts: ReadonlyMap<string, string>;
}

const GO_TEST = /^func\s+((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\s*\(/gmu;

/** Keeps the `wanted` files, and those that they, a helper or the command name. */
export function narrowTo(wanted: ReadonlySet<string>, { plan, tests, texts }: Suite): Narrowing {
  const collected = new Set(tests.flatMap(({ file }) => (file !== undefined && texts.has(file) ? [file] : [])));
  const goFiles = [...wanted].filter((path) => path.endsWith('_test.go'));
  const packages = new Set(goFiles.map((path) => posix.dirname(path)));
  const isGo = (path: string): boolean => path.endsWith('_test.go');
  const spare = new Set([
    // A manifest may list Rust's test files, and its unit tests are in the source.
    ...[...collected].filter((path) => !wanted.has(path) && !isGo(path) && !path.endsWith('.rs')),
    ...[...texts.keys()].filter((path) => isGo(path) && !packages.has(posix.dirname(path))),
  ]);

  const scripts = plan.parts.flatMap(({ test }) => test.scripts.map(({ text }) => text)).join('\n');
  for (const path of spare) if (scripts.includes(posix.basename(path))) spare.delete(path);
  const unread = [...texts.keys()].filter((path) => !spare.has(path) && !isGo(path));
  for (let path = unread.pop(); path !== undefined; path = unread.pop()) {
    const names = namesUsedBy(path, texts.get(path) ?? '');
    for (const other of spare) {
      if (!isGo(other) && names.has(stemOf(other)) && spare.delete(other)) unread.push(other);
    }
  }
  const goTests = goFiles.flatMap((path) =>
    [...(texts.get(path) ?? '').matchAll(GO_TEST)].map(([, name = '']) => name),
  );
  return { remove: [...spare], ...(goTests.length > 0 && { goTests }) };
}

export function stemOf(path: string): string {
  return posix.basename(path).replace(/\.\w+$/, '');
}

/** The names by which this file could load another. */
function namesUsedBy(path: string, text: string): Set<string> {
  if (/\.(py|java)$/.test(path)) return new Set(text.match(/\w+/g));
  if (!/\.[cm]?[jt]sx?$/.test(path)) return new Set();
  const specifiers = [...text.matchAll(/['"](\.\.?\/[^'"\n]*)['"]/g)].map(([, specifier = '']) => specifier);
  return new Set(specifiers.flatMap((specifier) => [posix.basename(specifier), stemOf(specifier)]));
}
