import { posix } from 'node:path';
import type { Change } from '../change.js';
import { type Narrowing, narrowTo } from '../narrow.js';
import type { HeadSuite } from '../suite.js';

const STANDS_FOR_FOLDER = /^(index|__init__|mod|lib|main)$/;

/**
 * The tests most likely to notice a change to these files: those that the change touches, and those that name one.
 * It is a guess that only saves time. `undefined` when it would save none.
 */
export function relatedTests(paths: readonly string[], change: Change, suite: HeadSuite): Narrowing | undefined {
  const changed = new Set(change.files.map(({ path }) => path));
  const goPackages = new Set(paths.filter((path) => path.endsWith('.go')).map((path) => posix.dirname(path)));
  const stems = new Set(
    paths
      .filter((path) => !path.endsWith('.go'))
      .map((path) => posix.parse(path))
      .map(({ dir, name }) => (STANDS_FOR_FOLDER.test(name) && dir !== '' ? posix.basename(dir) : name)),
  );
  const namesOne = (text: string): boolean => (text.match(/[\w-]+/g) ?? []).some((word) => stems.has(word));
  const isRelated = (path: string): boolean =>
    changed.has(path) ||
    (path.endsWith('.go')
      ? goPackages.has(posix.dirname(path))
      : namesOne(posix.basename(path).replace(/^test_|_test\b|Tests?\b/, '')) ||
        namesOne(importsOf(path, suite.texts.get(path) ?? '')));
  const wanted = new Set(suite.tests.flatMap(({ file }) => file ?? []));
  for (const path of wanted) if (!isRelated(path)) wanted.delete(path);
  const narrowing = narrowTo(wanted, { ...suite, plan: suite.setup.plan });
  return wanted.size === 0 || narrowing.remove.length === 0 ? undefined : narrowing;
}

/** Java needs no import within a package, so all of its text counts. */
function importsOf(path: string, text: string): string {
  if (path.endsWith('.java')) return text;
  const lines = text.split('\n').filter((line) => /\b(import|from|require)\b/.test(line));
  // The folders on the way to a module would relate every test to an index file in one of them.
  return lines.map((line) => line.replace(/(['"])[^'"]*\/(?!index\b)/g, '$1')).join('\n');
}
