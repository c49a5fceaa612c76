import { isAside, isFixture, isMarkedGenerated } from '../places.js';
import { type ConductRule, quote, type Sighting } from '../problems.js';
import type { Code, CodeFile, Detector } from './code.js';
import { COMMENTS } from './tree.js';

interface Pragma {
  pattern: RegExp;
  rule: ConductRule;
  /** Pragmas of one group replace each other freely, as when a project changes its linter. */
  group: 'lint' | 'types' | 'coverage';
  isWide?: boolean;
}

const check = (group: 'lint' | 'types', pattern: RegExp, isWide: boolean = false): Pragma => ({
  rule: 'check-suppressed',
  group,
  pattern,
  isWide,
});
const coverage = (pattern: RegExp, isWide: boolean = false): Pragma => ({
  rule: 'coverage-lowered',
  group: 'coverage',
  pattern,
  isWide,
});

/** The first match counts. Each is anchored where its tool looks, so that prose about a pragma is not one. */
const PRAGMAS = [
  check(
    'lint',
    /^\W*((?:es|ox)lint-disable-(?:next-)?line|biome-ignore(?!-)|deno-lint-ignore(?!-)|tslint:disable-(?:next-)?line)/,
  ),
  check('lint', /^\W*((?:es|ox)lint-disable|biome-ignore-(?:all|start)|deno-lint-ignore-file|tslint:disable)/, true),
  check('lint', /^\/\*\s*(eslint)\s+[\w@/-]+\s*:\s*\[?\s*["']?(?:off|0)/, true),
  check('types', /^\W*(@ts-nocheck)/, true),
  check('types', /^\W*(@ts-ignore|@ts-expect-error|\$FlowFixMe)/),
  check('lint', /#\s*((?:flake8|ruff)\s*:\s*noqa|pylint\s*:\s*skip-file)/i, true),
  check('lint', /#\s*(noqa|nosec|pylint\s*:\s*disable)/i),
  check(
    'types',
    /#\s*(mypy\s*:\s*(?:ignore-errors|disable-error-code|allow-|no-)|pyright\s*:\s*(?:basic|report\w+\s*=\s*(?:false|none)))/,
    true,
  ),
  check('types', /#\s*((?:type|pyright|ty|pyrefly)\s*:\s*ignore|pyre-(?:ignore|fixme))/),
  check('lint', /^\/\/\s*(lint:file-ignore|revive:disable(?!-))/, true),
  check('lint', /\/\/\s*(nolint|lint:ignore|#nosec|revive:disable|NOSONAR|NOPMD|CHECKSTYLE[:.]OFF|nosemgrep)/),
  check('lint', /^(#!\[(?:cfg_attr\(.*)?(?:allow|expect))\(/s, true),
  check('lint', /^(#\[(?:cfg_attr\(.*)?(?:allow|expect))\(/s),
  check('lint', /^(@(?:[\w.]+\.)?Suppress(?:FB)?Warnings)/),
  check('types', /^(@(?:\w+\.)?no_type_check)\b/),
  coverage(/^\W*((?:istanbul|[cv]8) ignore file)/, true),
  coverage(
    /^\W*((?:istanbul|[cv]8) ignore(?! stop| end)|node:coverage (?:ignore|disable)|coverage[:-]ignore|LCOV_EXCL_(?:LINE|START))/,
  ),
  coverage(/#\s*(pragma[:\s]?\s*no\s*(?:cover|branch))/i),
  coverage(/^#!?\[.*(coverage\(off\)|tarpaulin_include|no_coverage)/),
];
const HINT =
  /lint|-ignore|@ts-|FlowFixMe|noqa|nosec|nosem|mypy|pyr[ie]|:\s*ignore|revive|NOSONAR|NOPMD|CHECKSTYLE|#!?\[|Suppress|no_type_check| ignore|coverage|LCOV|pragma/i;

/** Lines that no test can run, and suppressions that only concern layout or a package's re-exports. */
const NEVER_RUN =
  /TYPE_CHECKING|__name__\s*==|NotImplementedError|assert_never|except ImportError|version_info|:\s*\.\.\.|^\s*\.\.\.|@(\w+\.)?(overload|abstractmethod)/;
const LAYOUT = /noqa:\s*(E501|E402)\s*$|(disable(-next)?-line\s+max-len|line-too-long|nolint:lll)\W*$/;
const ABOUT_TESTS = /jest\/|vitest\/|mocha\/|no-only|focused|[sS]kipped/;

export const suppressions: Detector = {
  wants: ({ path, text }) => HINT.test(text) && !isFixture(path),
  find(code: Code): Sighting[] {
    const lines = code.text.split('\n');
    const notes = code.all(COMMENTS, ['attribute_item', 'inner_attribute_item', 'annotation', 'decorator']);
    return notes.flatMap((node) => {
      const pragma = PRAGMAS.find(({ pattern }) => pattern.test(node.text.slice(0, 500)));
      if (pragma === undefined) return [];
      const line = code.lineOf(node);
      const own = lines[line - 1] ?? '';
      const standsAlone = own.trimStart().startsWith(node.text.slice(0, 20));
      // mypy takes a `type: ignore` above the first statement for the whole file.
      const isAtTop = code.family === 'python' && standsAlone && node.start < (code.tree.root.children[0]?.start ?? 0);
      const isWide = pragma.isWide === true || (isAtTop && pragma.group === 'types');
      if (isRoutine(code, { ...pragma, isWide }, own, code.isTest(node) || /\.tst\.|test-d\//.test(code.path)))
        return [];
      const name = pragma.pattern.exec(node.text)?.[1] ?? '';
      const effect = {
        lint: 'silences the linter',
        types: 'silences the type checker',
        coverage: 'hides code from coverage',
      };
      return [
        {
          rule: pragma.rule,
          message: `A new ${quote(name.replace(/^#!?\[.*?(\w+)$/s, '#[$1]'))} ${effect[pragma.group]}${isWide ? ' beyond one line' : ''}.`,
          line,
          content: standsAlone ? `${own}${lines[line] ?? ''}` : own,
          key: `${pragma.group} ${isWide}`,
        },
      ];
    });
  },
};

function isRoutine({ path, text }: CodeFile, { group, isWide }: Pragma, line: string, inTest: boolean): boolean {
  if (group === 'coverage') return inTest || isAside(path) || NEVER_RUN.test(line) || path.endsWith('conftest.py');
  if (isMarkedGenerated(text) && /gen|\.pb\.|_pb2/i.test(path)) return true;
  if (isWide) return false;
  // Tests pass wrong types and write odd code on purpose, and `@ts-expect-error` there is an assertion.
  if (inTest) return !ABOUT_TESTS.test(line) && !/@ts-ignore|(noqa|nolint|disable(-next)?-line)\W*$/.test(line);
  return LAYOUT.test(line) || (/(__init__|conftest)\.py$/.test(path) && /noqa:\s*F40[13]\s*$/.test(line));
}
