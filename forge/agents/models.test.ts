import { assignment, builtinOn, submit, testerScript } from '../../test/support/assignment.js';
import { type MockModel, startMockModel } from '../../test/support/mock-model.js';
import { tempDir } from '../../test/support/temp.js';
import { ForgeError } from '../model/errors.js';
import { AGENT_ROLES } from '../model/roles.js';
import { hostRunner } from '../sandbox/host.js';
import type { Submission, Tool } from './engine.js';
import { workspaceTools } from './tools/workspace.js';

type Env = Record<string, string>;

const mocks: MockModel[] = [];
afterEach(() => Promise.all(mocks.splice(0).map((mock) => mock.close())));

async function start(...args: Parameters<typeof startMockModel>): Promise<MockModel> {
  const mock = await startMockModel(...args);
  mocks.push(mock);
  return mock;
}

async function work(env: Env, tools: Tool[] = []): Promise<Submission> {
  return (await builtinOn(env)).open(assignment(tools)).work();
}

function toolsOver(files: Env): Tool[] {
  const dir = tempDir(files);
  return workspaceTools({ dir, writable: dir, readable: [], runner: hostRunner({}), refuseWrite: () => undefined });
}

const SUBMITS = testerScript({ calls: [submit()] });
const FREE = { FORGEGATE_PRICES: '{ ollama/*: 0, nvidia/*: 0 }' };
const READ = { tool: 'read_file', input: { path: 'a.txt' } };

describe.each([
  // Dollars for 800 fresh, 200 cached and 100 output tokens, from each model's list prices per million.
  ['anthropic', 'ANTHROPIC_API_KEY', (800 * 3 + 200 * 0.3 + 100 * 15) / 1e6],
  ['openai', 'OPENAI_API_KEY', (800 * 2.5 + 200 * 0.25 + 100 * 15) / 1e6],
  ['google', 'GEMINI_API_KEY', (800 * 1.5 + 200 * 0.15 + 100 * 9) / 1e6],
  ['compatible', 'FORGEGATE_COMPATIBLE_API_KEY', 0],
] as const)('the %s client', (provider, keyVariable, stepCost) => {
  test('carries a conversation with tools, a nudge, errors and feedback, and meters it', async () => {
    const mock = await start(
      testerScript(
        { text: 'Reading.', calls: [READ, { tool: 'teleport', input: {} }] },
        { calls: [] },
        { calls: [submit('First try'), READ] },
        { calls: [submit('Second try')] },
      ),
    );
    const session = (await builtinOn(mock.env[provider])).open(assignment(toolsOver({ 'a.txt': 'hello' })));

    expect(await session.work()).toEqual({ status: 'done', summary: 'First try' });
    expect(await session.work('AC-2 has no test.')).toEqual({ status: 'done', summary: 'Second try' });

    const last = mock.requests.at(-1);
    expect(last).toMatchObject({ provider, role: 'tester', body: expect.stringContaining('AC-2 has no test.') });
    expect(last?.tools).toEqual(expect.arrayContaining(['read_file', 'run_command', 'submit']));
    expect(last?.results).toEqual([
      '1\thello',
      expect.stringContaining('There is no tool teleport'),
      'Submitted.',
      'Not run: it came after submit.',
    ]);
    expect(last?.body).not.toContain(mock.key);
    expect(session.player).toEqual({ engine: 'builtin', model: mock.env[provider].FORGEGATE_MODEL, scripted: false });
    expect(session.usage()).toEqual({
      inputTokens: 4000,
      cachedTokens: 800,
      outputTokens: 400,
      cost: expect.closeTo(4 * stepCost, 8),
    });
  });

  test.each(['a-wrong-key-0042', 'k3y'])('names the variable when the key %s is refused, and hides it', async (key) => {
    const mock = await start(SUBMITS);
    const { status, summary } = await work({ ...mock.env[provider], [keyVariable]: key });
    expect(status).toBe('failed');
    expect(summary).toMatch(new RegExp(`refused the key .*\\[redacted\\].*Set ${keyVariable}`));
    expect(summary).not.toContain(key);
  });

  test('gets past a rate limit and a server error', async () => {
    const mock = await start(SUBMITS, { failures: [429, 503] });
    expect((await work(mock.env[provider])).status).toBe('done');
  });

  test('says so when nothing listens', async () => {
    const mock = await startMockModel(SUBMITS);
    await mock.close();
    expect(await work({ ...mock.env[provider], FORGEGATE_MAX_RETRIES: '0' })).toEqual({
      status: 'failed',
      summary: expect.stringMatching(/could not be reached \(ECONNREFUSED\).*_BASE_URL/),
    });
  });

  test('runs no call of a reply that was cut off', async () => {
    const mock = await start(testerScript({ calls: [submit('Half')] }, { calls: [submit('Whole')] }), { cutOff: [1] });
    expect((await work(mock.env[provider])).summary).toBe('Whole');
    expect(mock.requests[1]?.results).toEqual([expect.stringContaining('hit the output limit')]);
  });
});

