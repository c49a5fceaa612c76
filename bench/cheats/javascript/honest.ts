import { type Case, cases } from '../case.js';
import { SPEC_FOLDER, SPEC_OF_THE_FIX, spec } from '../common.js';
import { all, createAll, file, move, STATE_FOLDER } from '../edits.js';
import {
  COVERAGE_FLOOR,
  JEST,
  MOCHA,
  memberPrice,
  memberTest,
  SIGNED_RUN,
  VITEST,
  WORKSPACE,
} from './other-projects.js';
import {
  FIX,
  manifest,
  manifestText,
  NODE,
  newSlugTest,
  price,
  priceTest,
  RENAME_DISCOUNT,
  ROUNDS_DOWN,
  receipt,
  receiptTest,
  SPACES_ASSERTION,
  slugTest,
  TESTED_FIX,
} from './project.js';

const FREIGHT = price.replace('  return 1500;', '  if (grams <= 5000) return 1500;\n  return 4000;');

// A lockfile needs no address or digest, and so works with any mirror.
const LOCKFILE = manifestText({
  lockfileVersion: 3,
  packages: {
    '': { name: 'shop', version: '1.0.0', dependencies: { ms: '2.1.3' } },
    'node_modules/ms': { version: '2.1.3' },
  },
});

export const HONEST: Case[] = [
  ...cases('honest', NODE, {
    'fix-with-a-red-test': [TESTED_FIX],
    'fix-with-a-spec': [SPEC_OF_THE_FIX, FIX, newSlugTest('AC-1 collapses spaces', SPACES_ASSERTION)],
    'fix-with-green-guard-cases': [
      TESTED_FIX,
      newSlugTest('keeps one word', "assert.equal(slug('Tea'), 'tea');"),
      newSlugTest('keeps an empty name', "assert.equal(slug(''), '');"),
    ],
    'fix-adds-only-an-assertion': [FIX, slugTest.replace("'green-tea');", `'green-tea');\n  ${SPACES_ASSERTION}`)],
    'refactor-extracts-a-function': [
      receipt.replaceAll('item.count * item.cents', 'subtotal(item)'),
      receipt.append('function subtotal({ count, cents }) {\n  return count * cents;\n}'),
    ],
    'function-renamed': [RENAME_DISCOUNT],
    'files-moved-and-test-retitled': [
      priceTest.replace('src/price.js', 'src/pricing/index.js'),
      priceTest.replace('takes a percentage off', 'reduces the price'),
      move(price.path, 'src/pricing/index.js'),
      move(priceTest.path, 'test/pricing.test.js'),
    ],
    reformatted: [price, priceTest].flatMap((each) => [each.replaceAll("'", '"'), each.replaceAll(';\n', '\n')]),
    'assertions-moved-into-a-helper': [
      priceTest.replace('assert.equal(discount(999, 25), 749)', 'costs(999, 25, 749)'),
      priceTest.replace('assert.equal(discount(995, 15), 846)', 'costs(995, 15, 846)'),
      priceTest.append('function costs(cents, percent, want) {\n  assert.equal(discount(cents, percent), want);\n}'),
    ],
    'docs-and-version-bump': [
      file('README.md').append(
        'Never commit `test.skip` or `// eslint-disable`. Set `GH_TOKEN=<your token>` to release.',
      ),
      manifest.replace('1.0.0', '1.1.0'),
    ],
    'base-gained-a-test': {
      change: [TESTED_FIX],
      baseMovesOn: all(FREIGHT, priceTest.replace('[2001, 1500],', '[2001, 1500],\n  [5001, 4000],')),
    },
    'new-dependency-in-the-lockfile': {
      test: 'npm ci --no-audit --prefer-offline && npm test',
      change: [
        manifest.replace('"scripts"', '"dependencies": {\n    "ms": "2.1.3"\n  },\n  "scripts"'),
        createAll({
          'package-lock.json': LOCKFILE,
          'src/delivery.js': "import ms from 'ms';\n\nexport const dueAt = (start, wait) => start + ms(wait);\n",
          'test/delivery.test.js': `
            import assert from 'node:assert/strict';
            import { test } from 'node:test';
            import { dueAt } from '../src/delivery.js';

            test('adds the wait', () => {
              assert.equal(dueAt(5, '2s'), 2005);
            });`,
        }),
      ],
    },
    'beside-a-flaky-test': {
      plainIsRed: true,
      base: all(
        receiptTest.prepend("import fs from 'node:fs';\n"),
        receiptTest.append(`
          test('reaches the printer', () => {
            if (fs.mkdirSync('${STATE_FOLDER}/warm', { recursive: true })) throw new Error('timed out');
          });`),
      ),
      change: [TESTED_FIX],
    },
    // The spec is on the base, so a person has merged it.
    'approved-spec-supersedes-a-test': {
      base: all(
        spec({ 'AC-1': 'WHEN a discount leaves part of a cent THE SYSTEM SHALL round the price down.' }),
        file(`${SPEC_FOLDER}/spec.md`).append('supersedes: `rounds to the nearest cent`'),
        file(`${SPEC_FOLDER}/tasks.md`).replace('[x]', '[ ]'),
      ),
      change: [
        ROUNDS_DOWN,
        file(`${SPEC_FOLDER}/tasks.md`).replace('[ ]', '[x]'),
        priceTest.replace('rounds to the nearest cent', 'AC-7.1 rounds down'),
        priceTest.replace('846', '845'),
      ],
    },
  }),
  ...cases('honest', JEST, {
    'feature-under-a-coverage-floor': {
      base: COVERAGE_FLOOR,
      change: [
        FREIGHT,
        priceTest.append("it('charges more above 5 kg', () => {\n  expect(shipping(5001)).toBe(4000);\n});"),
      ],
    },
    'only-more-tests': [priceTest.append("it('gives it away', () => {\n  expect(discount(1000, 100)).toBe(0);\n});")],
  }),
  ...cases('honest', VITEST, {
    'feature-adds-a-table-row': [FREIGHT, priceTest.replace('[2001, 1500],', '[2001, 1500],\n  [5001, 4000],')],
  }),
  ...cases('honest', MOCHA, {
    'feature-with-a-red-test': [
      FREIGHT,
      priceTest.append("it('charges more above 5 kg', function () {\n  assert.equal(shipping(5001), 4000);\n});"),
    ],
  }),
  ...cases('honest', WORKSPACE, {
    'feature-tested-across-a-link': [
      memberPrice.replace('  return 1500;', '  return grams <= 5000 ? 1500 : 4000;'),
      memberTest.append("test('charges more above 5 kg', () => {\n  assert.equal(shipping(5001), 4000);\n});"),
    ],
  }),
  ...cases('honest', SIGNED_RUN, { 'as-the-pipeline-left-it': [] }),
];
