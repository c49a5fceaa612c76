import { assignment } from '../../test/support/assignment.js';
import { ForgeError } from '../model/errors.js';
import { worstCost } from './meter.js';
import { builtinFromEnvironment, modelsFromEnvironment } from './models.js';

type Env = Record<string, string>;

const models = (env: Env, flags: string[] = [], hasTokenCap = false) =>
  modelsFromEnvironment(env, { flags, hasTokenCap });
const MILLIONS = { input: 4e6, cacheRead: 2e6, cacheWrite: 1e6, output: 1e6 };

describe('prices', () => {
  test.each([
    ['{ ollama/*: 0 }', 0],
    ['{"ollama/q:8b": {"input": 1, "output": 10, "cacheRead": 0.25, "cacheWrite": 2}}', 1 + 0.5 + 2 + 10],
    ['{ ollama/q:8b: { input: 1, output: 10 } }', 1 + 2 + 1.25 + 10],
    ['{ ollama/q:8b*: 0, ollama/q:8b: { input: 0, output: 3 }, "*": 0 }', 3],
    ['{ ollama/*: 0, ollama/q*: { input: 0, output: 3 } }', 3],
  ])('%s', async (FORGEGATE_PRICES, dollars) => {
    const model = await models({ FORGEGATE_MODEL: 'ollama/q:8b', FORGEGATE_PRICES }).load('spec');
    expect(model.price(MILLIONS)).toBe(dollars);
  });

  test("the operator's goes before the list's, and the worst case is a write to the cache", async () => {
    const env = { ANTHROPIC_API_KEY: 'k', FORGEGATE_MODEL: 'anthropic/claude-sonnet-4-6' };
    expect(worstCost(await models(env).load('spec'), 1000, 100)).toBeCloseTo((1000 * 3.75 + 100 * 15) / 1e6, 9);
    const own = await models({ ...env, FORGEGATE_PRICES: '{ anthropic/*: { input: 4, output: 1 } }' }).load('spec');
    expect(worstCost(own, 1e6, 1e6)).toBe(6);
  });

  test.each(['ollama/x', 'openai/not-on-the-list'])(
    'that of %s is unknown: an error but for a token cap',
    async (name) => {
      const env = { FORGEGATE_MODEL: name, OPENAI_API_KEY: 'k', FORGEGATE_PRICES: '{ ollama/other: 0 }' };
      const error = await models(env)
        .load('spec')
        .catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ForgeError);
      expect(error.message).toContain(`The price of ${name} is not known`);
      expect((await models(env, [], true).load('spec')).price(MILLIONS)).toBeNull();

      const advised = [...error.fix.matchAll(/FORGEGATE_PRICES='(.*?)'/g)].map((match) => match[1]);
      const loaded = await Promise.all(
        advised.map((FORGEGATE_PRICES) => models({ ...env, FORGEGATE_PRICES }).load('spec')),
      );
      expect(loaded.map((model) => worstCost(model, 0, 1e6))).toEqual([8, 0]);
    },
  );

  test.each([
    ['{ ollama/x: ', /neither YAML nor JSON/],
    ['0', /malformed/],
    ['{ ollama/x: 3 }', /ollama\/x/],
    ['{ ollama/x: { input: -1, output: 1 } }', /ollama\/x: input/],
    ['{ ollama/x: { input: .inf, output: 1 } }', /ollama\/x: input/],
    ['{ ollama/x: { input: 1 } }', /ollama\/x: output/],
    ['{ ollama/x: { input: 1, output: 1, cached: 1 } }', /"cached"/],
    ['{ ollama/x: { input: 1, output: 1, cacheRead: 2 } }', /cacheRead is above input/],
    ['{ qwen3: 0 }', /"qwen3", which is not PROVIDER\/ID/],
  ])('%s is refused', async (FORGEGATE_PRICES, message) => {
    const loading = models({ FORGEGATE_MODEL: 'ollama/x', FORGEGATE_PRICES }, [], true).load('spec');
    await expect(loading).rejects.toThrow(ForgeError);
    await expect(loading).rejects.toThrow(message);
  });
});

describe("a repository's wish", () => {
  const ENV = {
    FORGEGATE_MODEL: 'ollama/usual',
    FORGEGATE_PRICES: '{ ollama/*: 0 }',
    FORGEGATE_ALLOWED_MODELS: 'ollama/big, ollama/small-*,openai/gpt-5.4',
    OLLAMA_BASE_URL: 'http://127.0.0.1:1',
  };

  test.each<[string, Env, string[], string, RegExp | undefined]>([
    ['ollama/big', {}, [], 'big', undefined],
    ['ollama/small-2:8b', {}, [], 'small-2:8b', undefined],
    ['ollama/usual', {}, [], 'usual', undefined],
    ['ollama/big', { FORGEGATE_MODEL_SPEC: 'ollama/s' }, [], 'big', undefined],
    ['ollama/bigger', {}, [], 'usual', /ALLOWED_MODELS does not list it\. ollama\/usual plays it/],
    ['ollama/big', { FORGEGATE_ALLOWED_MODELS: '' }, [], 'usual', /does not list it/],
    ['ollama/small-/../../x', {}, [], 'usual', /not a model's name/],
    ['ollama/small-?key=1', {}, [], 'usual', /not a model's name/],
    ['ollama/big', { FORGEGATE_MODEL_TESTER: 'ollama/t' }, [], 't', /operator's choice/],
    ['ollama/big', {}, ['tester=ollama/f'], 'f', /operator's choice/],
    ['ollama/big', {}, ['ollama/f'], 'f', /operator's choice/],
  ])('%s with %j and the flags %j', async (wished, env, flags, id, notice) => {
    const model = await models({ ...ENV, ...env }, flags).load('tester', wished);
    expect(model.endpoint).toEqual({ provider: 'ollama', id, baseURL: 'http://127.0.0.1:1/v1', apiKey: undefined });
    expect(model.notice).toEqual(notice && expect.stringMatching(notice));
  });

  test('is an error when it is allowed and has no key, or is refused and nothing else is set', async () => {
    await expect(models(ENV).load('tester', 'openai/gpt-5.4')).rejects.toThrow('There is no key');
    await expect(models({}).load('tester', 'ollama/big')).rejects.toThrow('does not list it. No other model is set.');
  });

  test('stays with its own repository when one engine serves several', async () => {
    const engine = await builtinFromEnvironment(ENV, models(ENV));
    const wishes = ['ollama/big', undefined, 'ollama/small-1'];
    await Promise.all(wishes.map((wished) => engine.vet?.('tester', wished)));
    const played = wishes.map((model) => engine.open({ ...assignment(), model }).player.model);
    expect(played).toEqual(['ollama/big', 'ollama/usual', 'ollama/small-1']);
    expect(() => engine.open(assignment([], 'spec'))).toThrow('not vetted');
  });
});

test('only a role that is loaded needs a model', async () => {
  const given = models({ FORGEGATE_MODEL_TESTER: 'ollama/x', FORGEGATE_MODEL_REVIEWER: 'openai/keyless' }, [], true);
  expect((await given.load('tester')).name).toBe('ollama/x');
  await expect(given.load('spec')).rejects.toThrow('No model is set for the spec role');
});
