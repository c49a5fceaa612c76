import { chooseEngine } from '../forge/agents/choose.js';
import { LOCAL_REPOSITORY } from '../forge/model/repository.js';
import type { RunHome, RunMeans } from '../forge/pipeline/types.js';
import { plainText } from '../forge/report/escape.js';
import { liveProgress } from '../forge/report/live-progress.js';
import { fileBookkeeper } from '../forge/runs/bookkeeper.js';
import { operatorBudgets } from '../forge/runs/budgets.js';
import { openSandbox } from '../forge/sandbox/bubblewrap.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { baselineMemory } from './baseline-memory.js';
import type { Checkout } from './checkout.js';
import { personalKeys, secretsOf, signingKeys } from './key-files.js';
import { type RunFlags, rememberFlags } from './run-flags.js';
import type { Terminal } from './terminal.js';

export interface RunOptions extends RunFlags {
  sandbox: boolean;
  push?: boolean;
  json?: boolean;
}

type Flags = RunFlags & { base: string };

export interface Means extends RunMeans {
  /** Takes the status line off the terminal. */
  stopProgress(): void;
}

function budgetsOf(env: NodeJS.ProcessEnv, { budget, maxSteps, maxTokens }: Flags): ReturnType<typeof operatorBudgets> {
  return operatorBudgets(env, { budget, steps: maxSteps, tokens: maxTokens });
}

export async function homeOf({ dir }: Checkout, flags: Flags, { env, signal, err }: Terminal): Promise<RunHome> {
  return {
    remote: { url: dir },
    baseBranch: flags.base,
    repository: LOCAL_REPOSITORY,
    keyring: await (flags.personal ? personalKeys(env) : signingKeys(env)),
    bookkeeper: fileBookkeeper(env, budgetsOf(env, flags).budgets, (text) => err(`${plainText(text)}\n`)),
    secrets: await secretsOf(env),
    signal,
  };
}

export async function meansOf(
  checkout: Checkout,
  given: Flags & { sandbox: boolean },
  terminal: Terminal,
): Promise<Means> {
  const { env } = terminal;
  const { dir, user } = checkout;
  const engine = await chooseEngine(env, {
    engines: given.engine ?? [],
    models: given.model ?? [],
    hasTokenCap: budgetsOf(env, given).hasTokenCap,
  });
  const isByHand = (engine.manual?.length ?? 0) > 0;
  // Whoever plays a role by hand sits beside the key, so an operator's key would vouch for more than it can.
  const flags = { ...given, personal: given.personal || isByHand };
  const runner = given.sandbox ? await openSandbox(env) : hostRunner(env);
  const progress = liveProgress(terminal);
  return {
    ...(await homeOf(checkout, flags, terminal)),
    engine,
    runner,
    installedAt: dir,
    // Every hand-in is a new process, which would otherwise begin by testing the base once more.
    baselines: isByHand ? baselineMemory(env, dir) : undefined,
    waivers: async () => (flags.waive ?? []).map((id) => ({ id, by: `${user} (--waive)` })),
    stopProgress: progress.stop,
    onEvent(event) {
      if (event.type === 'run-started') rememberFlags({ env, dir, branch: event.branch }, flags);
      progress.onEvent(event);
    },
  };
}