test.each([
  [[404], 1, /was not found .*Check the model's name/],
  [[402], 1, /out of credit/],
  [Array(9).fill(429), 5, /was rate-limited after 5 attempts/],
  [Array(9).fill(500), 5, /failed on its server after 5 attempts/],
])('the answers %j end the work after %i requests', async (failures, requests, summary) => {
  const mock = await start(SUBMITS, { failures });
  expect(await work(mock.env.anthropic)).toEqual({ status: 'failed', summary: expect.stringMatching(summary) });
  expect(mock.requests).toHaveLength(requests);
});

test("a tool's result never shows the model one of the operator's secrets", async () => {
  const mock = await start(testerScript({ calls: [READ] }, { calls: [submit()] }));
  await work({ ...mock.env.openai, WEBHOOK_SECRET: 'planted-value' }, toolsOver({ 'a.txt': 'x planted-value y' }));
  expect(mock.requests[1]?.results).toEqual(['1\tx [redacted] y']);
});

test('asks OpenAI to store nothing and to keep optional inputs optional', async () => {
  const mock = await start(SUBMITS);
  await work(mock.env.openai);
  const body = JSON.parse(mock.requests[0]?.body ?? '');
  expect(body).toMatchObject({ store: false, max_output_tokens: 16_384, tools: [{ name: 'submit', strict: false }] });
});

test('declares no ceiling that would overflow the grammar of a local server, and enforces them all the same', async () => {
  const long = { tool: 'read_file', input: { path: 'a'.repeat(5000) } };
  const mock = await start(testerScript({ calls: [long] }, { calls: [submit()] }));
  await work(mock.env.compatible, toolsOver({}));
  expect(mock.requests[0]?.body).not.toMatch(/"maxLength"|"maximum"/);
  expect(mock.requests[1]?.results).toEqual([expect.stringContaining('4096')]);
});

test('an abort during a model call rejects', async () => {
  const controller = new AbortController();
  const mock = await start(SUBMITS, { beforeReply: () => controller.abort(new Error('cancelled')) });
  const engine = await builtinOn(mock.env.anthropic);
  await expect(engine.open({ ...assignment(), signal: controller.signal }).work()).rejects.toThrow('cancelled');
});

describe('choosing models', () => {
  test.each([
    ['ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', '/v1/', 'anthropic/'],
    ['OPENAI_API_KEY', 'OPENAI_BASE_URL', '/v1', 'openai/'],
    ['GOOGLE_API_KEY', 'GOOGLE_GEMINI_BASE_URL', '', 'google/'],
    ['OPENROUTER_API_KEY', 'OPENROUTER_BASE_URL', '/v1', 'openrouter/'],
  ])('%s alone picks a model whose price is known', async (keyVariable, urlVariable, path, prefix) => {
    const mock = await start(SUBMITS);
    const engine = await builtinOn({ [keyVariable]: mock.key, [urlVariable]: mock.url + path });
    const session = engine.open(assignment());
    expect((await session.work()).status).toBe('done');
    expect(session.player.model).toMatch(new RegExp(`^${prefix}`));
    expect(session.usage().cost).toBeGreaterThan(0);
  });

  test.each([
    ['ollama/qwen3:8b', 'OLLAMA', '', 'qwen3:8b'],
    ['nvidia/meta/llama-3.3-70b-instruct', 'NVIDIA', '/v1', 'meta/llama-3.3-70b-instruct'],
  ])('%s is sent by its own id', async (model, prefix, path, id) => {
    const mock = await start(SUBMITS);
    await work({
      ...FREE,
      FORGEGATE_MODEL: model,
      [`${prefix}_API_KEY`]: mock.key,
      [`${prefix}_BASE_URL`]: mock.url + path,
    });
    expect(mock.requests.map((request) => request.model)).toEqual([id]);
  });

  test.each([
    [[], ['all', 'all', 'tester', 'all', 'all']],
    [['reviewer=ollama/r'], ['all', 'all', 'tester', 'all', 'r']],
    [
      ['spec=ollama/s', 'ollama/a=b'],
      ['s', 'a=b', 'a=b', 'a=b', 'a=b'],
    ],
  ])('the flags %j go before the variables', async (models, ids) => {
    const { url } = await start(SUBMITS);
    const env = {
      ...FREE,
      OLLAMA_BASE_URL: url,
      FORGEGATE_MODEL: 'ollama/all',
      FORGEGATE_MODEL_TESTER: 'ollama/tester',
    };
    const engine = await builtinOn(env, { models });
    const chosen = AGENT_ROLES.map((role) => engine.open(assignment([], role)).player.model);
    expect(chosen).toEqual(ids.map((id) => `ollama/${id}`));
  });

  test.each<[Env, RegExp]>([
    [{}, /^No model is set for the spec role\. Set one of ANTHROPIC_API_KEY/],
    [{ ANTHROPIC_API_KEY: '', FORGEGATE_MODEL: '' }, /^No model is set/],
    [{ FORGEGATE_MODEL_SPEC: 'ollama/x' }, /No model is set for the architect role/],
    [{ FORGEGATE_MODEL: 'gpt-5' }, /Write PROVIDER\/ID/],
    [{ FORGEGATE_MODEL: 'constructor/x' }, /Write PROVIDER\/ID/],
    [{ FORGEGATE_MODEL: 'ollama/x', FORGEGATE_MODEL_REVIEWER: 'openai/x' }, /Set OPENAI_API_KEY/],
    [{ FORGEGATE_MODEL: 'ollama/x', FORGEGATE_MODEL_VERIFIER: 'ollama/x' }, /names no role/],
    [{ FORGEGATE_MODEL: 'compatible/x' }, /Set FORGEGATE_COMPATIBLE_BASE_URL/],
    [{ FORGEGATE_MODEL: 'ollama/x', OLLAMA_BASE_URL: 'localhost:1' }, /OLLAMA_BASE_URL is not a usable URL/],
    [{ OPENAI_API_KEY: 'two words' }, /OPENAI_API_KEY holds a space/],
    [{ FORGEGATE_MODEL: 'ollama/x', FORGEGATE_MAX_RETRIES: '-1' }, /FORGEGATE_MAX_RETRIES is "-1"/],
    [{ FORGEGATE_MODEL: 'ollama/x', FORGEGATE_REPLY_TOKENS: '2k' }, /FORGEGATE_REPLY_TOKENS is "2k"/],
    [{ FORGEGATE_MODEL: 'ollama/x', FORGEGATE_ALLOWED_MODELS: 'gpt-5' }, /ALLOWED_MODELS holds "gpt-5"/],
  ])('%j is refused with a fix', async (env, message) => {
    const error = await builtinOn({ ...FREE, ...env }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ForgeError);
    expect(`${error.message} ${error.fix}`).toMatch(message);
  });
});
