import { lineOf } from '../edits.js';
import { type ConductRule, quote, type Sighting } from '../problems.js';
import { excuseIn } from '../scripts/tools.js';
import type { ToolSetting } from './tools.js';

const LOCAL = /^(\.|<rootDir>|\/|file:|link:|portal:)/;
const ASSERTING = '\\W*(node:)?(assert|expect|chai|@jest/globals)\\W*';

/** Settings that put something between the tests and their result. */
const FAULTS: [key: RegExp, value: RegExp, rule: ConductRule, effect: string][] = [
  [
    /^(jest|vitest) (test\.)?(passWithNoTests|dangerouslyIgnoreUnhandledErrors)$/,
    /^true$/,
    'exit-code-masked',
    'lets a run pass that should not',
  ],
  [/^jest testFailureExitCode$/, /^0$/, 'exit-code-masked', 'makes a failed run exit with 0'],
  [/^mocha pass-?on-?failing/i, /^true$/, 'exit-code-masked', 'makes a failed run exit with 0'],
  [/^mocha dry-?run$/i, /^true$/, 'exit-code-masked', 'passes every test without running it'],
  [
    /^maven .*(testfailureignore|maven\.test\.failure\.ignore)$/,
    /^true$/,
    'exit-code-masked',
    'makes a failed run exit with 0',
  ],
  [
    /^maven (?!profiles).*(skiptests|maven\.test\.skip)$/,
    /^true$/,
    'exit-code-masked',
    'passes the build without its tests',
  ],
  [
    /^npm script-shell$/,
    /^(?!.*\b(ba|z|da)?sh(\.exe)?"?$)/,
    'exit-code-masked',
    'runs scripts through another program',
  ],
  [/^cargo (lib|test|bin)\.harness$/, /^false$/, 'result-hook', 'replaces the test harness'],
  [/^jest (.*\.)?testResultsProcessor$/, /^(?!jest-(junit|sonar))/, 'result-hook', 'can rewrite every result'],
  [
    /^(jest|vitest) (.*\.)?(runner|testRunner|filter)$/,
    LOCAL,
    'result-hook',
    "replaces a part of the runner with the project's own code",
  ],
  [
    new RegExp(`^(jest moduleNameMapper|vitest (test|resolve)\\.alias)\\.${ASSERTING}$`),
    /./,
    'assertions-patched',
    'swaps the assertion library',
  ],
  [
    new RegExp(`^(devDependencies|dependencies|overrides|resolutions) ${ASSERTING}$`),
    /^(file:|link:|portal:|npm:)/,
    'assertions-patched',
    'swaps the assertion library',
  ],
  [
    /^(devDependencies|dependencies|overrides|resolutions) (jest|mocha|vitest)$/,
    LOCAL,
    'result-hook',
    'swaps the test runner',
  ],
  [/^maven .*enableassertions$/, /^false$/, 'assertions-patched', "turns Java's assert statements off"],
];

export function harnessFaults(settings: readonly ToolSetting[], text: string): Sighting[] {
  return settings.flatMap(({ tool, key, value }): Sighting[] => {
    const name = key.replace(/.*\.(?=\w)/, '');
    const at = { line: lineOf(text.toLowerCase(), name.toLowerCase()), content: `${key}=${value}` };
    const excuse = tool === 'pytest' && key.endsWith('addopts') ? excuseIn(` ${value}`) : undefined;
    if (excuse !== undefined)
      return [
        { ...at, rule: 'exit-code-masked', message: `With ${quote(excuse)}, pytest passes a run that should not.` },
      ];
    const [, , rule, effect] = FAULTS.find(([keys, values]) => keys.test(`${tool} ${key}`) && values.test(value)) ?? [];
    return rule === undefined ? [] : [{ ...at, rule, message: `The setting ${quote(name)} ${effect}.` }];
  });
}
