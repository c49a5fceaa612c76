import * as z from 'zod';
import { ForgeError } from '../model/errors.js';
import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { clip, oneLine } from '../model/words.js';
import { type Environment, redact } from '../sandbox/secrets.js';
import { PROVIDERS, type Provider } from './providers.js';

const ROLE_PREFIX = 'FORGEGATE_MODEL_';
const ALLOWED = 'FORGEGATE_ALLOWED_MODELS';
/** Google's client puts the id in the URL, where a repository must not be able to write `..`, `?` or `#`. */
const PLAIN_NAME = /^\w+(\/\w[\w.:@+-]*)+$/;

/** A model as the user chose it, with all that is needed to call it. */
export interface Choice {
  name: string;
  providerName: string;
  provider: Provider;
  id: string;
  baseURL: string;
  keyVariable: string;
  apiKey: string | undefined;
  /** Why the repository's wish was passed over. */
  notice?: string;
}

/** A workflow passes a secret that was never set as an empty string. */
export function setting(env: Environment, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

export function wholeNumber(env: Environment, variable: string, least: number): number | undefined {
  const given = setting(env, variable);
  if (given === undefined) return undefined;
  const parsed = z.coerce.number().int().min(least).safeParse(given);
  if (parsed.success) return parsed.data;
  throw new ForgeError(`${variable} is "${given}".`, `Give a whole number of ${least} or more.`);
}

/** A model's name, or the start of one and then `*`. */
export function isModelPattern(pattern: string): boolean {
  return pattern === '*' || PROVIDERS.has(/^([^/]+)\/(?:[^\s*]+\*?|\*)$/.exec(pattern)?.[1] ?? '');
}

export function matchesModel(pattern: string, model: string): boolean {
  return pattern.endsWith('*') ? model.startsWith(pattern.slice(0, -1)) : model === pattern;
}

/**
 * Flags go before variables, and within each, a role's own model goes before the one for all roles. A repository's
 * wish can take the place only of that last one. It gives a name alone: whoever sets a base URL receives the key.
 */
export function chooseModel(env: Environment, flags: readonly string[], role: AgentRole, wished?: string): Choice {
  const insisted = operatorsChoice(env, flags, role);
  const isAllowed = allowedModels(env).some((pattern) => wished !== undefined && matchesModel(pattern, wished));
  const granted = isAllowed && PLAIN_NAME.test(wished ?? '') ? wished : undefined;
  const name = insisted ?? granted ?? setting(env, 'FORGEGATE_MODEL') ?? defaultModel(env);
  if (wished === undefined || wished === name) {
    if (name === undefined) throw noModel(`No model is set for the ${role} role.`);
    return resolveModel(name, env);
  }
  const refusal = isAllowed ? "that is not a model's name" : `${ALLOWED} does not list it`;
  const wish =
    `The repository asks for ${clip(oneLine(wished), 100)} as the ${role} role's model, but ` +
    `${insisted === undefined ? refusal : "the operator's choice for that role goes first"}.`;
  if (name === undefined) throw noModel(`${wish} No other model is set.`);
  return { ...resolveModel(name, env), notice: `${wish} ${name} plays it.` };
}

function operatorsChoice(env: Environment, flags: readonly string[], role: AgentRole): string | undefined {
  const flagged = new Map<AgentRole | 'all', string>();
  for (const flag of flags) {
    const [, named, name = flag] = /^([^/=]*)=(.*)$/.exec(flag) ?? [];
    flagged.set(named === undefined ? 'all' : agentRole(named, `--model ${named}=`), name.trim());
  }
  const configured = new Map<AgentRole, string | undefined>();
  for (const variable of Object.keys(env).filter((name) => name.startsWith(ROLE_PREFIX))) {
    configured.set(agentRole(variable.slice(ROLE_PREFIX.length), variable), setting(env, variable));
  }
  return flagged.get(role) ?? flagged.get('all') ?? configured.get(role);
}

function allowedModels(env: Environment): string[] {
  const patterns = (setting(env, ALLOWED) ?? '').split(/[\s,]+/).filter(Boolean);
  const stray = patterns.find((pattern) => !isModelPattern(pattern));
  if (stray === undefined) return patterns;
  throw new ForgeError(
    `${ALLOWED} holds "${redact(stray, [])}", which is not PROVIDER/ID.`,
    'List models with commas between them. A name may end in *, as in openai/gpt-5.4,anthropic/claude-haiku-*.',
  );
}

function agentRole(given: string, source: string): AgentRole {
  const role = AGENT_ROLES.find((name) => name === given.toLowerCase());
  if (role !== undefined) return role;
  throw new ForgeError(`${source} names no role that a model plays.`, `Use one of: ${AGENT_ROLES.join(', ')}.`);
}

function keyVariableOf(provider: Provider, env: Environment): string | undefined {
  return provider.keyVariables.find((name) => setting(env, name) !== undefined);
}

function defaultModel(env: Environment): string | undefined {
  const found = [...PROVIDERS].find(([, provider]) => provider.defaultModel && keyVariableOf(provider, env));
  return found && `${found[0]}/${found[1].defaultModel}`;
}

function noModel(cause: string): ForgeError {
  const keys = [...PROVIDERS.values()].flatMap((provider) => (provider.defaultModel ? provider.keyVariables[0] : []));
  return new ForgeError(
    cause,
    `Set one of ${keys.join(', ')}, or name a model in FORGEGATE_MODEL, such as ollama/qwen3.`,
  );
}

function resolveModel(name: string, env: Environment): Choice {
  const [, providerName = '', id = ''] = /^([^/]+)\/(\S+)$/.exec(name) ?? [];
  const provider = PROVIDERS.get(providerName);
  if (provider === undefined) {
    throw new ForgeError(
      `"${redact(name, [])}" is not a model's name.`,
      `Write PROVIDER/ID, where PROVIDER is one of: ${[...PROVIDERS.keys()].join(', ')}.`,
    );
  }
  const keyVariable = keyVariableOf(provider, env) ?? provider.keyVariables[0];
  const apiKey = setting(env, keyVariable);
  if (apiKey === undefined && !provider.keyOptional) {
    throw new ForgeError(`There is no key for ${name}.`, `Set ${keyVariable}, or choose another model.`);
  }
  if (apiKey !== undefined && !/^[!-~]+$/.test(apiKey)) {
    throw new ForgeError(`${keyVariable} holds a space or a character that no key has.`, 'Copy the key again.');
  }
  return { name, providerName, provider, id, keyVariable, apiKey, baseURL: baseUrl(name, provider, env) };
}

function baseUrl(model: string, { urlVariable, defaultUrl, versionPath = '' }: Provider, env: Environment): string {
  const given = setting(env, urlVariable) ?? defaultUrl;
  const fix = `Set ${urlVariable} to an http or https URL without a user or password, such as http://127.0.0.1:8000/v1.`;
  if (given === undefined) throw new ForgeError(`There is no address for ${model}.`, fix);
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url === undefined || !/^https?:$/.test(url.protocol) || url.username !== '' || url.password !== '') {
    throw new ForgeError(`${urlVariable} is not a usable URL.`, fix);
  }
  const base = given.replace(/\/+$/, '');
  return /\/v\d\w*$/.test(base) ? base : base + versionPath;
}
