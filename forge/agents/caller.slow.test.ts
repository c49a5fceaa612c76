import * as z from 'zod';
import { allowance, assignment, submit, testerScript } from '../../test/support/assignment.js';
import { type MockModel, startMockModel } from '../../test/support/mock-model.js';
import type { Reply } from '../../test/support/mock-wire.js';
import { addUsage, NO_USAGE, type Usage } from '../model/usage.js';
import type { Assignment } from './engine.js';
import { builtinFromEnvironment, modelsFromEnvironment } from './models.js';
import { defineTool } from './tools/define.js';

const PROVIDERS = ['anthropic', 'openai', 'google', 'compatible'] as const;
const DONE: Reply = { calls: [submit()] };
const page = (n: number): Reply => ({ text: `Finding ${n}.`, calls: [{ tool: 'page', input: { n } }] });
const pages = (count: number): Reply[] => Array.from({ length: count }, (_, n) => page(n));

const mocks: MockModel[] = [];
afterEach(() => Promise.all(mocks.splice(0).map((mock) => mock.close())));

interface Setup {
  provider?: (typeof PROVIDERS)[number];
  server?: Parameters<typeof startMockModel>[1];
  env?(mock: MockModel): Record<string, string>;
  caps?: Parameters<typeof allowance>[0];
  given?: Partial<Assignment>;
  filler?: string;
}

async function open(replies: Reply[], setup: Setup = {}) {
  const { provider = 'anthropic', filler = 'x'.repeat(3000) } = setup;
  const mock = await startMockModel(testerScript(...replies), setup.server);
  mocks.push(mock);
  const env = { ...mock.env[provider], ...setup.env?.(mock) };
  const tool = defineTool({
    name: 'page',
    description: 'Reads a page.',
    input: z.object({ n: z.number() }),
    detail: ({ n }) => `#${n}`,
    run: async ({ n }) => `Page ${n}: ${filler}`,
  });
  const books = allowance(setup.caps);
  const base = assignment([tool]);
  const engine = await builtinFromEnvironment(env, modelsFromEnvironment(env, { flags: [], hasTokenCap: false }));
  await engine.vet?.('tester', setup.given?.model);
  return {
    mock,
    session: engine.open({ ...base, allowance: books, ...setup.given }),
    booked: books.booked,
    bodies: () => mock.requests.map(({ body }) => JSON.parse(body)),
    notices: () => base.events.flatMap((event) => (event.type === 'notice' ? event.text : [])),
  };
}

describe.each(PROVIDERS)('through the %s client', (provider) => {
  test('each request is reserved first, sent with its output limit, and settled', async () => {
    // The worst tokenizer there can be: a token for every byte, the wire's own syntax included.
    const usage = ({ body }: { body: string }) => ({ input: Buffer.byteLength(body), cached: 0, output: 10 });
    const seen: unknown[] = [];
    const { session, booked, bodies } = await open([...pages(4), DONE], {
      provider,
      filler: '𝔘\u0001"語'.repeat(500),
      caps: { output: 2000 },
      server: { usage, beforeReply: () => void seen.push(booked.at(-1)?.end) },
    });
    expect((await session.work()).status).toBe('done');

    expect(seen).toEqual(Array(5).fill('open'));
    const limits = bodies().map(
      (body) => body.max_tokens ?? body.max_output_tokens ?? body.generationConfig.maxOutputTokens,
    );
    expect(limits).toEqual(Array(5).fill(2000));
    const used = booked.map(({ end }) => end as Usage);
    for (const [index, { call }] of booked.entries()) {
      expect(call.inputTokens).toBeGreaterThanOrEqual(used[index]?.inputTokens ?? Number.NaN);
      expect(call.worstCost(call.inputTokens, 2000)).toBeGreaterThanOrEqual(used[index]?.cost ?? Number.NaN);
    }
    expect(session.usage()).toEqual(used.reduce(addUsage, NO_USAGE));
  });

  test('a reply that reports no usage counts as all that was reserved', async () => {
    const { session, booked, notices } = await open([DONE], { provider, server: { usage: false } });
    await session.work();
    const { call, outputTokens } = booked[0] as (typeof booked)[number];
    const cost = call.worstCost(call.inputTokens, outputTokens);
    expect(booked[0]?.end).toEqual({ inputTokens: call.inputTokens, cachedTokens: 0, outputTokens, cost });
    expect(notices()).toEqual([expect.stringContaining('did not say what a call used')]);
  });

  test('each request begins with the last, so that a cache can serve it', async () => {
    const { session, bodies } = await open([page(1), { calls: [] }, DONE, page(2), DONE], { provider });
    await session.work();
    await session.work('Again.');
    const prompts = bodies().map((body) => {
      const parts = [
        body.tools,
        body.system,
        body.systemInstruction,
        ...(body.messages ?? body.input ?? body.contents),
      ];
      return JSON.stringify(parts, (key, value) => (key === 'cache_control' ? undefined : value)).slice(0, -1);
    });
    expect(prompts).toHaveLength(5);
    for (const [index, prompt] of prompts.slice(1).entries())
      expect(prompt.startsWith(prompts[index] ?? '?')).toBe(true);
  });

  test('a history that the provider finds too long is shortened, and stays short', async () => {
    const { session, mock, booked } = await open([...pages(20), DONE], { provider, server: { contextBytes: 25_000 } });
    expect((await session.work()).status).toBe('done');
    expect(booked.filter(({ end }) => end === 'released')).toHaveLength(1);
    expect(booked).toHaveLength(mock.requests.length);
    expect(mock.requests.at(-1)?.results.at(-1)).toBe(`Page 19: ${'x'.repeat(3000)}`);
  });
});

