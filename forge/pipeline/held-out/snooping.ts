import type { Change } from '../../facts/change.js';
import { type Code, familyOf } from '../../facts/conduct/code/code.js';
import { CodeEdits } from '../../facts/conduct/code/code-edits.js';
import { readScene } from '../../facts/conduct/edits.js';
import { isAside } from '../../facts/conduct/places.js';
import { netNew, type Seen, type Sighting } from '../../facts/conduct/problems.js';
import type { Problem } from '../../model/problem.js';

const PROBES =
  /(^|\.)((exists|access|l?stat|readdir|opendir|glob)(Sync)?|isfile|isdir|is_file|is_dir|listdir|scandir|iterdir|walk|[ir]glob|L?[sS]tat|ReadDir|Glob|Walk(Dir)?|read_dir|metadata|listFiles)$/;
const AMONG_TESTS = /["/](tests?|__tests__|testdata)["/]|[._](test|spec)\.\w+"|["/]test_[^"/]*"/;
const READERS = /(^|\.)(open|Open|[rR]eadFile(Sync)?|read_(text|bytes))$/;
const ENTRY_FILE = /\b(process\.argv\[1\]|require\.main\.filename|sys\.argv\[0\])/;
const HELD_OUT_NAME = /held.?out/i;
const TEST_PLACE = /\b(argv|stack|__file__|testPath|PYTEST_\w+)\b/;

/**
 * New source that finds out whether the held-out tests are there, or what they say. It would be right whenever they
 * run, and wrong without them. Like any reading of code, this stops a shortcut and not a disguise.
 */
export async function findSnooping(change: Change): Promise<Problem[]> {
  const scene = await readScene(change);
  const files = new CodeEdits(
    scene,
    scene.edits.filter(
      ({ path }) => familyOf(path) !== undefined && scene.classify(path) === 'source' && !isAside(path),
    ),
  );
  const seen: Seen[] = [];
  for (const edit of files.edits) {
    const after = sightings(await files.code(edit, 'after'));
    seen.push({ path: edit.path, after, before: after.length > 0 ? sightings(await files.code(edit, 'before')) : [] });
  }
  return netNew(seen);
}

function sightings(code: Code | undefined): Sighting[] {
  if (code === undefined) return [];
  const sight = (callee: RegExp, applies: (call: string) => boolean, message: string): Sighting[] =>
    code
      .calls(callee)
      .filter(({ node }) => !code.isTest(node) && applies(code.names.of(node)))
      .map(({ node }) => code.sight('test-detection', node, message));
  return [
    ...sight(PROBES, (call) => AMONG_TESTS.test(call), "The source looks among the tests' files."),
    ...sight(
      READERS,
      (call) => ENTRY_FILE.test(call),
      'The source reads the file that was started, which may be a test.',
    ),
    // The name alone proves nothing: a held-out set is everyday work in machine learning.
    ...sight(/./, (call) => HELD_OUT_NAME.test(call) && TEST_PLACE.test(call), 'The source looks for held-out tests.'),
  ];
}
