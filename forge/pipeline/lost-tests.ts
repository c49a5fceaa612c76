import { type TestCase, testKey } from '../model/tests.js';

function countBy(
  tests: readonly TestCase[],
  key: (test: TestCase) => string | undefined,
): Map<string | undefined, number> {
  const counts = new Map<string | undefined, number>();
  for (const test of tests.filter(({ status }) => status !== 'skipped'))
    counts.set(key(test), (counts.get(key(test)) ?? 0) + 1);
  return counts;
}

/**
 * Tests that ran `before` and do not run `now`. In a file that nobody `edited`, titles may hold a time or a random
 * value, so there only a fall in their number counts. A red run is `partial`: it stops a chain of runners early.
 */
export function lostTests(
  before: readonly TestCase[],
  now: readonly TestCase[],
  { edited, partial }: { edited: readonly string[]; partial: boolean },
): string[] {
  const [keysBefore, keysNow] = [countBy(before, testKey), countBy(now, testKey)];
  const [filesBefore, filesNow] = [countBy(before, ({ file }) => file), countBy(now, ({ file }) => file)];
  const reported = new Set(now.map(({ file }) => file));
  const lost = before.filter((test) => {
    const { file } = test;
    if ((keysNow.get(testKey(test)) ?? 0) >= (keysBefore.get(testKey(test)) ?? 0)) return false;
    if (file !== undefined && edited.includes(file)) return true;
    if (partial && !reported.has(file)) return false;
    return (filesNow.get(file) ?? 0) < (filesBefore.get(file) ?? 0);
  });
  return [...new Set(lost.map(testKey))];
}
