import { patience, type Setback } from './patience.js';

const sleeps: number[] = [];
const pauses: number[] = [];
const NOW = Date.UTC(2030, 0, 1);

function patient(
  retries: number,
  mayPause = true,
): (headers?: Setback['headers'], isRateLimit?: boolean) => Promise<boolean> {
  sleeps.length = pauses.length = 0;
  const pause = async (until: Date): Promise<boolean> => pauses.push(until.getTime() - NOW) > 0 && mayPause;
  const mayRetry = patience(retries, { pause }, { now: () => NOW, sleep: async (ms) => void sleeps.push(ms) });
  return (headers = {}, isRateLimit = false) => mayRetry({ isRateLimit, headers, why: '' });
}

test('backs off by doubling, up to a minute, and then gives up', async () => {
  const setback = patient(8);
  for (let n = 0; n < 8; n += 1) expect(await setback()).toBe(true);
  expect(await setback()).toBe(false);
  expect([sleeps, pauses]).toEqual([[1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000], []]);
});

test.each([
  [{ 'retry-after': '7' }, 7000],
  [{ 'retry-after': ' 0.5 ' }, 500],
  [{ 'retry-after': '7', 'retry-after-ms': '6500' }, 6500],
  [{ 'retry-after': new Date(NOW + 30_000).toUTCString() }, 30_000],
  [{ 'retry-after': new Date(NOW - 30_000).toUTCString() }, 0],
  [{ 'retry-after': 'soon' }, 1000],
])('obeys %j', async (headers, ms) => {
  expect(await patient(1)(headers, true)).toBe(true);
  expect([sleeps, pauses]).toEqual([[ms], []]);
});

test.each([true, false])('advice to wait long is a pause at once, which the run may refuse (%s)', async (mayPause) => {
  expect(await patient(4, mayPause)({ 'retry-after': '3600' })).toBe(mayPause);
  expect([sleeps, pauses]).toEqual([[], [3_600_000]]);
});

test.each([
  [{}, 300_000],
  [{ 'retry-after': '0' }, 60_000],
])('a rate limit with %j that outlasts the retries is a pause, and they begin afresh', async (headers, ms) => {
  const setback = patient(1);
  for (let n = 0; n < 4; n += 1) expect(await setback(headers, true)).toBe(true);
  expect([sleeps.length, pauses]).toEqual([2, [ms, ms]]);
});

test('absurd advice still gives a date', async () => {
  await patient(1)({ 'retry-after': '9'.repeat(30) }, true);
  expect(pauses).toEqual([365 * 24 * 3_600_000]);
});

test("an abort ends a wait with the signal's reason", async () => {
  const controller = new AbortController();
  const mayRetry = patience(1, { pause: async () => true, signal: controller.signal });
  const waiting = mayRetry({ isRateLimit: true, headers: { 'retry-after': '60' }, why: '' });
  controller.abort(new Error('cancelled'));
  await expect(waiting).rejects.toThrow('cancelled');
});
