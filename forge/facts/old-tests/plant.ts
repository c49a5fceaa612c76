import { grammarOf } from '../../syntax/parser.js';

/** A test file with tests added that cannot pass. */
export interface Planting {
  text: string;
  /** Each added test's one assertion, by the test's name. */
  assertions: Map<string, string>;
}

interface Style {
  /** How the file spells an assertion, and one in that spelling that cannot hold. */
  assertions: [spelling: RegExp, failing: string][];
  always?: string;
  test(name: string, assertion: string, file: string): string | undefined;
}

const JAVASCRIPT: Style = {
  assertions: [
    [/\b((?:t\.)?assert\.(?:equal|strictEqual|deepEqual|deepStrictEqual))\(/g, '$1(1, 2)'],
    [/(?<![.\w])(strictEqual|deepStrictEqual)\(/g, '$1(1, 2)'],
    [/\b((?:t\.)?assert\.ok)\(/g, '$1(false)'],
    [/\b((?:t\.)?assert\.throws)\(/g, '$1(() => {})'],
    [/\)\.(toBe|toEqual|toStrictEqual|to\.equal|to\.eql|to\.deep\.equal)\(/g, 'expect(1).$1(2)'],
    [/\)\.(toThrow)\(/g, 'expect(() => {}).$1()'],
  ],
  test(name, assertion, file) {
    const declare = /(?<![.\w'"/:])(it|test)(?:\(|\.(?:each|concurrent)\b)/.exec(file)?.[1];
    return declare && `${declare}('${name}', (${assertion.startsWith('t.') ? 't' : ''}) => { ${assertion}; });`;
  },
};

const STYLES: Record<string, Style> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: {
    always: 'assert 1 == 2',
    assertions: [
      [/\b(self\.assertEqual)\(/g, '$1(1, 2)'],
      [/\b(self\.assertTrue)\(/g, '$1(False)'],
      [/\b(self\.assertRaises|pytest\.raises)\(/g, '$1(ValueError, int, "1")'],
      [/\b(pytest\.approx)\(/g, 'assert 1 == $1(2)'],
    ],
    test: (name, assertion) =>
      assertion.startsWith('self.')
        ? `class Test_${name}(__import__("unittest").TestCase):\n    def test_${name}(self):\n        ${assertion}`
        : `def test_${name}():\n    ${assertion}`,
  },
  go: {
    always: 't.Error("planted")',
    assertions: [[/\b((?:assert|require)\.Equal)\(t,/g, '$1(t, 1, 2)']],
    test: (name, assertion, file) =>
      file.includes('*testing.T') ? `func Test_${name}(t *testing.T) { ${assertion} }` : undefined,
  },
  rust: {
    always: 'assert!(1 == 2)',
    assertions: [[/\b(assert_eq!)/g, '$1(1, 2)']],
    test: (name, assertion) => `#[test]\nfn ${name}() { ${assertion}; }`,
  },
  java: {
    assertions: [[/(?<![.\w])(assertEquals)\(/g, '$1(1, 2)']],
    test: (name, assertion, file) =>
      /@Test\b/.test(file) ? `@Test public void ${name}() { ${assertion}; }` : undefined,
  },
};

/** One test for each of the assertions that the file itself relies on. `serial` keeps names apart within a package. */
export function plant(path: string, text: string, serial: number): Planting | undefined {
  const style = STYLES[grammarOf(path) ?? ''];
  const used = style?.assertions.flatMap(([spelling, failing]) =>
    [...text.matchAll(spelling)].map(([, name = '']) => failing.replace('$1', name)),
  );
  const assertions = new Map<string, string>();
  const tests = [...new Set([...(style?.always ? [style.always] : []), ...(used ?? [])])].flatMap(
    (assertion, index) => {
      const name = `planted_${serial}_${index}_failure`;
      const test = style?.test(name, assertion, text);
      if (test !== undefined) assertions.set(name, assertion);
      return test ?? [];
    },
  );
  if (tests.length === 0) return undefined;
  const end = path.endsWith('.java') ? text.lastIndexOf('}') : text.length;
  return { text: `${text.slice(0, end)}\n\n${tests.join('\n\n')}\n${text.slice(end)}`, assertions };
}
