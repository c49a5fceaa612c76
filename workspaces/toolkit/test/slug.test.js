import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from '../src/index.js';

test('drops accents and punctuation', () => {
  assert.equal(slugify('Crème brûlée!'), 'creme-brulee');
});
