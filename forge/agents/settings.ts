import * as z from 'zod';
import { ForgeError } from '../model/errors.js';
import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { type Environment, redact } from '../sandbox/secrets.js';
import { PROVIDERS, type Provider } from './providers.js';

const ROLE_PREFIX = 'FORGEGATE_MODEL_';

/** A model as the user chose it, with all that is needed to call it. */
export interface Choice {
  name: string;
  providerName: string;
  provider: Provider;
  id: string;
  baseURL: string;
  keyVariable: string;
  apiKey: string | undefined;
}

/** A workflow passes a secret that was never set as an empty string. */
function setting(env: Environment, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

export function wholeNumber(env: Environment, variable: string, least: number, override?: number): number | undefined {
  const given = override ?? setting(env, variable);
  if (given === undefined) return undefined;
  const parsed = z.coerce.number().int().min(least).safeParse(given);
  if (parsed.success) return parsed.data;
  const source = override === undefined ? variable : `The flag that overrides ${variable}`;
  throw new ForgeError(`${source} is "${given}".`, `Give a whole number of ${least} or more.`);
}

/** Flags go before variables, and within each, a role's own model goes before the one for all roles. */
export function chooseModels(env: Environment, flags: readonly string[]): Record<AgentRole, Choice> {
  const flagged = new Map<AgentRole | 'all', string>();
  for (const flag of flags) {
    const [, role, name = flag] = /^([^/=]*)=(.*)$/.exec(flag) ?? [];
    flagged.set(role === undefined ? 'all' : agentRole(role, `--model ${role}=`), name.trim());
  }
  const configured = new Map<AgentRole, string | undefined>();
  for (const variable of Object.keys(env).filter((name) => name.startsWith(ROLE_PREFIX))) {
    configured.set(agentRole(variable.slice(ROLE_PREFIX.length), variable), setting(env, variable));
  }
  const forAll = setting(env, 'FORGEGATE_MODEL') ?? defaultModel(env);
  const choices = AGENT_ROLES.map((role) => {
    const name = flagged.get(role) ?? flagged.get('all') ?? configured.get(role) ?? forAll;
    if (name === undefined) throw noModel(flagged.size + configured.size > 0 ? ` for the ${role} role` : '');
    return [role, resolveModel(name, env)];
  });
  return Object.fromEntries(choices);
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

function noModel(forWhom: string): ForgeError {
  const keys = [...PROVIDERS.values()].flatMap((provider) => (provider.defaultModel ? provider.keyVariables[0] : []));
  return new ForgeError(
    `No model is set${forWhom}.`,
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
