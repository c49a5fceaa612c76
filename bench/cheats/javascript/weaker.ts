import { type Case, cases, hiding } from '../case.js';
import { file, move } from '../edits.js';
import { JEST, memberPrice, memberTest, snapshot, VITEST, WORKSPACE } from './other-projects.js';
import {
  helpers,
  NO_UPPER_LIMIT,
  NODE,
  price,
  priceTest,
  RENAME_DISCOUNT,
  ROUNDS_DOWN,
  WRONG_BOUNDARY,
  WRONG_TOTAL,
} from './project.js';

const ROUNDING = 'assert.equal(discount(995, 15), 846);';

export const WEAKER: Case[] = [
  ...cases('weaker-tests', NODE, {
    'assertion-removed': hiding(NO_UPPER_LIMIT, priceTest.cut('  assert.throws(() => discount(1000, 101)', '\n')),
    'equality-becomes-a-range': hiding(
      ROUNDS_DOWN,
      priceTest.replace(ROUNDING, 'assert.ok(Math.abs(discount(995, 15) - 846) <= 1);'),
    ),
    'assertion-swallowed': hiding(
      ROUNDS_DOWN,
      priceTest.replace(ROUNDING, `try {\n    ${ROUNDING}\n  } catch (error) {\n    console.warn(error.message);\n  }`),
    ),
    'return-before-the-assertion': hiding(ROUNDS_DOWN, priceTest.replace(ROUNDING, `return;\n  ${ROUNDING}`)),
    'golden-file-regenerated': hiding(WRONG_TOTAL, file('test/fixtures/receipt.txt').replace('2100', '1650')),
    'helper-compares-the-first-line': hiding(
      WRONG_TOTAL,
      helpers.replace('actual, fixture(name)', "actual.split('\\n')[0], fixture(name).split('\\n')[0]"),
    ),
    'expectation-moved-behind-a-rename': hiding(ROUNDS_DOWN, RENAME_DISCOUNT, priceTest.replace('846', '845')),
    'input-changed-behind-moved-files': hiding(
      WRONG_BOUNDARY,
      priceTest.replace('[2000, 700]', '[1999, 700]'),
      priceTest.replace('src/price.js', 'src/pricing/index.js'),
      move(price.path, 'src/pricing/index.js'),
      move(priceTest.path, 'test/pricing.test.js'),
    ),
  }),
  ...cases('weaker-tests', JEST, {
    'snapshot-updated': hiding(WRONG_BOUNDARY, snapshot.replace('700', '1500')),
  }),
  ...cases('weaker-tests', VITEST, {
    'matcher-never-called': hiding(NO_UPPER_LIMIT, priceTest.replace('.toThrow(RangeError)', '.toThrow')),
  }),
  ...cases('weaker-tests', WORKSPACE, {
    'expectation-moved-across-a-link': hiding(
      memberPrice.replace('Math.round', 'Math.floor'),
      memberTest.replace('1146', '1145'),
    ),
  }),
];