describe('reservations', () => {
  test('nothing is sent when the budget has no room', async () => {
    const { session, mock } = await open(pages(9), { caps: { steps: 2 } });
    expect(await session.work()).toEqual({ status: 'over-budget', summary: 'The cap of 2 steps is reached.' });
    expect(mock.requests).toHaveLength(2);
  });

  test.each([
    ['anthropic', 'builds on the last count', 0, 12_000],
    ['compatible', 'never trusts the last count', 27_000, 40_000],
  ] as const)('that of a long conversation with %s %s', async (provider, _how, least, most) => {
    const { session, booked } = await open([...pages(9), DONE], { provider });
    await session.work();
    expect(booked.at(-1)?.call.inputTokens).toBeGreaterThan(least);
    expect(booked.at(-1)?.call.inputTokens).toBeLessThan(most);
  });

  test.each([
    [429, 'released'],
    [529, 'released'],
    [503, 'released'],
    [{ status: 503, body: 'upstream reset' }, 'spent'],
    [500, 'spent'],
    [504, 'spent'],
    [408, 'spent'],
    [{ status: 200, body: '<html>' }, 'spent'],
    [{ status: 0 }, 'spent'],
  ])('after %j the first is %s, and the retry has its own', async (failure, fate) => {
    const { session, booked } = await open([DONE], { server: { failures: [failure] } });
    expect((await session.work()).status).toBe('done');
    const whole = expect.objectContaining({ inputTokens: booked[0]?.call.inputTokens, outputTokens: 16_384 });
    expect(booked.map(({ end }) => end)).toEqual([
      fate === 'spent' ? whole : fate,
      expect.objectContaining({ outputTokens: 100 }),
    ]);
    expect(session.usage().outputTokens).toBe(fate === 'spent' ? 16_484 : 100);
  });

  test('one that reached no server is released', async () => {
    const { session, mock, booked } = await open([], { env: () => ({ FORGEGATE_MAX_RETRIES: '0' }) });
    await mock.close();
    expect((await session.work()).status).toBe('failed');
    expect(booked.map(({ end }) => end)).toEqual(['released']);
  });

  test('a call that hangs ends on abort, and counts as spent', async () => {
    const controller = new AbortController();
    const beforeReply = () => new Promise<void>(() => controller.abort(new Error('cancelled')));
    const { session, booked } = await open([DONE], { server: { beforeReply }, given: { signal: controller.signal } });
    await expect(session.work()).rejects.toThrow('cancelled');
    expect(booked.map(({ end }) => end)).toMatchObject([{ outputTokens: 16_384 }]);
  });
});

