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

/** The models that the operator has set up. Nothing is checked until a role asks for one. */
export interface Models {
  /** `wished` is the repository's choice. Rejects with a ForgeError when the role has no usable model. */
  load(role: AgentRole, wished?: string): Promise<Model>;
}

export function modelsFromEnvironment(
  env: Environment,
  options: { flags: readonly string[]; hasTokenCap: boolean },
): Models {
  const retries = wholeNumber(env, 'FORGEGATE_MAX_RETRIES', 0) ?? DEFAULT_RETRIES;
  return { load: async (role) => loadModel(chooseModels(env, options.flags)[role], retries, secretValues(env)) };
}

/** The built-in engine. A role is vetted before it is opened. */
export async function builtinFromEnvironment(env: Environment, models: Models): Promise<Engine> {
  const loaded = new Map<AgentRole, Model>();
  const engine = builtinEngine({
    modelFor: (role) => loaded.get(role) as Model,
    limits: DEFAULT_LIMITS,
    secrets: secretValues(env),
  });
  return { ...engine, vet: async (role, wished) => void loaded.set(role, await models.load(role, wished)) };
}

async function loadModel(choice: Choice, retries: number, secrets: readonly string[]): Promise<Model> {
  const { name, provider, id, baseURL, apiKey, keyVariable } = choice;
  const endpoint = { model: name, keyVariable, urlVariable: provider.urlVariable, secrets: [...secrets, apiKey ?? ''] };
  return {
    name,
    scripted: false,
    endpoint: { provider: choice.providerName, id, baseURL, apiKey },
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
