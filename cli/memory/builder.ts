import { chooseEngine } from '../../forge/agents/choose.js';
import { engineNames } from '../../forge/agents/external/settings.js';
import type { Opened } from '../../forge/capabilities/open.js';
import type { Builder } from '../../forge/capabilities/request.js';
import type { RunEvent } from '../../forge/model/events.js';
import { capabilityBuilder } from '../../forge/pipeline/capability/builder.js';
import { fileBookkeeper } from '../../forge/runs/bookkeeper.js';
import { operatorBudgets } from '../../forge/runs/budgets.js';
import { openSandbox } from '../../forge/sandbox/bubblewrap.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import { secretsOf } from '../key-files.js';

export interface EngineFlags {
  engine?: string[];
  model?: string[];
  budget?: string[];
  sandbox?: boolean;
}

/** The engines, models and caps that `forgegate run` would use. */
export async function openBuilder(
  { dir, policy }: Opened,
  { engine: engines = [], model: models = [], budget, sandbox = true }: EngineFlags,
  { env, signal, onEvent }: { env: NodeJS.ProcessEnv; signal: AbortSignal; onEvent(event: RunEvent): void },
): Promise<Builder> {
  const { budgets, hasTokenCap } = operatorBudgets(env, { budget });
  const engine = await chooseEngine(env, { engines, models, hasTokenCap });
  const { implementer, reviewer } = engineNames(env, engines);
  // The built-in engine is given no tool that runs a command.
  const startsProgram = [implementer, reviewer].some((name) => name !== 'builtin' && name !== 'manual');
  const runner = startsProgram && sandbox ? await openSandbox(env) : hostRunner(env);
  const bookkeeper = fileBookkeeper(env, budgets, (text) => onEvent({ type: 'notice', text }));
  return capabilityBuilder({ engine, runner, policy, bookkeeper, dir, secrets: await secretsOf(env), signal, onEvent });
}