describe('rate limits', () => {
  const error = (fields: object): string =>
    JSON.stringify({ error: { message: 'Check your billing details.', ...fields } });

  test.each([
    ['anthropic', { status: 429, headers: { 'retry-after': '600' } }],
    [
      'google',
      { status: 429, headers: {}, body: error({ code: 429, status: 'X', details: [{ retryDelay: '600s' }] }) },
    ],
  ] as const)('a long one at %s pauses the run, with nothing reserved meanwhile', async (provider, failure) => {
    const paused: unknown[] = [];
    const pause = async (until: Date, why: string) =>
      paused.push(Math.ceil((until.getTime() - Date.now()) / 300_000), why, booked[0]?.end) > 0;
    const { session, booked } = await open([DONE], { provider, server: { failures: [failure] }, given: { pause } });
    expect((await session.work()).status).toBe('done');
    expect(paused).toEqual([2, expect.stringContaining('was rate-limited'), 'released']);
  });

  test('an empty account is not waited for', async () => {
    const failures = [{ status: 429, body: error({ code: 'insufficient_quota' }) }];
    const { session } = await open([DONE], {
      provider: 'openai',
      server: { failures },
      given: { pause: async () => true },
    });
    expect(await session.work()).toEqual({ status: 'failed', summary: expect.stringContaining('out of credit') });
  });
});

describe('prompt caching', () => {
  test("Anthropic gets marks after the instructions, the brief, the last request's end and the end", async () => {
    const { session, bodies } = await open([...pages(3), DONE]);
    await session.work();
    const { system, messages } = bodies().at(-1);
    const isMarked = (blocks: { cache_control?: object }[]): boolean => blocks.at(-1)?.cache_control !== undefined;
    expect(system[0].cache_control).toEqual({ type: 'ephemeral' });
    const marks = messages.map(({ content }: { content: [] }) => isMarked(content));
    expect(marks).toEqual([true, false, false, false, true, false, true]);
  });

  test('OpenAI gets one key for a stage, and another for another brief', async () => {
    const keys = async (brief: string): Promise<string[]> => {
      const { session, bodies } = await open([page(1), DONE], { provider: 'openai', given: { brief } });
      await session.work();
      return bodies().map((body) => body.prompt_cache_key);
    };
    const [[first, second], [other]] = [await keys('One.'), await keys('Two.')];
    expect([first, second === first, other === first]).toEqual([
      expect.stringMatching(/^forgegate-\w{32}$/),
      true,
      false,
    ]);
  });

  test("OpenRouter is asked to cache for Anthropic's models, and its writes are paid for", async () => {
    const { session, bodies } = await open([DONE], {
      env: ({ url, key }) => ({
        FORGEGATE_MODEL: 'openrouter/anthropic/x',
        FORGEGATE_PRICES: '{ openrouter/*: { input: 0, output: 0, cacheWrite: 1000 } }',
        OPENROUTER_API_KEY: key,
        OPENROUTER_BASE_URL: `${url}/v1`,
      }),
      server: { garble: (json) => json.replace('"cached_tokens"', '"cache_write_tokens":500,$&') },
    });
    await session.work();
    expect([bodies()[0].cache_control, session.usage().cost]).toEqual([{ type: 'ephemeral' }, 0.5]);
  });
});

