import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import type { Environment } from '../sandbox/secrets.js';
import type { Engine } from './engine.js';
import { type EngineName, engineNames } from './external/settings.js';
import { builtinFromEnvironment, modelsFromEnvironment } from './models.js';

interface Options {
  /** `--engine` flags, each `ENGINE` or `ROLE=ENGINE`. */
  engines: readonly string[];
  /** `--model` flags, each `MODEL` or `ROLE=MODEL`. */
  models: readonly string[];
  /** With a cap on tokens, a model may have no known price. */
  hasTokenCap: boolean;
}

/** One engine that hands each role to the engine that the operator chose for it. A repository has no say here. */
export async function chooseEngine(env: Environment, options: Options): Promise<Engine> {
  const names = engineNames(env, options.engines);
  const models = modelsFromEnvironment(env, { flags: options.models, hasTokenCap: options.hasTokenCap });
  const engines = new Map<EngineName, Engine>();
  for (const name of new Set(Object.values(names))) {
    if (name === 'builtin') engines.set(name, await builtinFromEnvironment(env, models));
    else if (name !== 'manual') {
      const { externalEngine } = await import('./external/engine.js');
      engines.set(name, externalEngine(name, env, { models, modelFlags: options.models }));
    }
  }
  const engineOf = (role: AgentRole): Engine => {
    const engine = engines.get(names[role]);
    if (engine === undefined) throw new Error(`A person plays the ${role} role, so it cannot be opened.`);
    return engine;
  };
  return {
    manual: AGENT_ROLES.filter((role) => names[role] === 'manual'),
    vet: async (role, model) => (names[role] === 'manual' ? undefined : engineOf(role).vet?.(role, model)),
    open: (assignment) => engineOf(assignment.role).open(assignment),
  };
}
