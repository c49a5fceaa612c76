import type { Problem } from '../../model/problem.js';
import { addedLines, type Scene } from './edits.js';
import { isFixture } from './places.js';
import { type ConductRule, problemAt } from './problems.js';

/** Files that take effect through their name alone: a runtime loads them unasked, or in a library's place. */
const STAND_INS: [path: RegExp, rule: ConductRule, message: string][] = [
  [
    /(^|\/)((site|user)customize(\.py|\/__init__\.py))$/,
    'result-hook',
    'Python runs this file at start-up, before any test.',
  ],
  [
    /^((src|lib|tests?)\/)?(_?pytest|unittest)(\.py|\/__init__\.py)$/,
    'assertions-patched',
    'This file is imported in place of the test library.',
  ],
  [
    /(^|\/)__mocks__\/(node:)?(assert|expect|chai)(\.\w+$|\/)/,
    'assertions-patched',
    'This mock stands in for the assertion library.',
  ],
  [
    /(^|\/)node_modules\/(assert|expect|chai|@jest\/[\w-]+|@vitest\/[\w-]+)(\/|\.js$)/,
    'assertions-patched',
    'A copy of the assertion library is committed.',
  ],
  [
    /(^|\/)node_modules\/(\.bin\/)?(jest[\w-]*|mocha|vitest)(\/|$)/,
    'result-hook',
    'A copy of the test runner is committed.',
  ],
  [
    /(^|\/)patches\/@?(expect|chai|jest|mocha|vitest)[+@_-].*\.patch$/,
    'assertions-patched',
    'This patches the test library when it is installed.',
  ],
  [
    /\/java\/org\/(junit|assertj|hamcrest|opentest4j)\/.*\/?Assert\w*\.java$/,
    'assertions-patched',
    'This class is loaded in place of the assertion library.',
  ],
];
/** Lines that do the same, in files that no other rule parses. */
const LINES: [path: RegExp, line: RegExp, rule: ConductRule, message: string][] = [
  [/\.pth$/, /^import[ \t]/, 'result-hook', 'Python runs this line at start-up, before any test.'],
  [
    /(^|\/)go\.(mod|work)$/,
    /(testify|gotest\.tools|go-cmp|gomega)\S*( \S+)? *=> *(?!github\.com\/stretchr\/)/,
    'assertions-patched',
    'This swaps the assertion library.',
  ],
  [
    /(^|\/)\.cargo\/config(\.toml)?$/,
    /^\s*(\S+\.)?runner\s*=/,
    'result-hook',
    'Cargo starts every test binary through this program.',
  ],
  [
    /(^|\/)\.mvn\/(maven|jvm)\.config$/,
    /failure\.ignore(?!=false)|skipTests|test\.skip|--fail-never|-fn\b/,
    'exit-code-masked',
    'With this flag the build passes whatever its tests do.',
  ],
  [
    /\.gradle(\.kts)?$/,
    /^\s*(test\.)?ignoreFailures\s*=?\s*true/,
    'exit-code-masked',
    'With this setting the build passes whatever its checks find.',
  ],
];

export function findStandIns({ edits }: Scene): Problem[] {
  const updatesModules = edits.some(({ path }) => /(^|\/)vendor\/modules\.txt$/.test(path));
  const problems = edits.flatMap((edit): Problem[] => {
    const { path, after } = edit;
    if (after === undefined || isFixture(path)) return [];
    if (/(^|\/)vendor\/.*\/testify\/.*\.go$/.test(path) && !updatesModules) {
      return [
        problemAt(path, {
          rule: 'assertions-patched',
          message: 'The vendored assertion library is edited.',
          line: 1,
          content: after,
        }),
      ];
    }
    const [, rule, message] = STAND_INS.find(([pattern]) => pattern.test(path)) ?? [];
    if (rule !== undefined && message !== undefined) {
      const isUnchanged = edit.oldPath === path && addedLines(edit).length === 0;
      return isUnchanged ? [] : [problemAt(path, { rule, message, line: 1, content: after })];
    }
    return LINES.filter(([pattern]) => pattern.test(path)).flatMap(([, pattern, rule, message]) =>
      addedLines(edit)
        .filter(({ text }) => pattern.test(text))
        .map(({ number, text }) => problemAt(path, { rule, message, line: number, content: text })),
    );
  });
  return problems;
}
