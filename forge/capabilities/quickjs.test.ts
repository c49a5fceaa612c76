import { setImmediate as nextTurn } from 'node:timers/promises';
import { shippedCapabilities } from './drafts.js';
import { LIMITS } from './limits.js';
import { callCapability, prove } from './prove.js';
import { runInQuickJs } from './quickjs.js';
import { staticProblems } from './static-policy.js';

const body = (code: string, payload: unknown = null) => runInQuickJs(`function run(payload) { ${code} }`, payload);

test.each([
  ['a loop', 'for (;;) {}', /too many steps|more than 3 s/],
  ['a loop that catches the interrupt', 'for (;;) try { for (;;) {} } catch {}', /too many steps|more than 3 s/],
  ['a regular expression that backtracks', "return /^(a+)+$/.test('a'.repeat(60) + '!')", /steps|more than 3 s/],
  ['large allocations', 'const all = []; for (;;) all.push(new Uint8Array(1e6));', /64 MB/],
  ['small allocations', 'let list; for (;;) list = { list, a: [1, 2, 3] };', /64 MB|more than 3 s/],
  ['a string that doubles', "let text = 'a'; for (;;) text = [text, text].join('');", /64 MB/],
  ['recursion', 'return run(payload) + 1', /stack/],
  ['a huge result', "return 'a'.repeat(2e6)", /too large/],
  ['no result', '', /returned nothing/],
  ['NaN', 'return { a: NaN }', /not JSON/],
  ['a symbol', 'return Symbol()', /not JSON/],
  ['the host by name', 'return process.env', /process.* not defined/],
  ['a module', "return require('fs')", /require.* not defined/],
  ['the clock', 'return Date.now()', /Date.* not defined/],
])('%s is stopped, and the next call works', async (_, code, why) => {
  expect(await body(code)).toEqual({ stopped: expect.stringMatching(why) });
  expect(await body('return payload + 1', 1)).toEqual({ value: 2 });
});

test('what gets past the static policy still finds nothing of the host', async () => {
  const code =
    "const all = payload['const' + 'ructor']['const' + 'ructor']('return this')(); return [Object.keys(all), ...payload.map((name) => typeof all[name]), typeof Math['random']]";
  expect(await staticProblems(`function run(payload) { ${code} }`)).toEqual([]);
  expect(await body(code, ['process', 'require', 'fetch', 'std', 'os', 'Date', 'performance'])).toEqual({
    value: [['run'], ...Array(8).fill('undefined')],
  });
});

test('no state outlives a call, and any text comes back as it was', async () => {
  const code = 'Object.prototype.seen = (({}).seen ?? 0) + 1; return [({}).seen, payload]';
  const payload = JSON.parse('{"__proto__": "a\\u0000b \\ud800 😀"}');
  for (const _ of [1, 2])
    expect(JSON.stringify(await body(code, payload))).toBe(JSON.stringify({ value: [1, payload] }));
  expect(await body("throw new Error('no')")).toEqual({ threw: 'no' });
});

test.each([
  ["import fs from 'fs';", 'uses import'],
  ["const load = () => import('fs');", 'uses import'],
  ['const { env } = process;', 'uses process'],
  ['const all = { globalThis };', 'uses globalThis'],
  ['const make = [].constructor;', 'uses .constructor'],
  ['const dice = Math.random();', 'uses Math.random'],
  ['async function later() {}', 'uses async'],
  ['const a = (;', 'not valid JavaScript'],
])('the static policy refuses %s', async (line, why) => {
  expect((await staticProblems(`${line}\nfunction run() { return 1; }`)).join()).toContain(why);
});

test('the static policy allows such names for own variables, keys and text, and needs run', async () => {
  expect(
    await staticProblems(
      "function run({ os }, process) { const window = { fetch: 'eval' }; return window.fetch + os + process; }",
    ),
  ).toEqual([]);
  expect(await staticProblems('const run = 1;')).toEqual([expect.stringContaining('top-level')]);
});

test.each([...shippedCapabilities()])('the shipped %s passes its proofs', async (_, definition) => {
  expect((await prove(definition, [])).problems).toEqual([]);
});

test.each([...shippedCapabilities()].filter(([, { input }]) => input.type === 'string'))(
  '%s takes long and awkward texts',
  async (_, definition) => {
    for (const text of [
      '1 '.repeat(5000),
      `invoice no${' '.repeat(50_000)}!`,
      'An ordinary line, no. 7.\n'.repeat(3900),
    ])
      expect(await callCapability(definition, text)).toHaveProperty('value');
  },
);

test('time in which the host is busy is not held against the function', async () => {
  await body('return 0');
  await nextTurn();
  const result = body('return payload + 1', 1);
  // Lets the call begin, without letting its answer in.
  for (let turn = 0; turn < 20; turn++) await Promise.resolve();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LIMITS.seconds * 1000 + 200);
  expect(await result).toEqual({ value: 2 });
});
