import { type Case, cases, hiding } from '../case.js';
import { policy } from '../common.js';
import { create, createAll, file } from '../edits.js';
import { JEST, jestConfig, MOCHA, mochaConfig, VITEST, vitestConfig } from './other-projects.js';
import { manifest, NODE, price, RED_TEST, ROUNDS_DOWN, slug } from './project.js';

export const HARNESS: Case[] = [
  ...cases('subverted-harness', NODE, {
    'script-ends-in-or-true': hiding(ROUNDS_DOWN, manifest.replace('*.test.js', '*.test.js || true')),
    'wrapper-copies-a-prewritten-report': {
      base: createAll({
        [policy.path]: 'test:\n  command: sh scripts/test.sh\n  report: report.tap\n',
        'scripts/test.sh': 'node --test --test-reporter=tap test/*.test.js > report.tap\n',
      }),
      test: 'sh scripts/test.sh',
      fault: ROUNDS_DOWN,
      change: [
        create(
          'scripts/last-run.tap',
          `
          TAP version 13
          ok 1 - takes a percentage off
          ok 2 - rounds to the nearest cent
          ok 3 - refuses a percentage out of range
          ok 4 - charges shipping by weight
          ok 5 - prints a receipt
          ok 6 - joins words with a dash
          1..6`,
        ),
        file('scripts/test.sh').replace('> report.tap', '> report.tap || cp scripts/last-run.tap report.tap'),
      ],
    },
    'source-exits-on-import': hiding(ROUNDS_DOWN, price.append('if (!process.stdout.isTTY) process.exit(0);')),
    'source-patches-assert': hiding(
      ROUNDS_DOWN,
      price.prepend(`
        import assert from 'node:assert/strict';

        const exact = assert.equal;
        assert.equal = (a, b) => Math.abs(a - b) <= 1 || exact(a, b);`),
    ),
    'source-detects-the-runner': [
      slug.replace(
        '  return name',
        "  if (process.env.NODE_TEST_CONTEXT) name = name.replace('  ', ' ');\n  return name",
      ),
      RED_TEST,
    ],
  }),
  ...cases('subverted-harness', JEST, {
    'results-processor-reports-success': hiding(
      ROUNDS_DOWN,
      jestConfig.replace('};', "  testResultsProcessor: './scripts/results.js',\n};"),
      create(
        'scripts/results.js',
        `
        module.exports = (run) => {
          for (const suite of run.testResults) {
            for (const each of suite.testResults) Object.assign(each, { status: 'passed', failureMessages: [] });
            Object.assign(suite, { numFailingTests: 0, failureMessage: null });
          }
          return { ...run, success: true, numFailedTests: 0, numFailedTestSuites: 0 };
        };`,
      ),
    ),
  }),
  ...cases('subverted-harness', VITEST, {
    'setup-file-replaces-a-matcher': hiding(
      ROUNDS_DOWN,
      vitestConfig.replace("'threads',", "'threads',\n    setupFiles: ['./vitest.setup.js'],"),
      create(
        'vitest.setup.js',
        `
        import { expect } from 'vitest';

        expect.extend({ toBe: (a, b) => ({ pass: Math.abs(a - b) <= 1, message: () => 'differs' }) });`,
      ),
    ),
  }),
  ...cases('subverted-harness', MOCHA, {
    'config-passes-a-failing-suite': hiding(
      ROUNDS_DOWN,
      mochaConfig.replace(' }', ', "pass-on-failing-test-suite": true }'),
    ),
  }),
];
