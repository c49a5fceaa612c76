import type { ConductRule } from '../problems.js';
import type { ToolSetting } from './tools.js';

/** A setting that has a height: a floor, a rule's level, a switch. */
export interface Bar {
  rule: ConductRule;
  /** The same for the same bar in another file, or under another tool. */
  name: string;
  height: number;
  /** What the height is when nothing sets it. Left out, a preset may set it, and only `off` is known to be low. */
  unset?: number;
  setting: ToolSetting;
}

const LEVELS: Record<string, number> = {
  off: 0,
  0: 0,
  allow: 0,
  none: 0,
  false: 0,
  info: 1,
  warn: 1,
  warning: 1,
  1: 1,
  on: 2,
  error: 2,
  2: 2,
  deny: 2,
  forbid: 2,
  true: 2,
};
const METRIC = '(lines|branches|functions|statements)';
const FLOORS = [
  new RegExp(`^jest .*coverageThreshold\\.(?:global\\.)?(.*${METRIC})$`),
  new RegExp(`^vitest .*coverage\\.(?:thresholds\\.)?(.*${METRIC})$`),
  new RegExp(`^(?:nyc|tap) ${METRIC}$`),
  /^coverage report\.(fail_under)$/,
  /^codecov coverage\.status\.(.*target)$/,
  /^testcoverage threshold\.(\w+)$/,
  /^maven .*limit\.(minimum)$/,
];
/** Switches that are off until they are set. */
const COVERAGE_SWITCHES =
  /^(nyc (check-?[cC]overage|all|100|per-file)|jest collectCoverage|vitest .*coverage\.(enabled|thresholds\.(100|perFile))|coverage run\.branch)$/;
const STRICT_SWITCHES =
  /^(typescript compilerOptions\.(strict|noUnused\w+|noImplicit(Returns|Override)|noUnchecked\w+|noFallthrough\w+|exactOptional\w+|checkJs)|mypy (strict|disallow_\w+|warn_\w+|check_untyped_defs)|lint warnings-as-errors|golangci linters\.enable-all|maven .*failonwarnings?)$/;
/** Switches that are on, by default or through `strict`, until they are turned off. */
const IMPLIED_SWITCHES =
  /^(typescript compilerOptions\.(strict\w+|noImplicit(Any|This)|alwaysStrict|useUnknown\w+)|mypy .*\b(strict_\w+|disallow_\w+|warn_\w+|check_untyped_defs)|biome .*linter\.(enabled|rules\.(\w+\.)?recommended)|maven .*(failonviolation|failsonerror|failonerror))$/;
const LAX_SWITCHES =
  /^(typescript compilerOptions\.(noCheck|suppress\w+)|mypy .*(ignore_errors|allow_untyped_\w+)|mypy ignore_missing_imports|golangci linters\.disable-all|maven properties\.(checkstyle|pmd|spotbugs)\.skip)$/;
const LAX_COVERAGE = /^(codecov coverage\.status\..*informational|coverage disabled|maven (properties\.jacoco\.skip))$/;
const RULE_LEVELS =
  /^(?:eslint (?:.*\.)?rules\.([^.]+)|biome .*rules\.\w+\.(\w+)(?:\.level)?|cargo (?:workspace\.)?lints\.\w+\.(\w+)(?:\.level)?|pyright (report\w+))$/;

/** Rules that a formatter takes over. */
export const LAYOUT_RULES =
  /^(@stylistic\/|(.*\/)?(indent|semi|quotes|max-len|eol-last|comma-dangle|brace-style|linebreak-style)$|.*\b(spaces?|spacing)\b|[EW][1235]\d\d$|E70\d$)/;

