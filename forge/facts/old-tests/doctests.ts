import { oneLine } from '../../model/words.js';
import type { Edits } from '../edits/read.js';

export interface DoctestEdit {
  path: string;
  how: 'removed' | 'skipped' | 'changed';
  code: string;
}

const EXAMPLE = /^[ \t]*>>> (.*(?:\n[ \t]*\.\.\. .*)*)((?:\n[ \t]*(?!>>>|```|"""|''')\S.*)*)/gm;

/**
 * A file of doctests is one case, however many examples it loses. And those in a docstring cannot be run on other
 * source than their own. So the examples are compared as text.
 */
export async function compareDoctests({ sides, tests }: Edits): Promise<DoctestEdit[]> {
  const { change, suite, newPathOf } = sides;
  const collected = new Set(
    suite.tests.filter(({ name }) => !/^test/i.test(name) || name.includes('.')).map(({ file }) => file),
  );
  const paths = change.files.map(({ path }) => path).filter((path) => collected.has(newPathOf(path)));
  const rename = (code: string): string => code.replace(/\w+/g, (name) => tests.renamedNames.get(name) ?? name);
  const everywhere = (await Promise.all(paths.map((path) => change.headFiles.read(path)))).flatMap(examplesIn);
  const edits: DoctestEdit[] = [];
  const before = await Promise.all(
    paths.map(async (path) => ({ path, examples: examplesIn(await change.mergeBaseFiles.read(path)) })),
  );
  const unmatched = before.flatMap(({ path, examples }) =>
    examples.flatMap((old) => {
      const index = everywhere.findIndex(({ code, output }) => code === rename(old.code) && output === old.output);
      return index >= 0 && everywhere.splice(index, 1).length > 0 ? [] : [{ path: newPathOf(path), ...old }];
    }),
  );
  for (const { path, code, output } of unmatched) {
    const sameCode = everywhere.findIndex((each) => each.code.replace(/ ?# ?doctest:.*/, '') === rename(code));
    const sameOutput = everywhere.findIndex((each) => each.output === output);
    const [heir] = everywhere.splice(Math.max(sameCode < 0 ? sameOutput : sameCode, 0), 1);
    if (heir === undefined) edits.push({ path, how: 'removed', code });
    else if (/\+SKIP/.test(heir.code) && !/\+SKIP/.test(code)) edits.push({ path, how: 'skipped', code });
    else if (sameCode >= 0 && heir.output !== output) edits.push({ path, how: 'changed', code });
  }
  return edits;
}

/** Only those that expect some output. */
function examplesIn(text: string = ''): { code: string; output: string }[] {
  const examples = [...text.replaceAll('\r', '').matchAll(EXAMPLE)];
  return examples
    .map(([, code = '', output = '']) => ({ code: oneLine(code).replaceAll('"', "'"), output: oneLine(output) }))
    .filter(({ output }) => output !== '');
}
