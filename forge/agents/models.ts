import type { AgentRole } from '../model/roles.js';
import { type Environment, secretValues } from '../sandbox/secrets.js';
import { builtinEngine } from './builtin.js';
import type { Engine } from './engine.js';
import { explainFailure } from './failure.js';
import { readMcpServers } from './mcp/config.js';
import { mcpTools } from './mcp/tools.js';
import type { Model } from './model.js';
import { priceOf, unknownPrice } from './prices.js';
import { type Choice, chooseModel, wholeNumber } from './settings.js';

const DEFAULT_RETRIES = 4;
/** Windows are larger, but every call pays for the whole history, and some prices double at 200,000. */
const DEFAULT_CONTEXT_TOKENS = 120_000;

/** The models that the operator has set up. Nothing is checked until a role asks for one. */
export interface Models {
  /** `wished` is the repository's choice. Rejects with a ForgeError when the role has no usable model. */
  load(role: AgentRole, wished?: string): Promise<Model>;
}

export function modelsFromEnvironment(
  env: Environment,
  options: { flags: readonly string[]; hasTokenCap: boolean },
): Models {
  return {
    async load(role, wished) {
      const model = await loadModel(env, chooseModel(env, options.flags, role, wished));
      const isPriced = model.price({ input: 1, cacheRead: 0, cacheWrite: 0, output: 1 }) !== null;
      if (!isPriced && !options.hasTokenCap) throw unknownPrice(model.name);
      return model;
    },
  };
}

/** The built-in engine. A role is vetted before it is opened. Runs for many repositories can share one. */
export async function builtinFromEnvironment(env: Environment, models: Models): Promise<Engine> {
  const servers = await readMcpServers(env);
  const secrets = [...secretValues(env), ...servers.flatMap((server) => server.secrets)];
  const loaded = new Map<string, Model>();
  const keyOf = (role: AgentRole, wished: string | undefined): string => JSON.stringify([role, wished]);
  const engine = builtinEngine({
    secrets,
    extraTools: (assignment) => mcpTools(servers, assignment, secrets),
    modelFor({ role, model: wished }) {
      const model = loaded.get(keyOf(role, wished));
      if (model === undefined) throw new Error(`The ${role} role was opened on a model that was not vetted.`);
      return model;
    },
  });
  return {
    ...engine,
    vet: async (role, wished) => void loaded.set(keyOf(role, wished), await models.load(role, wished)),
  };
}

async function loadModel(env: Environment, choice: Choice): Promise<Model> {
  const { name, provider, id, baseURL, apiKey, keyVariable } = choice;
  const secrets = [...secretValues(env), apiKey ?? ''];
  const { price, window = Number.POSITIVE_INFINITY } = await priceOf(env, choice);
  const maxOutputTokens = wholeNumber(env, 'FORGEGATE_REPLY_TOKENS', 16) ?? provider.maxOutputTokens;
  const fitting = Math.min(DEFAULT_CONTEXT_TOKENS, Math.max(window - maxOutputTokens, window / 2));
  return {
    name,
    scripted: false,
    endpoint: { provider: choice.providerName, id, baseURL, apiKey },
    client: await provider.connect(id, { baseURL, apiKey }),
    maxOutputTokens,
    contextTokens: wholeNumber(env, 'FORGEGATE_CONTEXT_TOKENS', 1000) ?? fitting,
    countsWholePrompt: provider.priced,
    retries: wholeNumber(env, 'FORGEGATE_MAX_RETRIES', 0) ?? DEFAULT_RETRIES,
    notice: choice.notice,
    price,
    explain: (error, attempts = 1) =>
      explainFailure(error, attempts, { model: name, keyVariable, urlVariable: provider.urlVariable, secrets }),
  };
}
