import { ForgeError } from '../../model/errors.js';
import type { AgentRole } from '../../model/roles.js';
import { type Environment, secretValues } from '../../sandbox/secrets.js';
import type { Engine } from '../engine.js';
import type { Models } from '../models.js';
import { PROVIDERS } from '../providers.js';
import { setting, wholeNumber } from '../settings.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { command } from './command.js';
import type { Program } from './program.js';
import { speaks } from './proxy/apis.js';
import type { ServedModel } from './proxy/caller.js';
import { type Cast, ExternalSession } from './session.js';
import { readableFolders } from './settings.js';

/** Longer than the ten minutes for which Claude Code lets a command run. */
const DEFAULT_IDLE_SECONDS = 900;

const PROGRAMS = { 'claude-code': claudeCode, codex, command };

/** An engine that starts another program. `modelFlags` are those that `models` was made with. */
export function externalEngine(
  name: keyof typeof PROGRAMS,
  env: Environment,
  { models, modelFlags }: { models: Models; modelFlags: readonly string[] },
): Engine {
  const idleSeconds = wholeNumber(env, 'FORGEGATE_ENGINE_IDLE_SECONDS', 1) ?? DEFAULT_IDLE_SECONDS;
  const shown = readableFolders(env);
  // By the wish too, since runs of several repositories share this engine.
  const vetted = new Map<string, Cast>();
  const keyOf = (role: AgentRole, wished: string | undefined): string => JSON.stringify([role, wished]);
  return {
    async vet(role, wished) {
      const found = PROGRAMS[name](env, role);
      const program = { ...found, readable: [...found.readable, ...shown] };
      const needsModel = program.api !== undefined || hasModel(env, modelFlags, role);
      const model = needsModel ? await fittingModel(models, program, role, wished) : undefined;
      vetted.set(keyOf(role, wished), { engine: name, program, model, idleSeconds, secrets: secretValues(env) });
    },
    open(assignment) {
      const cast = vetted.get(keyOf(assignment.role, assignment.model));
      if (cast === undefined) throw new Error(`The ${assignment.role} role was opened before it was vetted.`);
      const { model } = cast;
      if (model?.notice !== undefined) {
        assignment.onEvent({ type: 'notice', text: model.notice });
      }
      return new ExternalSession(assignment, cast);
    },
  };
}

/** A command may need no model, so it goes without when the operator has set up none. */
function hasModel(env: Environment, flags: readonly string[], role: AgentRole): boolean {
  const keys = [...PROVIDERS.values()].flatMap(({ defaultModel, keyVariables }) => (defaultModel ? keyVariables : []));
  const variables = ['FORGEGATE_MODEL', `FORGEGATE_MODEL_${role.toUpperCase()}`, ...keys];
  const isForRole = (flag: string): boolean => (/^([^/=]*)=/.exec(flag)?.[1]?.toLowerCase() ?? role) === role;
  return flags.some(isForRole) || variables.some((variable) => setting(env, variable) !== undefined);
}

async function fittingModel(models: Models, program: Program, role: AgentRole, wished?: string): Promise<ServedModel> {
  const model = await models.load(role, wished);
  const { endpoint } = model;
  const { api, title } = program;
  if (endpoint !== undefined && (api === undefined || speaks(endpoint.provider, api))) return { ...model, endpoint };
  const fitting = [...PROVIDERS.keys()].filter((provider) => api === undefined || speaks(provider, api));
  throw new ForgeError(
    `${title} cannot use ${model.name}, which does not serve the API that it calls.`,
    `Give the ${role} role a model from one of: ${fitting.join(', ')}. Or choose another engine.`,
  );
}
