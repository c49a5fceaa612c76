import { chooseEngine } from '../forge/agents/choose.js';
import type { Engine } from '../forge/agents/engine.js';
import { operatorKeyring } from '../forge/ledger/keys.js';
import { ForgeError } from '../forge/model/errors.js';
import { AGENT_ROLES } from '../forge/model/roles.js';
import { hasTokenCap } from '../forge/runs/budgets.js';
import { openSandbox } from '../forge/sandbox/bubblewrap.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { secretValues } from '../forge/sandbox/secrets.js';
import { createDataFolder, dataFolder, withSavedSettings } from './data-folder.js';
import type { Workshop } from './handlers/index.js';
import type { Service } from './http.js';
import { createLog } from './log.js';
import { readCredentials, readSettings, type Settings } from './settings.js';
import { startSetup } from './setup.js';
import { startApp } from './start.js';

/** `serve` has both duties, `serve --no-worker` the first and `worker` the second. */
export type Duties = 'receive' | 'work' | 'both';

interface ServeOptions {
  duties?: Duties;
  env: NodeJS.ProcessEnv;
  /** 0 takes any free port. */
  port?: number;
  host?: string;
  dataDir?: string;
  sandbox: boolean;
  showLink?: (url: string) => void;
}

/** Runs the App, or offers to register one when there are no credentials. Throws a ForgeError if it cannot start. */
export async function serve(options: ServeOptions): Promise<Service> {
  const { duties = 'both' } = options;
  const dataDir = dataFolder(options.env, options.dataDir);
  const env = await withSavedSettings(options.env, dataDir);
  // Several workers may share a machine, and nothing has to find them.
  const settings = readSettings(duties === 'work' ? { PORT: '0', ...env } : env, options);
  if (duties !== 'both' && settings.databaseUrl === undefined) {
    throw new ForgeError(
      `\`forgegate ${duties === 'work' ? 'worker' : 'serve --no-worker'}\` needs DATABASE_URL: the embedded database cannot be shared.`,
      'Give every process the same PostgreSQL in DATABASE_URL, or run `forgegate serve` alone, which does both jobs.',
    );
  }
  const credentials = readCredentials(env);
  const secrets = [...secretValues(env), ...(credentials ? [credentials.privateKey] : [])];
  const log = createLog(settings.logLevel, secrets);
  if (credentials === undefined && duties === 'work') {
    throw new ForgeError(
      "The App's credentials are missing.",
      'Give this worker the APP_ID, PRIVATE_KEY and WEBHOOK_SECRET that `forgegate serve` has.',
    );
  }
  if (credentials === undefined) {
    await createDataFolder(dataDir);
    return startSetup(settings, dataDir, log);
  }
  const shared = { settings, credentials, dataDir, log, secrets, showLink: options.showLink };
  if (duties === 'receive') return startApp(shared);

  const workshop = await openWorkshop(withoutDatabase(env), { secrets, settings, sandbox: options.sandbox });
  if (!options.sandbox) log.warn("There is no sandbox: a run's commands can read this server's files and secrets");
  await createDataFolder(dataDir);
  return startApp({ ...shared, workshop, isReceiving: duties === 'both' });
}

async function openWorkshop(
  env: NodeJS.ProcessEnv,
  { secrets, settings, sandbox }: { secrets: string[]; settings: Settings; sandbox: boolean },
): Promise<Workshop> {
  if (env.FORGEGATE_SECRET === undefined) {
    throw new ForgeError(
      "FORGEGATE_SECRET is not set, and the keys that sign a run's evidence derive from it.",
      "Set it to the secret whose public keys `forgegate init` wrote into the repository's policy.",
    );
  }
  return {
    keyring: operatorKeyring(env.FORGEGATE_SECRET),
    engine: await vettedEngine(env, hasTokenCap(settings.budgets)),
    runner: sandbox ? await openSandbox(env) : hostRunner(env),
    secrets,
  };
}

/** A project's tests would take these for their own database, with or without a password in them. */
function withoutDatabase(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(DATABASE_URL|PG[A-Z]+)$/.test(name)));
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
