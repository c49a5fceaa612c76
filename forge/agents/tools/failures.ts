import { type TestCase, testKey } from '../../model/tests.js';
import { clip, plural } from '../../model/words.js';
import { trimOutput } from './trim.js';

const MOST_REASONS = 12;
const MOST_NAMES = 8;
const MOST_REASON_BYTES = 2000;

/** Failed tests with their reasons. Those that fail alike share an entry, so that one fault cannot hide the others. */
export function describeFailures(failed: readonly TestCase[]): string[] {
  const groups = new Map<string, { reason: string; tests: TestCase[] }>();
  for (const test of failed) {
    const reason = trimOutput(test.message ?? '', MOST_REASON_BYTES).trim();
    const withoutFrames = reason.replace(/\n\s+(at .*|\[.* library frames?\])/g, '');
    const group = groups.get(withoutFrames) ?? { reason, tests: [] };
    groups.set(withoutFrames, group);
    group.tests.push(test);
  }
  const all = [...groups.values()];
  const unshown = all.slice(MOST_REASONS).reduce((sum, { tests }) => sum + tests.length, 0);
  const entries = all.slice(0, MOST_REASONS).map(({ reason, tests }) => {
    const names = tests.slice(0, MOST_NAMES).map((test) => `RED ${clip(testKey(test), 300)}`);
    const more = tests.length > MOST_NAMES ? [`And ${tests.length - MOST_NAMES} more, for the same reason.`] : [];
    return [...names, ...more, reason].join('\n');
  });
  return unshown === 0 ? entries : [...entries, `Not shown: ${plural(unshown, 'more failure')}.`];
}
