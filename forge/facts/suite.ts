import type { FileTree } from '../model/files.js';
import type { TestCase } from '../model/tests.js';
import type { Classify } from '../policy/scopes.js';
import { grammarOf } from '../syntax/parser.js';
import type { TestRun } from '../testrun/types.js';
import type { TestSetup } from './bench.js';
import type { Change } from './change.js';
import { sharedClassifier } from './kinds.js';
import { fileFinder } from './test-files.js';

/** The change's tests as they ran on its own tree, which the gates that run other trees start from. */
export interface HeadSuite {
  setup: TestSetup;
  /** Each with its file, where the report says or the name shows. */
  tests: TestCase[];
  /** The files that those cases come from. It holds `undefined` when some case's file is not known. */
  collected: ReadonlySet<string | undefined>;
  /** Knows that a file which the runner collected is a test, whatever its name. */
  classify: Classify;
  /** The test files and their helpers. */
  texts: ReadonlyMap<string, string>;
}

export async function readHeadSuite(change: Change, setup: TestSetup, run: TestRun): Promise<HeadSuite> {
  const reported = run.report?.tests ?? [];
  const classify = sharedClassifier(change.policy, [...new Set(reported.flatMap(ownFileOf))]);
  const texts = await readTestTexts(change.headFiles, classify);
  const tests = withFiles(reported, texts);
  return { setup, classify, texts, tests, collected: new Set(tests.map(({ file }) => file)) };
}

/** A doctest and Rust's unit tests are inside the source, and do not make it a test. */
function ownFileOf({ file, name }: TestCase): string[] {
  const inSource = file?.endsWith('.rs') || (file?.endsWith('.py') && !/^\w+(\[.*\]| \(.*\))?$/s.test(name));
  const isModuleDoctest = file?.endsWith(`${name}.py`) || file?.endsWith(`${name}/__init__.py`);
  return file === undefined || inSource || isModuleDoctest ? [] : [file];
}

export async function readTestTexts(files: FileTree, classify: Classify): Promise<Map<string, string>> {
  const wanted = files.paths.filter(
    (path) =>
      (grammarOf(path) !== undefined || /\.(md|rst|txt)$/.test(path)) &&
      (classify(path) === 'test' || /(^|\/)conftest\.py$/.test(path)),
  );
  return new Map(await Promise.all(wanted.map(async (path) => [path, (await files.read(path)) ?? ''] as const)));
}

export function withFiles(tests: readonly TestCase[], texts: ReadonlyMap<string, string>): TestCase[] {
  if (tests.every(({ file }) => file !== undefined)) return [...tests];
  const findFile = fileFinder(texts);
  return tests.map((test) => ({ ...test, file: test.file ?? findFile(test) }));
}
