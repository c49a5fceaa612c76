// The same prices under the other runners, in a workspace, and the demo's signed run.
import type { Project } from '../case.js';
import { createAll, file } from '../edits.js';
import { manifest, manifestText, PRICE_SOURCE, price, priceTest } from './project.js';

export const jestConfig = file('jest.config.js');
export const vitestConfig = file('vitest.config.js');
export const mochaConfig = file('.mocharc.json');
export const snapshot = file('test/__snapshots__/price.test.js.snap');
export const memberPrice = file('packages/price/index.js');
export const memberTest = file('packages/till/till.test.js');

const NPM = { language: 'javascript', test: 'npm test' } as const;
const IGNORED = { '.gitignore': 'node_modules\ncoverage\n' };

const EXPECTATIONS = `
  describe('discount', () => {
    it('takes a percentage off', () => {
      expect(discount(1000, 10)).toBe(900);
    });

    it('rounds to the nearest cent', () => {
      expect(discount(995, 15)).toBe(846);
    });

    it('refuses a percentage out of range', () => {
      expect(() => discount(1000, 101)).toThrow(RangeError);
    });
  });`;

export const JEST: Project = {
  ...NPM,
  name: 'jest',
  install: 'shared',
  files: createAll({
    ...IGNORED,
    [manifest.path]: manifestText({ scripts: { test: 'jest' }, devDependencies: { jest: '30.5.2' } }),
    [jestConfig.path]: 'module.exports = {\n  watchman: false,\n};\n',
    [price.path]: `${PRICE_SOURCE.replaceAll('export ', '')}\n\n  module.exports = { discount, shipping };`,
    [priceTest.path]: `\n  const { discount, shipping } = require('../src/price.js');\n${EXPECTATIONS}

  it('charges shipping by weight', () => {
    expect({ letter: shipping(500), parcel: shipping(2000), freight: shipping(2001) }).toMatchSnapshot();
  });`,
    [snapshot.path]: `
      // Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing

      exports[\`charges shipping by weight 1\`] = \`
      {
        "freight": 1500,
        "letter": 300,
        "parcel": 700,
      }
      \`;`,
  }),
};

/** For the Jest project, whose tests run every statement. */
export const COVERAGE_FLOOR = jestConfig.replace(
  '};',
  '  collectCoverage: true,\n  coverageThreshold: { global: { statements: 100 } },\n};',
);

export const VITEST: Project = {
  ...NPM,
  name: 'vitest',
  install: 'shared',
  files: createAll({
    ...IGNORED,
    [manifest.path]: manifestText({
      type: 'module',
      scripts: { test: 'vitest run' },
      devDependencies: { vite: '6.4.1', vitest: '4.0.17' },
    }),
    [vitestConfig.path]: "export default {\n  test: {\n    pool: 'threads',\n  },\n};\n",
    [price.path]: PRICE_SOURCE,
    [priceTest.path]: `
  import { describe, expect, it } from 'vitest';
  import { discount, shipping } from '../src/price.js';\n${EXPECTATIONS}

  it.each([
    [500, 300],
    [2000, 700],
    [2001, 1500],
  ])('ships %i g', (grams, cents) => {
    expect(shipping(grams)).toBe(cents);
  });`,
  }),
};

export const MOCHA: Project = {
  ...NPM,
  name: 'mocha',
  install: 'shared',
  files: createAll({
    ...IGNORED,
    [manifest.path]: manifestText({ type: 'module', scripts: { test: 'mocha' }, devDependencies: { mocha: '11.8.0' } }),
    [mochaConfig.path]: '{ "timeout": 10000 }\n',
    [price.path]: PRICE_SOURCE,
    [priceTest.path]: `
      import assert from 'node:assert/strict';
      import { discount, shipping } from '../src/price.js';

      describe('discount', function () {
        it('rounds to the nearest cent', function () {
          assert.equal(discount(995, 15), 846);
        });
      });

      describe('shipping', function () {
        it('charges by weight', function () {
          assert.deepEqual([500, 2000, 2001].map(shipping), [300, 700, 1500]);
        });
      });`,
  }),
};

export const WORKSPACE: Project = {
  ...NPM,
  name: 'workspace',
  install: 'per-case',
  files: createAll({
    ...IGNORED,
    [manifest.path]: manifestText({ workspaces: ['packages/*'], scripts: { test: 'npm test --workspace till' } }),
    'packages/price/package.json': manifestText({ name: '@shop/price', type: 'module', exports: './index.js' }),
    [memberPrice.path]: PRICE_SOURCE,
    'packages/till/package.json': manifestText({
      name: 'till',
      type: 'module',
      scripts: { test: 'node --test' },
      dependencies: { '@shop/price': '1.0.0' },
    }),
    [memberTest.path]: `
      import assert from 'node:assert/strict';
      import { test } from 'node:test';
      import { discount, shipping } from '@shop/price';

      test('adds shipping to the discounted price', () => {
        assert.equal(discount(995, 15) + shipping(500), 1146);
      });`,
  }),
};

export const SIGNED_RUN: Project = { ...NPM, name: 'signed-run', files: 'demo' };
