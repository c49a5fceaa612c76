import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { countingAllowance } from '../../../../test/support/external.js';
import { REAL_KEY, startStreamingModel } from '../../../../test/support/streaming-model.js';
import { tempDir } from '../../../../test/support/temp.js';
import { OverBudget } from '../../../runs/allowance.js';
import { modelsFromEnvironment } from '../../models.js';
import { ModelProxy } from './server.js';

const proxies = [];
afterEach(() => Promise.all(proxies.splice(0).map((proxy) => proxy.close())));

/** Each kind of token shows in the cost. */
const price = ({ input, cacheRead, cacheWrite, output }) =>
  input - cacheRead + cacheWrite + cacheRead / 10 + output * 5;

async function start(provider, script, { allowance = countingAllowance(), pause = async () => false } = {}) {
  const upstream = await startStreamingModel(Array.isArray(script) ? { any: script } : script);
  const env = { ...upstream.env[provider], FORGEGATE_MODEL: `${provider}/chosen`, FORGEGATE_MAX_RETRIES: '1' };
  const model = { ...(await modelsFromEnvironment(env, { flags: [], hasTokenCap: true }).load('tester')), price };
  const [events, halts] = [[], []];
  const assignment = { allowance, pause, onEvent: (event) => events.push(event) };
  const player = { engine: 'command', model: model.name, scripted: false };
  const proxy = new ModelProxy({ model, player, assignment, onSpent: () => {} }, (reason) => halts.push(reason));
  const socketPath = join(tempDir(), 's');
  await proxy.listen(socketPath);
  proxies.push(proxy);
  const post = (path, body = {}, { method = 'POST', headers = {} } = {}) =>
    new Promise((resolve, reject) => {
      const options = { socketPath, path, method, headers: { authorization: `Bearer ${proxy.token}`, ...headers } };
      request(options, (response) =>
        text(response).then((text) => resolve({ status: response.statusCode, text }), reject),
      )
        .on('error', reject)
        .end(method === 'GET' ? undefined : JSON.stringify(body));
    }).catch(() => ({ status: 'cut off', text: '' }));
  return { proxy, post, events, halts, sent: upstream.requests, ends: () => allowance.entries.map(({ end }) => end) };
}

const METERED = { inputTokens: 1000, cachedTokens: 200, outputTokens: 100, cost: 800 + 20 + 500 };
const ROUTES = [
  ['anthropic', '/v1/messages', 'max_tokens'],
  ['openai', '/v1/responses', 'max_output_tokens'],
  ['openai', '/v1/chat/completions', 'max_completion_tokens'],
];

describe.each(ROUTES)('%s at %s', (provider, path, limit) => {
  test.each([false, true])('with stream %s pins, clamps and meters a call, and hides the key', async (stream) => {
    const allowance = countingAllowance({ output: 3000 });
    const { post, sent, ends, events, proxy } = await start(provider, [{ say: `It is ${REAL_KEY}.` }], { allowance });

    const headers = { 'openai-project': 'another' };
    const answer = await post(path, { model: 'dearer', stream, [limit]: 100_000 }, { headers });

    expect(answer).toEqual({ status: 200, text: expect.stringContaining('It is [redacted].') });
    expect(sent[0].body).toMatchObject({ model: 'chosen', [limit]: 3000 });
    expect(JSON.stringify(sent[0])).not.toMatch(new RegExp(`another|100000|${proxy.token}`));
    expect(ends()).toEqual([METERED]);
    expect(events).toEqual([expect.objectContaining({ type: 'model-step', usage: METERED })]);
  });

  test.each([
    [{ breakOff: true }, 'cut off'],
    [{ noUsage: true }, 200],
  ])('charges %j all the output that was reserved', async (answer, status) => {
    const { post, ends } = await start(provider, [answer]);

    expect((await post(path, { stream: true, [limit]: 5000 })).status).toBe(status);
    expect(ends()).toEqual([expect.objectContaining({ outputTokens: 5000 })]);
    expect(ends()[0].inputTokens).toBeGreaterThanOrEqual(1000);
  });
});

test('passes nothing on without the token, or to any other route', async () => {
  const { post, sent, ends } = await start('anthropic', []);

  expect((await post('/v1/messages', {}, { headers: { authorization: 'Bearer guess' } })).status).toBe(401);
  expect((await post('/v1/messages', {}, { method: 'GET' })).status).toBe(404);
  for (const path of ['/v1/files', '/v1/messages/batches', '/v1/messages/../files', '/v1/responses']) {
    expect((await post(path)).status).toBe(404);
  }
  expect(await post('/v1/messages', { tools: [{ type: 'web_search_20250305' }] })).toEqual({
    status: 400,
    text: expect.stringContaining('web_search_20250305'),
  });
  expect([sent, ends()]).toEqual([[], []]);
});