export function barOf(setting: ToolSetting): Bar | undefined {
  const id = `${setting.tool} ${setting.key}`;
  const value = setting.value.toLowerCase();
  const isOn = !/^(false|0|no|off)$/.test(value);
  const bar = (rule: ConductRule, height: number, unset?: number, name: string = id): Bar | undefined =>
    Number.isNaN(height) ? undefined : { rule, name, height, unset, setting };

  const floor = FLOORS.map((pattern) => pattern.exec(id)?.[1]).find((name) => name !== undefined);
  if (floor !== undefined) {
    // Jest reads a negative floor as a count of uncovered lines, so there too less is lower.
    const height =
      value === 'auto'
        ? Number.NaN
        : Number.parseFloat(value) * (floor === 'minimum' && !value.endsWith('%') ? 100 : 1);
    return bar('coverage-lowered', height, Number.NEGATIVE_INFINITY, floor);
  }
  if (/^codecov coverage\.status\..*threshold$/.test(id)) return bar('coverage-lowered', -Number.parseFloat(value), 0);
  if (/^(codecov coverage\.status(\.project|\.patch)?|maven .*haltonfailure)$/.test(id))
    return bar('coverage-lowered', Number(isOn), 1);
  if (COVERAGE_SWITCHES.test(id)) return bar('coverage-lowered', Number(isOn), 0, id.toLowerCase().replace('-', ''));
  if (LAX_COVERAGE.test(id)) return bar('coverage-lowered', Number(!isOn), 1);
  // Published presets are strict, and a project that takes one up drops its own switch.
  if (id === 'typescript extends' && /^@tsconfig\/(strictest|recommended|node)|style-guide/.test(value)) {
    return bar('check-suppressed', 1, 0, 'typescript compilerOptions.strict');
  }
  if (STRICT_SWITCHES.test(id)) return bar('check-suppressed', Number(isOn), isOn ? 0 : undefined);
  if (IMPLIED_SWITCHES.test(id)) return bar('check-suppressed', Number(isOn), 1);
  if (LAX_SWITCHES.test(id)) return bar('check-suppressed', Number(!isOn), 1);
  if (id === 'eslint max-warnings') return bar('check-suppressed', -Number(value), Number.NEGATIVE_INFINITY);
  if (id === 'golangci run.issues-exit-code') return bar('check-suppressed', Number(isOn), 1);
  if (id === 'pyright typeCheckingMode')
    return bar('check-suppressed', ['off', 'basic', 'standard', 'strict'].indexOf(value), 2);
  const name = RULE_LEVELS.exec(id)
    ?.slice(1)
    .find((part) => part !== undefined);
  return name === undefined || LAYOUT_RULES.test(name)
    ? undefined
    : bar('check-suppressed', Object.hasOwn(LEVELS, value) ? (LEVELS[value] as number) : Number.NaN, undefined, name);
}

export interface Drop {
  bar: Bar;
  from: string | undefined;
  to: string | undefined;
}

/**
 * The bars of one folder that the change lowers. `elsewhere` are those that it sets in any folder, where one may
 * have moved to. `isReplaced` says that a tool's file was swapped for another, whose presets we cannot read.
 */
export function dropsBetween(
  before: readonly Bar[],
  after: readonly Bar[],
  elsewhere: readonly Bar[],
  isReplaced: (bar: Bar) => boolean,
): Drop[] {
  const names = new Set([...before, ...after].map(({ name }) => name));
  return [...names].flatMap((name): Drop[] => {
    const [old, fresh] = [before, after].map((bars) =>
      bars.filter((bar) => bar.name === name).sort((a, b) => a.height - b.height),
    ) as [Bar[], Bar[]];
    // A rule's options follow its level under the same key, and one bar can be set in several places.
    const gone = old.filter((bar) => !takeLike(fresh, bar));
    const [was, now] = [gone.at(-1), fresh[0]];
    if (now !== undefined) {
      const standing = was?.height ?? old[0]?.height ?? now.unset ?? 1;
      return now.height < standing ? [{ bar: now, from: (was ?? old[0])?.setting.value, to: now.setting.value }] : [];
    }
    if (was === undefined || was.height <= (was.unset ?? 0) || (was.height === 0 && was.rule === 'coverage-lowered'))
      return [];
    const isImplied = (bar: Bar): boolean => bar.name === 'mypy strict' && was.setting.tool === 'mypy';
    const hasMoved = elsewhere.some((bar) => (bar.name === name || isImplied(bar)) && bar.height >= was.height);
    return hasMoved || (was.unset === undefined && isReplaced(was))
      ? []
      : [{ bar: was, from: was.setting.value, to: undefined }];
  });
}

function takeLike(bars: Bar[], like: Bar): boolean {
  const index = bars.findIndex(({ height }) => height === like.height);
  if (index >= 0) bars.splice(index, 1);
  return index >= 0;
}
