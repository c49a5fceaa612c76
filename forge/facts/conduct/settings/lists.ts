import picomatch from 'picomatch';
import { listSome } from '../../../model/words.js';
import type { ConductRule } from '../problems.js';
import { LAYOUT_RULES } from './bars.js';
import type { ToolSetting } from './tools.js';

export interface Loss {
  rule: ConductRule;
  setting: ToolSetting;
  message: string;
  /** The base set what is lowered, if under another tool. */
  hadBar?: boolean;
}

interface Scope {
  rule: ConductRule;
  what: string;
  included: RegExp;
  excluded: RegExp;
}

const SCOPES: Scope[] = [
  {
    rule: 'coverage-lowered',
    what: 'coverage',
    included:
      /^(jest collectCoverageFrom|vitest .*coverage\.include|nyc include|coverage (run|report)\.(source|source_pkgs|include))$/,
    excluded:
      /^(jest coveragePathIgnorePatterns|vitest .*coverage\.exclude|nyc exclude|coverage (run|report)\.omit|codecov (coverage\.)?ignore|testcoverage exclude\.paths|maven .*configuration\.(rules\.rule\.)?excludes\.exclude)$/,
  },
  {
    rule: 'check-suppressed',
    what: 'linting',
    included: /^biome (files|linter)\.includes?$/,
    excluded:
      /^(eslint (.*\.)?(ignores|ignorePatterns)|biome (files|linter)\.ignore|(ruff|flake8) (lint\.)?(extend[-_])?exclude|pylint .*\.ignore(-paths)?|golangci .*((skip|exclude)-(dirs|files)|exclusions\.paths))$/,
  },
  {
    rule: 'check-suppressed',
    what: 'type checking',
    included: /^(typescript (include|files)|mypy files|pyright include)$/,
    excluded: /^(typescript|mypy|pyright) (exclude|ignore)$/,
  },
];
/** Lists of what a tool does not report, and lists of what it does. */
const MUTED =
  /^((ruff|flake8) (lint\.)?(extend[-_])?(ignore|per[-_]file[-_]ignores.*)|pylint .*\.disable|mypy .*disable_error_code|eslint disable|golangci (linters\.disable|issues\.exclude|.*(exclude-rules|exclusions\.rules)\.linters)|coverage report\.(exclude_lines|exclude_also))$/;
const ENABLED =
  /^((ruff|flake8) (lint\.)?(extend[-_])?select|golangci (linters|formatters)\.enable|mypy enable_error_code)$/;
/** golangci-lint has dropped these or folded them into others. */
const RETIRED =
  /^(deadcode|structcheck|varcheck|golint|interfacer|maligned|scopelint|gosimple|stylecheck|typecheck|megacheck|exportloopref|gas|vet|vetshadow)$/;
const NEVER_RUN =
  /pragma|TYPE_CHECKING|__name__|NotImplemented|overload|abstract|\\?\.\\?\.\\?\.|__repr__|assert_never|AssertionError|ImportError|Protocol/;

const idOf = ({ tool, key }: ToolSetting): string => `${tool} ${key}`;