test('counts tokens for nothing', async () => {
  const { post, sent, ends } = await start('anthropic', []);

  expect(await post('/v1/messages/count_tokens?beta=true')).toEqual({ status: 200, text: '{"input_tokens":1000}' });
  expect(sent).toMatchObject([{ path: '/v1/messages/count_tokens', body: { model: 'chosen' } }]);
  expect(ends()).toEqual([]);
});

test('keeps a budget for thinking below a clamped limit', async () => {
  const { post, sent } = await start('anthropic', [], { allowance: countingAllowance({ output: 3000 }) });
  await post('/v1/messages', { max_tokens: 32_000, thinking: { type: 'enabled', budget_tokens: 31_999 } });
  expect(sent[0].body.thinking).toEqual({ type: 'enabled', budget_tokens: 2999 });
});

test('lets no call past the cap, though they come at once', async () => {
  const { post, sent, halts } = await start('openai', [], { allowance: countingAllowance({ calls: 2 }) });

  await Promise.all(Array.from({ length: 5 }, () => post('/v1/responses')));

  expect(sent).toHaveLength(2);
  expect(halts).toEqual([expect.any(OverBudget)]);
});

test('retries by itself, pauses for a long rate limit, and reserves anew each time', async () => {
  const pauses = [];
  const { post, ends } = await start(
    'openai',
    [
      { status: 529, headers: { 'retry-after': '0' } },
      { status: 429, headers: { 'retry-after': '7200' } },
    ],
    { pause: async (until) => pauses.push(until) > 0 },
  );
  const before = Date.now();

  expect((await post('/v1/responses')).status).toBe(200);
  expect(ends()).toEqual(['released', 'released', METERED]);
  expect(pauses.map((until) => until.getTime() >= before + 7_200_000)).toEqual([true]);
});

test.each([
  [{ status: 401, message: `Bad key ${REAL_KEY}` }, 'refused the key'],
  [{ status: 429, headers: { 'retry-after': '7200' } }, 'rate-limited'],
  [{ status: 429, message: 'insufficient_quota' }, 'insufficient_quota'],
  [{ status: 307, headers: { location: '/v1/elsewhere' } }, 'HTTP 307'],
])('ends the program after %j', async (answer, why) => {
  const { post, halts, sent, ends } = await start('openai', [answer]);

  expect((await post('/v1/responses')).status).toBe('cut off');
  expect(halts[0].message).toContain(why);
  expect(halts[0].message).not.toContain(REAL_KEY);
  expect([sent.length, ends()]).toEqual([1, ['released']]);
});

test.each([{ status: 504 }, { status: 408 }, { status: 503, page: 'upstream reset' }])(
  'charges %j, since the model may have worked',
  async (failure) => {
    const { post, ends } = await start('openai', [{ ...failure, headers: { 'retry-after': '0' } }]);
    await post('/v1/responses', { max_output_tokens: 4000 });
    expect(ends()).toEqual([expect.objectContaining({ outputTokens: 4000 }), METERED]);
  },
);

test('hands a fault in the request back, without the key, but not for ever', async () => {
  const { post, halts, sent } = await start('openai', () => ({ status: 400, message: `Too long for ${REAL_KEY}` }));

  expect(await post('/v1/responses')).toEqual({
    status: 400,
    text: expect.stringContaining('Too long for [redacted]'),
  });
  while (halts.length === 0 && sent.length < 50) await post('/v1/responses');
  expect(sent).toHaveLength(20);
  expect(halts[0].message).toContain('20 model calls in a row failed');
});

test('settles a call that is under way when it closes', async () => {
  let arrived = () => {};
  const hasArrived = new Promise((resolve) => {
    arrived = resolve;
  });
  const { post, proxy, ends, halts } = await start('openai', () => arrived() ?? { hang: true });
  const answer = post('/v1/responses', { max_output_tokens: 4000 });
  await hasArrived;

  await proxy.close();

  expect(ends()).toEqual([expect.objectContaining({ outputTokens: 4000 })]);
  expect([(await answer).status, halts]).toEqual(['cut off', []]);
});
