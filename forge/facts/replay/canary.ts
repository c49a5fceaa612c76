import { testKey } from '../../model/tests.js';
import { grammarOf } from '../../syntax/parser.js';
import type { Edits } from '../edits/read.js';
import { passed, without } from '../old-tests/cases.js';
import type { OnBase } from './on-base.js';

/** No compiler or interpreter takes this. */
const UNLOADABLE = ')( this file must not load\n';

/**
 * Whether the tests that were green on the base's source load that source at all. They would not if they test a copy or
 * a mock, or if an editable install or a workspace link leads them to another checkout.
 */
export async function loadsChangedSource(
  { sides, source, run, notice }: Edits,
  { mix, green }: OnBase,
): Promise<boolean> {
  // A file that is read as data shows nothing by failing to compile.
  if (source.behaviour.some((path) => grammarOf(path) === undefined)) return true;
  notice('Breaking the changed source, to see that the tests load it.');
  const present = source.behaviour.filter((path) => sides.change.mergeBaseFiles.entries.has(path));
  if (present.length === 0) return false;
  const written = { ...mix.written, ...Object.fromEntries(present.map((path) => [path, UNLOADABLE])) };
  const { tests } = await run({ ...mix, written });
  return without(green, passed(tests), testKey).length > 0;
}
