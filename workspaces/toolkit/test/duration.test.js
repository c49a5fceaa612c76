import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDuration, parseDuration } from '../src/index.js';

test('parses an amount and its unit', () => {
  assert.equal(parseDuration('90s'), 90_000);
  assert.equal(parseDuration('2h'), 7_200_000);
});

test('refuses a number with no unit', () => {
  assert.throws(() => parseDuration('90'), RangeError);
});

test('formats the largest unit first', () => {
  assert.equal(formatDuration(5_400_000), '1h30m');
  assert.equal(formatDuration(0), '0ms');
});