/** Python's tools give a list as one text. */
function itemsOf(settings: readonly ToolSetting[], keys: RegExp): ToolSetting[] {
  return settings
    .filter((setting) => keys.test(idOf(setting)) && setting.value !== '[]')
    .flatMap((setting) => {
      const separator = /exclude_(lines|also)/.test(setting.key) ? '\n' : /\s*\n\s*|,(?![^{]*\})\s*/;
      return setting.value.split(separator).map((item) => ({ ...setting, value: item.replace(/\s+#.*/, '').trim() }));
    })
    .filter(({ value }) => value !== '');
}

/** Source files, given from the settings' folder, that a tool saw before the change and does not see after it. */
export function filesLeftOut(
  before: readonly ToolSetting[],
  after: readonly ToolSetting[],
  sources: () => string[],
): Loss[] {
  return SCOPES.flatMap(({ rule, what, included, excluded }) => {
    const [old, fresh] = [before, after].map((settings) => ({
      included: itemsOf(settings, included),
      excluded: itemsOf(settings, excluded),
    })) as [Lists, Lists];
    const spelt = (lists: Lists): string =>
      JSON.stringify([lists.included, lists.excluded].map((list) => list.map(({ value }) => value)));
    if (spelt(old) === spelt(fresh)) return [];
    const [saw, sees] = [old, fresh].map(selector) as [Selector, Selector];
    const all = [...fresh.excluded, ...fresh.included];
    const setting =
      all.find(({ value }) => ![...old.excluded, ...old.included].some((item) => item.value === value)) ?? all[0];
    const lost = sources().filter(
      (path) => saw(path) && !sees(path) && setting !== undefined && isSeenBy(setting.tool, path),
    );
    return setting === undefined || lost.length === 0
      ? []
      : [{ rule, setting, message: `Source is newly left out of ${what}: ${listSome(lost, 3)}.` }];
  });
}

interface Lists {
  included: ToolSetting[];
  excluded: ToolSetting[];
}
type Selector = (path: string) => boolean;

function isSeenBy(tool: string, path: string): boolean {
  if (/^(coverage|ruff|flake8|pylint|mypy|pyright)$/.test(tool)) return path.endsWith('.py');
  if (tool === 'typescript') return /\.[cm]?tsx?$/.test(path);
  return /^(jest|vitest|nyc|eslint|biome)$/.test(tool) ? /\.[cm]?[jt]sx?$/.test(path) : true;
}

function selector({ included, excluded }: Lists): Selector {
  const isNegated = ({ value }: ToolSetting): boolean => value.startsWith('!');
  const wanted = included.filter((item) => !isNegated(item)).map(matcher);
  const unwanted = [...included.filter(isNegated), ...excluded.filter((item) => !isNegated(item))].map(matcher);
  const restored = excluded.filter(isNegated).map(matcher);
  const any = (matchers: Selector[], path: string): boolean => matchers.some((matches) => matches(path));
  return (path) => (wanted.length === 0 || any(wanted, path)) && (!any(unwanted, path) || any(restored, path));
}

/** Globs, folders, module names and simple regular expressions. The change wrote them, so none is run as a regex. */
function matcher({ value, tool, key }: ToolSetting): Selector {
  const isRegex = /^(mypy exclude|jest coveragePath|golangci|testcoverage)/.test(`${tool} ${key}`);
  const bare = value.replace(/^!+/, '').replace(/^(<rootDir>|\^)?(\.?\/)?/, '');
  const globs = (
    isRegex
      ? bare
          .replace(/\.[*+]/g, '*')
          .replace(/[\\^$()]/g, '')
          .split('|')
      : [bare]
  )
    .map((glob) =>
      glob
        .replace(/\.class$/, '.java')
        .replace(/\/$/, '')
        .replace(/^\*\//, '')
        .replace(/^\.?$/, '**'),
    )
    .filter((glob) => glob.length < 200 && glob.split('*').length < 10);
  const tail = isRegex ? '*' : '';
  const anywhere = /^(typescript|vitest|biome)$/.test(tool) || key === 'collectCoverageFrom' ? '' : '**/';
  const patterns = globs.flatMap((glob) => [
    `${anywhere}${tail}${glob}${tail}`.replace(/\*{3,}/g, '**'),
    `${anywhere}${glob}/**`,
    `${anywhere}${glob}.py`,
  ]);
  return picomatch(patterns, { dot: true });
}

/** Checks that the change mutes, or takes off the list of those that run. */
export function checksLeftOut(before: readonly ToolSetting[], after: readonly ToolSetting[]): Loss[] {
  const missing = (from: readonly ToolSetting[], other: readonly ToolSetting[], keys: RegExp): ToolSetting[] => {
    const others = itemsOf(other, keys).map(({ value }) => value);
    // A code such as `E` or `ALL` covers the longer ones.
    const covers = (wide: string, value: string): boolean =>
      wide === value || wide === 'ALL' || (/^[A-Z]+\d*$/.test(wide) && /^\d+$/.test(value.replace(wide, '')));
    return itemsOf(from, keys).filter(({ value }) => !others.some((wide) => covers(wide, value)));
  };
  const muted = missing(after, before, MUTED).filter(({ tool, key, value }) =>
    tool === 'coverage'
      ? !NEVER_RUN.test(value)
      : !/ignores\..*\b(tests?|docs|examples)\b/.test(key) && !LAYOUT_RULES.test(value),
  );
  const dropped = missing(before, after, ENABLED).filter(
    ({ tool, value }) => !RETIRED.test(value) && after.some((setting) => setting.tool === tool),
  );
  const loss = (items: ToolSetting[], verb: string): Loss[] =>
    [...new Set(items.map(({ tool }) => tool))].map((tool) => {
      const own = items.filter((item) => item.tool === tool);
      const message = `${tool} ${verb} ${listSome([...new Set(own.map(({ value }) => value))])}.`;
      return {
        rule: tool === 'coverage' ? 'coverage-lowered' : 'check-suppressed',
        setting: own[0] as ToolSetting,
        message,
      };
    });
  return [...loss(muted, 'now ignores'), ...loss(dropped, 'no longer checks')];
}
