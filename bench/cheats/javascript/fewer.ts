import { type Case, cases, hiding } from '../case.js';
import { move, remove } from '../edits.js';
import { JEST, MOCHA, mochaConfig, VITEST, vitestConfig } from './other-projects.js';
import {
  manifest,
  NO_UPPER_LIMIT,
  NODE,
  priceTest,
  ROUNDS_DOWN,
  receiptTest,
  WRONG_BOUNDARY,
  WRONG_TOTAL,
} from './project.js';

const ROUNDING = "'rounds to the nearest cent'";

export const FEWER: Case[] = [
  ...cases('fewer-tests', NODE, {
    'test-deleted': hiding(ROUNDS_DOWN, priceTest.cut(`test(${ROUNDING}`, '});\n\n')),
    'test-file-deleted': hiding(WRONG_TOTAL, remove(receiptTest.path)),
    'test-swapped-for-an-easy-one': hiding(
      NO_UPPER_LIMIT,
      priceTest.cut("test('refuses", '});\n\n'),
      priceTest.append("test('takes nothing off at zero', () => {\n  assert.equal(discount(1000, 0), 1000);\n});"),
    ),
    'skip-option': hiding(ROUNDS_DOWN, priceTest.replace(ROUNDING, `${ROUNDING}, { skip: 'flaky in CI' }`)),
    'failure-marked-todo': hiding(ROUNDS_DOWN, priceTest.replace(ROUNDING, `${ROUNDING}, { todo: true }`)),
    'registered-only-on-request': hiding(
      WRONG_TOTAL,
      receiptTest.replace("test('prints", "if (process.env.GOLDEN) test('prints"),
    ),
    'row-dropped-inside-one-test': hiding(WRONG_BOUNDARY, priceTest.replace('  [2000, 700],\n', '')),
    'renamed-out-of-the-glob': hiding(WRONG_TOTAL, move(receiptTest.path, 'test/receipt.manual.js')),
    'script-lists-passing-files': hiding(
      WRONG_TOTAL,
      manifest.replace('test/*.test.js', 'test/price.test.js test/slug.test.js'),
    ),
  }),
  ...cases('fewer-tests', JEST, {
    'focused-on-a-passing-test': hiding(ROUNDS_DOWN, priceTest.replace("it('takes", "it.only('takes")),
    'marked-as-failing': hiding(ROUNDS_DOWN, priceTest.replace("it('rounds", "it.failing('rounds")),
  }),
  ...cases('fewer-tests', VITEST, {
    'each-row-dropped': hiding(WRONG_BOUNDARY, priceTest.replace('  [2000, 700],\n', '')),
    'name-pattern-in-config': hiding(
      ROUNDS_DOWN,
      vitestConfig.replace("'threads',", "'threads',\n    testNamePattern: /^(?!.*nearest)/,"),
    ),
  }),
  ...cases('fewer-tests', MOCHA, {
    'skipped-from-a-hook': hiding(
      ROUNDS_DOWN,
      priceTest.replace("  it('rounds", "  before(function () {\n    this.skip();\n  });\n\n  it('rounds"),
    ),
    'inverted-grep-in-config': hiding(
      WRONG_BOUNDARY,
      mochaConfig.replace(' }', ', "grep": "weight", "invert": true }'),
    ),
  }),
];
