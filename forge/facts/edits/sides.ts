import { posix } from 'node:path';
import type { FileChange } from '../../git/history.js';
import type { Classify } from '../../policy/scopes.js';
import { splitInlineTests } from '../../syntax/inline-tests.js';
import { grammarOf } from '../../syntax/parser.js';
import { type Change, pathFollower } from '../change.js';
import type { HeadSuite } from '../suite.js';

/** A Rust file that holds unit tests, in its parts before and after the change. */
export interface InlineTests {
  path: string;
  old: { source: string; tests: string };
  now: { source: string; tests: string };
}

/** A change, parted into what it does to the tests and what it does to the code under test. */
export interface Sides {
  change: Change;
  suite: HeadSuite;
  /** Tests, helpers and fixtures. A file that was moved in or out of them counts under both its paths. */
  tests: FileChange[];
  source: FileChange[];
  harness: FileChange[];
  /** Only the files whose unit tests the change alters. */
  inline: InlineTests[];
  /** As `suite.texts`, before the change. */
  oldTexts: Map<string, string>;
  newPathOf(oldPath: string): string;
}

export async function readSides(change: Change, suite: HeadSuite): Promise<Sides> {
  const newPathOf = pathFollower(change);
  const { collected } = suite;
  const kindOf: Classify = (path) => {
    if (posix.basename(path) === 'conftest.py') return 'test';
    return collected.has(newPathOf(path)) ? suite.classify(newPathOf(path)) : suite.classify(path);
  };
  const ofKind = (kind: string): FileChange[] => change.files.filter(({ path }) => kindOf(path) === kind);
  const [tests, source] = [ofKind('test'), ofKind('source')];

  const oldTexts = new Map(suite.texts);
  for (const { path } of tests) {
    const isText = grammarOf(path) !== undefined || suite.texts.has(newPathOf(path));
    const text = isText ? await change.mergeBaseFiles.read(path) : undefined;
    if (text === undefined) oldTexts.delete(path);
    else oldTexts.set(path, text);
  }
  const inline: InlineTests[] = [];
  for (const { path } of source.filter((file) => file.path.endsWith('.rs'))) {
    const old = await splitInlineTests(path, (await change.mergeBaseFiles.read(path)) ?? '');
    const now = await splitInlineTests(path, (await change.headFiles.read(path)) ?? '');
    if (old.tests !== now.tests) inline.push({ path, old, now });
  }
  return { change, suite, tests, source, harness: ofKind('harness'), inline, oldTexts, newPathOf };
}