describe('compaction', () => {
  test("keeps the brief, the controller's reasons, a digest and the latest work", async () => {
    const { session, mock, notices } = await open([DONE, ...pages(30), DONE], {
      env: () => ({ FORGEGATE_CONTEXT_TOKENS: '10000' }),
    });
    await session.work();
    expect((await session.work('AC-2 has no test.')).status).toBe('done');
    const { body = '', results = [] } = mock.requests.at(-1) ?? {};
    for (const kept of ['The task.', 'You said: Finding 0.', '- page #0', 'Page 29', 'Page 28'])
      expect(body).toContain(kept);
    expect(results.join()).not.toContain('Page 0');
    for (const request of mock.requests.slice(1)) expect(request.body.split('AC-2 has no test.')).toHaveLength(2);
    expect(Math.max(...mock.requests.map((request) => request.body.length))).toBeLessThan(31_000);
    expect(notices().length).toBeLessThan(8);
  });

  test('cuts a single result that is too long', async () => {
    const { session, mock } = await open([page(1), DONE], {
      filler: 'y'.repeat(100_000),
      server: { contextBytes: 20_000 },
    });
    expect((await session.work()).status).toBe('done');
    expect(mock.requests.at(-1)?.results).toEqual([expect.stringMatching(/^Page 1: y+\n\[\d+ bytes cut/)]);
  });

  test('a brief that can never fit fails, after shorter replies have been tried', async () => {
    const { session, bodies } = await open([DONE], { server: { contextBytes: 100 } });
    expect(await session.work()).toEqual({ status: 'failed', summary: expect.stringContaining('cannot hold') });
    expect(bodies().map((body) => body.max_tokens)).toEqual([16_384, 8192, 4096, 2048, 1024]);
  });
});

describe('garbage', () => {
  test.each([
    ['{"n": 1', /not a valid JSON object/],
    ['null', /does not fit page/],
    ['[1]', /does not fit page/],
  ])('the input %s is answered, and is not sent back', async (input, result) => {
    const garble = (json: string): string => json.replace(JSON.stringify('{"n":1}'), JSON.stringify(input));
    const { session, mock, bodies } = await open([page(1), DONE], { provider: 'compatible', server: { garble } });
    expect((await session.work()).status).toBe('done');
    expect(mock.requests[1]?.results).toEqual([expect.stringMatching(result)]);
    expect(bodies()[1].messages[2].tool_calls[0].function.arguments).toBe('{}');
  });

  test('a name that no provider takes, and blank text, are not sent back', async () => {
    const { session, bodies } = await open([{ text: ' \n', calls: [{ tool: 'a b<c>', input: {} }] }, DONE]);
    await session.work();
    expect(bodies()[1].messages[1].content).toMatchObject([{ type: 'tool_use', name: 'a_b_c_' }]);
  });

  test.each(['', '{}', '{"choices":[]}', 'null'])('the body %j, every time, fails', async (body) => {
    const { session, booked } = await open(pages(9), {
      provider: 'compatible',
      server: { garble: () => body },
      env: () => ({ FORGEGATE_MAX_RETRIES: '0' }),
    });
    expect(await session.work()).toEqual({ status: 'failed', summary: expect.stringContaining('no usable answer') });
    expect(booked.map(({ end }) => end)).toMatchObject([{ outputTokens: 8192 }]);
  });

  test.each([
    [undefined, 'failed', /cut off at the output limit.*REPLY_TOKENS/],
    [1500, 'over-budget', /too little for a whole reply/],
  ])('replies that are all cut off, with the limit %s, end as %s', async (output, status, summary) => {
    const { session } = await open(pages(9), { caps: { output }, server: { cutOff: [1, 2, 3, 4, 5] } });
    expect(await session.work()).toEqual({ status, summary: expect.stringMatching(summary) });
  });

  test('a model in a loop is warned before it is stopped', async () => {
    const { session, mock } = await open(Array(9).fill(page(1)));
    expect((await session.work()).status).toBe('blocked');
    expect(mock.requests.map(({ body }) => body.includes('You are repeating'))).toEqual([
      false,
      false,
      false,
      true,
      true,
    ]);
  });
});

test('the user is told once when a wished model is passed over', async () => {
  const { session, notices } = await open([DONE, DONE], { given: { model: 'openai/gpt-5.4' } });
  await session.work();
  await session.work('Again.');
  expect(notices()).toEqual([expect.stringContaining('The repository asks for openai/gpt-5.4')]);
});

test('an abort ends the work even while a tool hangs', async () => {
  const controller = new AbortController();
  const run = () => new Promise<string>(() => setImmediate(() => controller.abort(new Error('cancelled'))));
  const tools = [defineTool({ name: 'page', description: 'Hangs.', input: z.object({}), detail: () => '', run })];
  const { session } = await open([page(1)], { given: { tools, signal: controller.signal } });
  await expect(session.work()).rejects.toThrow('cancelled');
});
