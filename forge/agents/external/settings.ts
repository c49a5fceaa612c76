import { statSync } from 'node:fs';
import { delimiter, isAbsolute } from 'node:path';
import { ForgeError } from '../../model/errors.js';
import { AGENT_ROLES, type AgentRole } from '../../model/roles.js';
import { type Environment, redact } from '../../sandbox/secrets.js';
import { setting } from '../settings.js';

const ENGINES = ['builtin', 'claude-code', 'codex', 'command', 'manual'] as const;
export type EngineName = (typeof ENGINES)[number];

const PREFIX = 'FORGEGATE_ENGINE_';
const OTHER_SETTINGS = ['COMMAND', 'READABLE', 'IDLE_SECONDS'];

/** Flags go before variables, and within each, a role's own engine goes before the one for all roles. */
export function engineNames(env: Environment, flags: readonly string[]): Record<AgentRole, EngineName> {
  refuseUnknownVariables(env);
  const flagged = new Map<AgentRole | 'all', EngineName>();
  for (const flag of flags) {
    const [, role, name = flag] = /^([^=]*)=(.*)$/s.exec(flag) ?? [];
    flagged.set(role === undefined ? 'all' : agentRole(role), engineName(name, '--engine'));
  }
  const configured = (variable: string): EngineName | undefined => {
    const name = setting(env, variable);
    return name === undefined ? undefined : engineName(name, variable);
  };
  const names = AGENT_ROLES.map((role) => [
    role,
    flagged.get(role) ??
      flagged.get('all') ??
      configured(PREFIX + role.toUpperCase()) ??
      configured('FORGEGATE_ENGINE') ??
      'builtin',
  ]);
  return Object.fromEntries(names);
}

/** A misspelt role would quietly be played by another engine. */
function refuseUnknownVariables(env: Environment): void {
  const roles = AGENT_ROLES.map((role) => role.toUpperCase());
  const known = [...OTHER_SETTINGS, ...roles, ...roles.map((role) => `COMMAND_${role}`)].map((name) => PREFIX + name);
  const unknown = Object.keys(env).find((name) => name.startsWith(PREFIX) && !known.includes(name));
  if (unknown !== undefined) throw new ForgeError(`${unknown} is not a setting.`, `Use one of: ${known.join(', ')}.`);
}

function agentRole(given: string): AgentRole {
  const role = AGENT_ROLES.find((name) => name === given.trim().toLowerCase());
  if (role !== undefined) return role;
  throw new ForgeError(
    `--engine ${given}= names no role that an engine plays.`,
    `Use one of: ${AGENT_ROLES.join(', ')}.`,
  );
}

function engineName(given: string, source: string): EngineName {
  const engine = ENGINES.find((name) => name === given.trim());
  if (engine !== undefined) return engine;
  throw new ForgeError(
    `${source} names "${redact(given, [])}", which is no engine.`,
    `Use one of: ${ENGINES.join(', ')}.`,
  );
}

/** Folders that the operator lets an engine read, beyond those that every command sees. */
export function readableFolders(env: Environment): string[] {
  const folders = setting(env, `${PREFIX}READABLE`)?.split(delimiter).filter(Boolean) ?? [];
  const bad = folders.find((path) => !isAbsolute(path) || !statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (bad === undefined) return folders;
  throw new ForgeError(
    `${PREFIX}READABLE names ${bad}, which is not a folder's absolute path.`,
    `List folders that exist, with "${delimiter}" between them.`,
  );
}
