import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chunk } from '../src/index.js';

test('leaves the remainder in the last chunk', () => {
  assert.deepEqual(chunk([1, 2, 3], 2), [[1, 2], [3]]);
});

test('refuses a size below one', () => {
  assert.throws(() => chunk([1], 0), RangeError);
});
