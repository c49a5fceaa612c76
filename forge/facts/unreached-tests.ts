import type { TestCase } from '../model/tests.js';
import { pathClassifier } from '../policy/scopes.js';
import { type DeclaredTests, readDeclarations } from '../syntax/declarations.js';
import { grammarOf } from '../syntax/parser.js';
import { SAMPLE_FOLDER } from '../testrun/stacks/stack.js';
import type { Change } from './change.js';
import { withFiles } from './suite.js';

/** In a language that we do not parse, only its name tells a file of tests from a helper. */
const NAMED_AS_TESTS = /([_.-](test|spec)|[a-z](Tests?|Spec))\.(rb|php|cs|fs|kt|scala|groovy|swift|exs|dart|c|cc|cpp)$/;

/**
 * Those of `paths` that declare tests which a report does not reach: it has no case of the file, or its last is a
 * failure with tests below it. A failure that is excused must not take these along unseen.
 */
export async function unreachedFiles(
  change: Change,
  paths: readonly string[],
  reported: readonly TestCase[],
): Promise<string[]> {
  const classify = pathClassifier(change.policy);
  const mayHoldTests = (path: string): boolean =>
    grammarOf(path) === undefined ? NAMED_AS_TESTS.test(path) : path.endsWith('.rs') || classify(path) === 'test';
  const texts = new Map<string, string>();
  for (const path of paths.filter((each) => mayHoldTests(each) && !SAMPLE_FOLDER.test(each))) {
    const text = await change.headFiles.read(path);
    if (text !== undefined) texts.set(path, text);
  }
  const tests = withFiles(reported, texts);
  const unreached: string[] = [];
  for (const [path, text] of texts) {
    const declared = await readDeclarations(path, text);
    const isHere = (test: TestCase): boolean =>
      test.file === undefined
        ? declared
          ? declared.locate(test) !== undefined
          : text.includes(test.name)
        : test.file === path;
    const own = tests.filter(isHere);
    if (declared === undefined ? own.length === 0 : stopsShort(declared, own)) unreached.push(path);
  }
  return unreached;
}

function stopsShort({ declarations, locate }: DeclaredTests, cases: readonly TestCase[]): boolean {
  const declared = declarations.filter(({ isGroup }) => !isGroup);
  if (cases.length === 0) return declared.length > 0;
  // Some runners report the tests that a failure kept from running as skipped.
  const ran = cases.filter(({ status }) => status !== 'skipped');
  const last = ran.at(-1);
  const end = last?.status === 'failed' ? locate(last)?.endLine : undefined;
  const seen = new Set(ran.map((test) => locate(test)));
  return end !== undefined && declared.some((each) => each.startLine > end && !seen.has(each));
}
