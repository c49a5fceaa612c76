import { chooseEngine } from '../forge/agents/choose.js';
import type { Engine } from '../forge/agents/engine.js';
import { operatorKeyring } from '../forge/ledger/keys.js';
import { ForgeError } from '../forge/model/errors.js';
import { AGENT_ROLES } from '../forge/model/roles.js';
import { runPipeline } from '../forge/pipeline/run.js';
import { hasTokenCap } from '../forge/runs/budgets.js';
import { openSandbox } from '../forge/sandbox/bubblewrap.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { secretValues } from '../forge/sandbox/secrets.js';
import { createDataFolder, dataFolder, withSavedSettings } from './data-folder.js';
import type { Service } from './http.js';
import { createLog } from './log.js';
import { readCredentials, readSettings } from './settings.js';
import { startSetup } from './setup.js';
import { startApp } from './start.js';

interface ServeOptions {
  env: NodeJS.ProcessEnv;
  /** 0 takes any free port. */
  port?: number;
  host?: string;
  dataDir?: string;
  sandbox: boolean;
}

/** Runs the App, or offers to register one when there are no credentials. Throws a ForgeError if it cannot start. */
export async function serve(options: ServeOptions): Promise<Service> {
  const dataDir = dataFolder(options.env, options.dataDir);
  const env = await withSavedSettings(options.env, dataDir);
  const settings = readSettings(env, options);
  const credentials = readCredentials(env);
  const secrets = [...secretValues(env), ...(credentials ? [credentials.privateKey] : [])];
  const log = createLog(settings.logLevel, secrets);
  if (credentials === undefined) {
    await createDataFolder(dataDir);
    return startSetup(settings, dataDir, log);
  }

  if (env.FORGEGATE_SECRET === undefined) {
    throw new ForgeError(
      "FORGEGATE_SECRET is not set, and the keys that sign a run's evidence derive from it.",
      "Set it to the secret whose public keys `forgegate init` wrote into the repository's policy.",
    );
  }
  const workshop = {
    pipeline: runPipeline,
    keyring: operatorKeyring(env.FORGEGATE_SECRET),
    engine: await vettedEngine(env, hasTokenCap(settings.budgets)),
    runner: options.sandbox ? await openSandbox(env) : hostRunner(env),
    secrets,
  };
  if (!options.sandbox) log.warn("There is no sandbox: a run's commands can read this server's files and secrets");
  await createDataFolder(dataDir);
  return startApp({ settings, credentials, workshop, dataDir, log });
}

/** Every role is checked now, so that no run finds out that a key is missing. */
async function vettedEngine(env: NodeJS.ProcessEnv, isCapped: boolean): Promise<Engine> {
  const engine = await chooseEngine(env, { engines: [], models: [], hasTokenCap: isCapped });
  if (engine.manual?.length) {
    throw new ForgeError(
      'The manual engine needs a checkout to work in, and the App has none.',
      'Choose another engine, or play the role with `forgegate run --engine manual`.',
    );
  }
  for (const role of AGENT_ROLES) await engine.vet?.(role, undefined);
  return engine;
}
