import { indexBy } from '../../syntax/language.js';
import { grammarOf } from '../../syntax/parser.js';
import { SAMPLE_FOLDER } from '../../testrun/stacks/stack.js';
import type { Sides } from '../edits/sides.js';

const DECLARED =
  /^[ \t]*(?:(?:await )?(?:it|test|specify)(?:\.(?!skip|todo|describe|before|after)\w+)*[(`]|(?:async )?def test|func Test(?!Main\()|#\[(?:\w+::)*test\b|@(?:Parameterized)?Test\b)/gm;
const ALWAYS_SKIPPED =
  /^[ \t]*(?:(?:it|test)\.(?:skip|todo)\(|xit\(|@(?:pytest\.mark|unittest)\.skip\b|#\[ignore\b|@(?:Disabled|Ignore)\b)/gm;
const DOCTEST = /^\s*>>> /m;

/**
 * The old files that declare more tests than have passed now. Most have always done so, since the tests are for another
 * platform or another command. Only a run on the base can tell.
 */
export async function findSuspects({
  change,
  suite,
  oldTexts,
  source,
  tests,
  harness,
  newPathOf,
}: Sides): Promise<string[]> {
  const mayMatter = [...source, ...tests, ...harness].filter(({ path }) => !/^\.github\/|\.(md|rst)$/.test(path));
  const texts = new Map(mayMatter.length > 0 ? oldTexts : []);
  const isRust = mayMatter.some(({ path }) => /\.rs$|Cargo\.toml$/.test(path));
  const others = [
    ...source.map(({ path }) => path).filter((path) => grammarOf(path) !== undefined || /\.(md|rst|txt)$/.test(path)),
    ...(isRust ? change.mergeBaseFiles.paths.filter((path) => path.endsWith('.rs')) : []),
  ];
  for (const path of others) texts.set(path, (await change.mergeBaseFiles.read(path)) ?? '');

  const reported = indexBy(suite.tests, ({ file = '' }) => [file]);
  const edited = new Set(source.map(({ path }) => path));
  const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const shortfalls = [...texts].flatMap(([path, text]) => {
    const cases = reported.get(newPathOf(path)) ?? [];
    if (cases.length === 0 && SAMPLE_FOLDER.test(path)) return [];
    const hasDoctests = (edited.has(path) || harness.length > 0) && DOCTEST.test(text);
    const declared = (grammarOf(path) === undefined ? 0 : count(text, DECLARED)) || Number(hasDoctests);
    const skips = cases.filter(({ status }) => status === 'skipped').length - count(text, ALWAYS_SKIPPED);
    // A table's rows and subtests would make up for a missing test.
    const ran = new Set(
      cases.map(({ suite, name }) =>
        [...suite, grammarOf(path) === 'go' || path.endsWith('.py') ? name.replace(/[[/].*/s, '') : name].join(),
      ),
    );
    const shortfall = Math.max(declared - ran.size, skips);
    return shortfall > 0 ? [{ path, shortfall }] : [];
  });
  const unplaced = reported.get('') ?? [];
  const isExplained = shortfalls.reduce((sum, { shortfall }) => sum + shortfall, 0) <= unplaced.length;
  const skipsUnplaced = mayMatter.length > 0 && unplaced.some(({ status }) => status === 'skipped');
  if (skipsUnplaced) return [...oldTexts.keys(), ''];
  return isExplained ? [] : shortfalls.map(({ path }) => path);
}
