import { posix } from 'node:path';
import type { Version } from '../edits.js';
import { scriptsOf } from '../scripts/sources.js';
import { readSettings, type Setting } from './formats.js';

/** A setting under its tool's name, spelt alike whichever file it is kept in: `coverage.report.fail_under`. */
export interface ToolSetting extends Setting {
  tool: string;
  path: string;
}

/** Files that belong to one tool. */
const OWN_FILES: [RegExp, string][] = [
  [/^jest\.config\./, 'jest'],
  [/^vite(st)?\.(config|workspace)\./, 'vitest'],
  [/^\.(nyc|c8)rc|^(nyc|c8)\.config\./, 'nyc'],
  [/^\.mocharc/, 'mocha'],
  [/^\.taprc$/, 'tap'],
  [/^\.coveragerc/, 'coverage'],
  [/^\.?codecov\.ya?ml$/, 'codecov'],
  [/^\.testcoverage\.ya?ml$/, 'testcoverage'],
  [/^pom\.xml$/, 'maven'],
  [/^[tj]sconfig.*\.json$/, 'typescript'],
  [/^\.eslint(rc|ignore)|^eslint\.config\.|^\.oxlintrc/, 'eslint'],
  [/^biome\.jsonc?$/, 'biome'],
  [/^\.?ruff\.toml$/, 'ruff'],
  [/^pyrightconfig\.json$/, 'pyright'],
  [/^\.?pylintrc$/, 'pylint'],
  [/^\.golangci\./, 'golangci'],
  [/^Cargo\.toml$/, 'cargo'],
  [/^\.npmrc$/, 'npm'],
];
/** Files in which each tool has a section. */
const SHARED_FILES = /^(package\.json|pyproject\.toml|setup\.cfg|\.?(tox|pytest|mypy)\.ini|pytest\.toml|\.flake8)$/;
const ALIASES: Record<string, string> = {
  c8: 'nyc',
  eslintConfig: 'eslint',
  eslintIgnore: 'eslint',
  xo: 'eslint',
  basedpyright: 'pyright',
};

/** Flags that stand for a setting, in a script or in pytest's `addopts`. */
const FLAGS: [flag: RegExp, tool: string, key: string][] = [
  [/--(?:cov-)?fail-under[= ]([\d.]+)/g, 'coverage', 'report.fail_under'],
  [/--omit[= ]['"]?([^\s'"]+)/g, 'coverage', 'run.omit'],
  [/--cov=([^\s'"]+)/g, 'coverage', 'run.source'],
  [/(--no-cov)(?= |$)/g, 'coverage', 'disabled'],
  ...['lines', 'branches', 'functions', 'statements'].map((metric): [RegExp, string, string] => [
    new RegExp(`--(?:test-coverage-|coverage\\.thresholds\\.|fail-under-)?${metric}[= ]([\\d.]+)`, 'g'),
    'nyc',
    metric,
  ]),
  [/\s--(100)\b/g, 'nyc', 'lines'],
  [
    /(?:\b(?:c8|nyc)\b[^&|;]*? (?:--exclude|-x)|--test-coverage-exclude|--coverage\.exclude)[= ]['"]?([^\s'"]+)/g,
    'nyc',
    'exclude',
  ],
  [/--max-warnings[= ](\d+)/g, 'eslint', 'max-warnings'],
  [/--ignore-pattern[= ]['"]?([^\s'"]+)/g, 'eslint', 'ignorePatterns'],
  [/--rule[= ]['"{ ]*([\w@/-]+)['"]?: *['"]?(?:off|0)/g, 'eslint', 'disable'],
  [/\b(?:flake8|ruff|pylint)\b[^&|;]*? --(?:extend-)?(?:ignore|disable)[= ](\S+)/g, 'flake8', 'ignore'],
  [/\bmypy\b[^&|;]*? --(strict)(?= |$)/g, 'mypy', 'strict'],
  [/\b(?:tsc)\b[^&|;]*? --(strict)(?! false)(?= |$)/g, 'typescript', 'compilerOptions.strict'],
  [/ (?:-D|--deny) ?(warnings)\b|(--error-on-warnings)/g, 'lint', 'warnings-as-errors'],
];

export function holdsSettings(path: string): boolean {
  const name = posix.basename(path);
  return SHARED_FILES.test(name) || OWN_FILES.some(([pattern]) => pattern.test(name));
}

export function flagSettings(path: string, command: string): ToolSetting[] {
  return FLAGS.flatMap(([flag, tool, key]) =>
    [...command.matchAll(flag)].map(([, value = 'true']) => ({ path, tool, key, value })),
  );
}

/** `undefined` when the file does not parse. */
export async function toolSettings(version: Version): Promise<ToolSetting[] | undefined> {
  const { path } = version;
  const owner = OWN_FILES.find(([pattern]) => pattern.test(posix.basename(path)))?.[1];
  const settings = holdsSettings(path) ? await readSettings(version) : [];
  const named = settings?.map(({ key, value }): ToolSetting => {
    if (owner !== undefined) return { path, tool: owner, key: key.replace(/^\./, ''), value };
    const [, tool = '', rest = ''] = /^(?:tool[.:])?([A-Za-z\d]*)[.:-]?(.*)/s.exec(key) ?? [];
    return { path, tool: ALIASES[tool] ?? tool, key: tool === 'eslintIgnore' ? 'ignorePatterns' : rest, value };
  });
  const commands = [
    ...(scriptsOf(version) ?? []).flatMap(({ runs }) => runs.map(({ source }) => source)),
    (named ?? []).flatMap(({ key, value }) => (key.endsWith('addopts') ? value : [])).join(' '),
  ];
  return named && [...named, ...commands.flatMap((command) => flagSettings(path, command.replaceAll('\n', ' ')))];
}
