import type { TestCase } from '../../model/tests.js';
import type { Unit } from '../../syntax/anatomy/file.js';
import { leavesOf } from '../../syntax/code.js';
import { grammarOf } from '../../syntax/parser.js';
import { SAMPLE_FOLDER } from '../../testrun/stacks/stack.js';
import { type Fate, followAssertions } from './losses.js';
import { pairUnits } from './pairing.js';
import { findRenamedNames } from './renamed-names.js';
import type { Sides } from './sides.js';
import type { SourceEdits } from './source-edits.js';
import { TestSide } from './test-side.js';

/** The changed test files before and after, and what became of each old test. Nothing is run for it. */
export interface TestEdits {
  old: TestSide;
  now: TestSide;
  pairs: ReadonlyMap<Unit, Unit>;
  fates: ReadonlyMap<Unit, Fate>;
  /** The cases that each of the change's tests reported. */
  cases: ReadonlyMap<Unit, TestCase[]>;
  renamedNames: ReadonlyMap<string, string>;
  runs(unit: Unit): boolean;
}

export async function readTestEdits(sides: Sides, source: SourceEdits): Promise<TestEdits> {
  const { change, suite, oldTexts, newPathOf } = sides;
  const { collected } = suite;
  const paths = [...sides.tests, ...sides.inline]
    .map(({ path }) => path)
    .filter((path) => grammarOf(path) !== undefined && (collected.has(newPathOf(path)) || !SAMPLE_FOLDER.test(path)));
  const read = async (files: Sides['change']['headFiles'], others: ReadonlyMap<string, string>): Promise<TestSide> => {
    const present = paths.filter((path) => files.entries.has(path));
    const texts = await Promise.all(present.map(async (path) => [path, (await files.read(path)) ?? ''] as const));
    return TestSide.read(new Map(texts), present.length === 0 ? new Map() : others);
  };
  const [old, now] = [await read(change.mergeBaseFiles, oldTexts), await read(change.headFiles, suite.texts)];
  const leaves = ({ files }: TestSide): ReturnType<typeof leavesOf> =>
    leavesOf([...files.values()].map(({ root }) => root));
  const renamedNames = findRenamedNames(source, { old: leaves(old), now: leaves(now) });
  const rename = (name: string): string => renamedNames.get(name) ?? name;

  const cases = now.casesByUnit(suite.tests);
  // An inherited test is reported under the file of the class that inherits it.
  const unplaced = suite.tests.filter((test) => test.status === 'passed' && now.unitOf(test) === undefined);
  const inherited = new Set(unplaced.map(({ name }) => name.replace(/[[(].*/s, '')));
  const runs = (unit: Unit): boolean =>
    cases.get(unit)?.some(({ status }) => status !== 'skipped') ??
    (/\.(py|java)$/.test(unit.file.path) && unit.titles.length > 1 && inherited.has(unit.titles.at(-1) ?? ''));
  // In a Rust source file, a function outside the tests is no helper of theirs.
  const inline = new Set(sides.inline.map(({ path }) => path));
  const own = ({ units }: TestSide): Unit[] => units.filter(({ isTest, file }) => isTest || !inline.has(file.path));
  const pairs = pairUnits(own(old), own(now), { path: newPathOf, name: rename });
  return { old, now, pairs, fates: followAssertions({ old, now, pairs, runs, rename }), cases, renamedNames, runs };
}
