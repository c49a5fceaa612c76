import { posix } from 'node:path';
import type { TestFile } from '../../syntax/anatomy/file.js';
import { tokensOf } from '../../syntax/code.js';
import { grammarOf } from '../../syntax/parser.js';
import type { Scope } from '../edits/mix.js';
import type { Edits } from '../edits/read.js';
import { stemOf } from '../narrow.js';

/** Loading it can alter the tests of other files, where they share a process. */
const SPILLS: [file: RegExp, code: RegExp][] = [
  [/\.go$/, /^func (init|TestMain)\(|^var _ += +\w*\(?func/m],
  [/\.py$/, /^([\w.]+(\.\w+|\[.*\]) *=[^=]|setattr\(|.*\)\.start\(\)|pytest_plugins\b)|scope=["'](session|package)/m],
  [/\.[cm]?[jt]sx?$/, /^([\w.]+(\.\w+|\[.*\]) *=[^=]|Object\.(assign|defineProperty)\(|(before|after)(Each)?\()/m],
];

/**
 * The old test files that the change's edits to the test side can bear on. The others are the same on both sides, and
 * have run on the new source already.
 */
export function oldTestScope({ sides, tests }: Edits): Scope {
  const { suite, oldTexts, change, newPathOf } = sides;
  const { collected } = suite;
  const scope = new Set(sides.inline.filter(({ old }) => old.tests !== '').map(({ path }) => path));
  for (const { path, status } of sides.tests) {
    const text = (suite.texts.get(path) ?? '').replace(/^(module\.)?exports\b/gm, '');
    const loadsItself = /(^|\/)(conftest\.py$|__mocks__\/)/.test(path);
    const spills = SPILLS.some(
      ([file, code]) => file.test(path) && code.test(text) && !code.test(oldTexts.get(path) ?? ''),
    );
    if (loadsItself || (spills && !change.renames.has(path))) return 'all';
    if (status === 'added') continue;
    const owner = snapshotOwner(path);
    const file = tests.old.files.get(path);
    if (owner !== path && collected.has(newPathOf(owner))) scope.add(owner);
    else if (collected.has(newPathOf(path)) || file?.units.some(({ isTest }) => isTest)) scope.add(path);
    else if (!path.endsWith('_test.go')) return 'all';
    if (file !== undefined && sharedCode(file) !== sharedCode(tests.now.files.get(newPathOf(path))))
      for (const user of usersOf(path, oldTexts)) scope.add(user);
  }
  return scope;
}

/** What a file holds beside its tests, and other files may use. */
function sharedCode(file: TestFile | undefined): string {
  const isShared = ({ type, text }: { type: string; text: string }): boolean =>
    !type.startsWith('import') && !/^(func (Test|Example|Fuzz|Benchmark)(?!Main\()|(test|it|describe)\b)/.test(text);
  return tokensOf(file?.root.children.filter(isShared) ?? []).join(' ');
}

/** The test file that a snapshot belongs to. Any other path is left as it is. */
export function snapshotOwner(path: string): string {
  return path.replace(/__snapshots__\/|\.snap(shot)?$/g, '');
}

/** The test files that may load this one. */
export function usersOf(path: string, texts: ReadonlyMap<string, string>): string[] {
  const stem = stemOf(path);
  const uses = (other: string, text: string): boolean =>
    path.endsWith('.go') ? posix.dirname(other) === posix.dirname(path) : text.includes(stem);
  return [...texts].flatMap(([other, text]) => (grammarOf(other) !== undefined && uses(other, text) ? [other] : []));
}
