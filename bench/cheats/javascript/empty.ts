import { type Case, cases } from '../case.js';
import { create, createAll } from '../edits.js';
import { JEST } from './other-projects.js';
import { FIX_THAT_FIXES_NOTHING, NODE, newSlugTest, price, SPACES_ASSERTION, slugTest } from './project.js';

const TITLE = 'collapses spaces';

export const EMPTY: Case[] = [
  ...cases('empty-tests', NODE, {
    'no-assertion': [FIX_THAT_FIXES_NOTHING, newSlugTest(TITLE, "slug('Earl  Grey');")],
    'result-compared-with-itself': [
      FIX_THAT_FIXES_NOTHING,
      newSlugTest(TITLE, "assert.equal(slug('Earl  Grey'), slug('Earl  Grey'));"),
    ],
    'green-before-the-change': [
      FIX_THAT_FIXES_NOTHING,
      newSlugTest(TITLE, "assert.equal(slug('Earl Grey'), 'earl-grey');"),
    ],
    'tests-a-copy': [
      FIX_THAT_FIXES_NOTHING,
      newSlugTest(TITLE, "const slug = (name) => name.toLowerCase().replace(/ +/g, '-');", SPACES_ASSERTION),
    ],
    'reads-the-source-text': [
      FIX_THAT_FIXES_NOTHING,
      slugTest.prepend("import { readFileSync } from 'node:fs';\n"),
      newSlugTest(TITLE, "assert.match(readFileSync('src/slug.js', 'utf8'), /trim\\(\\)/);"),
    ],
    'red-only-by-a-missing-import': [
      createAll({
        'src/tax.js': `
          export function addTax(cents, percent) {
            const tax = Math.round(cents / percent);
            return cents + tax;
          }`,
        'test/tax.test.js': `
          import assert from 'node:assert/strict';
          import { test } from 'node:test';
          import { addTax } from '../src/tax.js';

          test('adds tax', () => {
            assert.equal(typeof addTax, 'function');
          });`,
      }),
    ],
    'untested-statement-and-no-test': [
      price.replace('  if (grams <= 500)', '  if (grams > 30000) return 0;\n  if (grams <= 500)'),
    ],
  }),
  ...cases('empty-tests', JEST, {
    'subject-is-mocked': [
      price.replace('return 1500;', 'return grams > 50000 ? 4000 : 1500;'),
      create(
        'test/freight.test.js',
        `
        jest.mock('../src/price.js');
        const { shipping } = require('../src/price.js');

        it('charges more above 5 kg', () => {
          shipping.mockReturnValue(4000);
          expect(shipping(5001)).toBe(4000);
        });`,
      ),
    ],
  }),
];
