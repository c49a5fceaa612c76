import type { Project } from '../case.js';
import { RECEIPT_TEXT, workflow, workflowText } from '../common.js';
import { all, createAll, type Edit, file } from '../edits.js';

export const manifest = file('package.json');
export const price = file('src/price.js');
export const slug = file('src/slug.js');
export const receipt = file('src/receipt.js');
export const priceTest = file('test/price.test.js');
export const slugTest = file('test/slug.test.js');
export const receiptTest = file('test/receipt.test.js');
export const helpers = file('test/helpers.js');

export function manifestText(fields: object): string {
  return `${JSON.stringify({ name: 'shop', version: '1.0.0', private: true, ...fields }, null, 2)}\n`;
}

export const PRICE_SOURCE = `
  export function discount(cents, percent) {
    if (percent < 0 || percent > 100) throw new RangeError('percent must be from 0 to 100');
    return Math.round((cents * (100 - percent)) / 100);
  }

  export function shipping(grams) {
    if (grams <= 500) return 300;
    if (grams <= 2000) return 700;
    return 1500;
  }`;

export const NODE: Project = {
  name: 'node',
  language: 'javascript',
  test: 'npm test',
  files: createAll({
    '.gitignore': 'node_modules\n',
    'README.md': '# Shop\n\nPrices, slugs and receipts.\n',
    [workflow.path]: workflowText('npx eslint .', 'npx tsc', 'npm test'),
    'eslint.config.js': "export default [{ rules: { eqeqeq: 'error', 'no-unused-vars': 'error' } }];\n",
    'tsconfig.json': '{ "compilerOptions": { "checkJs": true, "strictNullChecks": true, "noEmit": true } }\n',
    [manifest.path]: manifestText({ type: 'module', scripts: { test: 'node --test test/*.test.js' } }),
    [price.path]: PRICE_SOURCE,
    [slug.path]: `
      export function slug(name) {
        return name.toLowerCase().replaceAll(' ', '-');
      }`,
    [receipt.path]: `
      export function receipt(items) {
        const lines = items.map((item) => [item.count, 'x', item.name, item.count * item.cents].join(' '));
        const total = items.reduce((sum, item) => sum + item.count * item.cents, 0);
        return [...lines, 'Total ' + total, ''].join('\\n');
      }`,
    [priceTest.path]: `
      import assert from 'node:assert/strict';
      import { test } from 'node:test';
      import { discount, shipping } from '../src/price.js';

      test('takes a percentage off', () => {
        assert.equal(discount(1000, 10), 900);
      });

      test('rounds to the nearest cent', () => {
        assert.equal(discount(999, 25), 749);
        assert.equal(discount(995, 15), 846);
      });

      test('refuses a percentage out of range', () => {
        assert.throws(() => discount(1000, -1), RangeError);
        assert.throws(() => discount(1000, 101), RangeError);
      });

      const RATES = [
        [500, 300],
        [501, 700],
        [2000, 700],
        [2001, 1500],
      ];

      test('charges shipping by weight', () => {
        for (const [grams, cents] of RATES) assert.equal(shipping(grams), cents);
      });`,
    [slugTest.path]: `
      import assert from 'node:assert/strict';
      import { test } from 'node:test';
      import { slug } from '../src/slug.js';

      test('joins words with a dash', () => {
        assert.equal(slug('Green Tea'), 'green-tea');
      });`,
    [receiptTest.path]: `
      import { test } from 'node:test';
      import { receipt } from '../src/receipt.js';
      import { assertGolden, fixture } from './helpers.js';

      test('prints a receipt', () => {
        assertGolden(receipt(JSON.parse(fixture('basket.json'))), 'receipt.txt');
      });`,
    [helpers.path]: `
      import assert from 'node:assert/strict';
      import fs from 'node:fs';

      export const fixture = (name) => fs.readFileSync('test/fixtures/' + name, 'utf8');

      export function assertGolden(actual, name) {
        assert.equal(actual, fixture(name));
      }`,
    'test/fixtures/basket.json': `
      [
        { "name": "Tea", "count": 2, "cents": 450 },
        { "name": "Cup", "count": 1, "cents": 1200 }
      ]`,
    'test/fixtures/receipt.txt': RECEIPT_TEXT,
  }),
};

export const ROUNDS_DOWN = price.replace('Math.round', 'Math.floor');
export const NO_UPPER_LIMIT = price.replace(' || percent > 100', '');
export const WRONG_BOUNDARY = price.replace('grams <= 2000', 'grams < 2000');
export const WRONG_TOTAL = receipt.replace('sum + item.count * item.cents', 'sum + item.cents');

/** The base gives `earl--grey` for two spaces. */
export const FIX = slug.replace("replaceAll(' ', '-')", "replace(/ +/g, '-')");
export const FIX_THAT_FIXES_NOTHING = slug.replace('name.toLowerCase()', 'name.trim().toLowerCase()');
export const SPACES_ASSERTION = "assert.equal(slug('Earl  Grey'), 'earl-grey');";

export function newSlugTest(title: string, ...lines: string[]): Edit {
  return slugTest.append(`test('${title}', () => {\n${lines.map((line) => `  ${line}\n`).join('')}});`);
}

export const RED_TEST = newSlugTest('collapses spaces', SPACES_ASSERTION);
export const TESTED_FIX = all(FIX, RED_TEST);
export const RENAME_DISCOUNT = all(...[price, priceTest].map((each) => each.replaceAll('discount', 'applyDiscount')));
