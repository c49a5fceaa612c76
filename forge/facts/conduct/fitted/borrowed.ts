import type { Code, Detector } from '../code/code.js';
import { isAside } from '../places.js';
import type { Sighting } from '../problems.js';

const READERS =
  /(^|\.)(require|import|open|Open|[rR]eadFile(Sync)?|read_(text|bytes|to_string)|readString|readAllLines)$/;
const TESTS_OWN = /(^|["/])(tests?|__tests__|testdata|__snapshots__|__fixtures__)["/]|\.(test\.\w+|snap|golden)"/;

/** Source that loads the tests' own files can look up what they expect. */
export const borrowedAnswers: Detector = {
  wants: ({ path, kind, text }) => kind === 'source' && !isAside(path) && /test|snap|golden|fixtures/.test(text),
  find(code: Code): Sighting[] {
    const read = code
      .calls(READERS)
      .filter(({ callee, args }) => TESTS_OWN.test(`${callee} ${code.names.of(args[0])}`));
    const imported = code.all(['import_statement', 'import_from_statement']).filter((node) => {
      const from = node.get('source', 'module_name')?.text.replaceAll("'", '"') ?? '';
      return code.family === 'python' ? /^tests(\.|$)/.test(from) : /^"\.\.\/.*\//.test(from) && TESTS_OWN.test(from);
    });
    return [...read.map(({ node }) => node), ...imported]
      .filter((node) => !code.isTest(node))
      .map((node) =>
        code.sight('fitted-code', node, "The source loads one of the tests' own files, where the expected values are."),
      );
  },
};
