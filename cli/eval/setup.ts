import { engineNames } from '../../forge/agents/external/settings.js';
import { chooseModel } from '../../forge/agents/settings.js';
import type { Setup } from '../../forge/eval/store.js';
import { sha256Hex } from '../../forge/ledger/envelope.js';
import type { Budgets } from '../../forge/model/budget.js';
import { ForgeError } from '../../forge/model/errors.js';
import { AGENT_ROLES, type AgentRole } from '../../forge/model/roles.js';

interface Choices {
  engine?: string[];
  model?: string[];
  sandbox: boolean;
}

/** The daily caps are left out: they decide when an evaluation pauses, and not how a trial ends. */
export function describeSetup(env: NodeJS.ProcessEnv, choices: Choices, budgets: Budgets): Setup {
  const engines = engineNames(env, choices.engine ?? []);
  const roles = AGENT_ROLES.map((role) => {
    const command = env[`FORGEGATE_ENGINE_COMMAND_${role.toUpperCase()}`] || env.FORGEGATE_ENGINE_COMMAND || '';
    // By its digest, since a command may hold a key.
    const engine = engines[role] === 'command' ? `command ${sha256Hex(command).slice(0, 8)}` : engines[role];
    return [role, `${engine}, ${modelOf(env, choices.model ?? [], role)}`];
  });
  const caps = (['stage', 'run'] as const).flatMap((scope) =>
    Object.entries(budgets[scope] ?? {}).map(([unit, limit]) => [`${scope}.${unit}`, String(limit)]),
  );
  return Object.fromEntries([...roles, ...caps, ['sandbox', choices.sandbox ? 'on' : 'off']]);
}

/** A command may need none, and the engine itself says so when one is missing. */
function modelOf(env: NodeJS.ProcessEnv, flags: readonly string[], role: AgentRole): string {
  try {
    return chooseModel(env, flags, role).name;
  } catch (error) {
    if (error instanceof ForgeError) return 'no model';
    throw error;
  }
}
