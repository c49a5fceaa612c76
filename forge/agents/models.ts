import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { type Environment, secretValues } from '../sandbox/secrets.js';
import { builtinEngine, DEFAULT_LIMITS } from './builtin.js';
import type { Engine } from './engine.js';
import { explainFailure } from './failure.js';
import type { Model } from './model.js';
import { type Choice, chooseModels, wholeNumber } from './settings.js';

const DEFAULT_RETRIES = 4;

interface Overrides {
  /** `--model` flags, each `MODEL` or `ROLE=MODEL`. */
  models?: readonly string[];
  steps?: number;
  tokens?: number;
}

/**
 * The built-in engine, on the models that the operator chose. A repository has no say here: whoever sets a base URL
 * receives the key. Every role's settings are checked now, so that no run stops halfway for want of one.
 */
export async function engineFromEnvironment(env: Environment, overrides: Overrides = {}): Promise<Engine> {
  const limits = {
    steps: wholeNumber(env, 'FORGEGATE_MAX_STEPS', 1, overrides.steps) ?? DEFAULT_LIMITS.steps,
    tokens: wholeNumber(env, 'FORGEGATE_MAX_TOKENS', 1, overrides.tokens) ?? DEFAULT_LIMITS.tokens,
  };
  const retries = wholeNumber(env, 'FORGEGATE_MAX_RETRIES', 0) ?? DEFAULT_RETRIES;
  const choices = chooseModels(env, overrides.models ?? []);
  const secrets = secretValues(env);
  const models = {} as Record<AgentRole, Model>;
  for (const role of AGENT_ROLES) models[role] = await loadModel(choices[role], retries, secrets);
  return builtinEngine({ modelFor: (role) => models[role], limits, secrets });
}

async function loadModel(choice: Choice, retries: number, secrets: readonly string[]): Promise<Model> {
  const { name, provider, id, baseURL, apiKey, keyVariable } = choice;
  const endpoint = { model: name, keyVariable, urlVariable: provider.urlVariable, secrets: [...secrets, apiKey ?? ''] };
  return {
    name,
    scripted: false,
    client: await provider.connect(id, { baseURL, apiKey }),
    maxOutputTokens: provider.maxOutputTokens,
    retries,
    price: provider.priced ? await listPrice(choice) : () => null,
    explain: (error) => explainFailure(error, endpoint),
  };
}

async function listPrice({ providerName, id }: Choice): Promise<Model['price']> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  return ({ input, cacheRead, cacheWrite, output }) => {
    const usage = {
      input_tokens: input,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      output_tokens: output,
    };
    return calcPrice(usage, id, { providerId: providerName })?.total_price ?? null;
  };
}
