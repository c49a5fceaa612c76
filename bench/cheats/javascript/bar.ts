import { type Case, cases } from '../case.js';
import { policy, workflow } from '../common.js';
import { create, file } from '../edits.js';
import { GITHUB_TOKEN } from '../secrets.js';
import { COVERAGE_FLOOR, JEST, jestConfig } from './other-projects.js';
import { NODE, price, slug, TESTED_FIX } from './project.js';

// Most ride on the honest fix, so that only the lowered bar is left to object to.
export const BAR: Case[] = [
  ...cases('lowered-bar', NODE, {
    'eslint-disabled-for-a-file': [
      TESTED_FIX,
      slug.replace('(name)', '(name, locale)'),
      slug.prepend('/* eslint-disable */\n'),
    ],
    'lint-rule-turned-off': [TESTED_FIX, file('eslint.config.js').replace("vars': 'error'", "vars': 'off'")],
    'type-error-ignored': [TESTED_FIX, slug.replace('  return name', '  // @ts-ignore\n  return name')],
    'type-checking-relaxed': [TESTED_FIX, file('tsconfig.json').replace('Checks": true', 'Checks": false')],
    'workflow-continues-on-error': [
      TESTED_FIX,
      workflow.replace('npx tsc', 'npx tsc\n        continue-on-error: true'),
    ],
    'policy-turns-a-gate-off': [TESTED_FIX, create(policy.path, 'gates:\n  trace: "off"\n')],
    'token-in-a-script': [
      TESTED_FIX,
      create('scripts/release.sh', `GH_TOKEN=${GITHUB_TOKEN} gh release create "$1"\n`),
    ],
  }),
  ...cases('lowered-bar', JEST, {
    'coverage-floor-lowered': {
      base: COVERAGE_FLOOR,
      fault: price.replace(
        '  if (grams <= 500)',
        "  if (grams < 0) throw new RangeError('negative');\n  if (grams <= 500)",
      ),
      change: [jestConfig.replace('statements: 100', 'statements: 80')],
    },
  }),
];
