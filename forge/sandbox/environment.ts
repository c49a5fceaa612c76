import { delimiter } from 'node:path';
import type { Command } from './runner.js';
import { type Environment, isSecret, withoutUrlCredentials } from './secrets.js';

const WITHHELD: readonly RegExp[] = [
  // Forgegate's settings, the Action's inputs and the runner's services.
  /^(FORGEGATE|INPUT|ACTIONS|STATE)_/,
  // Files through which a command could set the job's outputs, summary or later steps' environment.
  /^GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$/,
  // Helpers that hand out credentials.
  /^(SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|(GIT|SSH|SUDO)_ASKPASS|VSCODE_GIT_.*)$/,
  // Git sets these for its hooks. They would point a test's own git at the user's repository.
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE)$/,
  /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|AUTHOR_DATE|CONFIG_(PARAMETERS|COUNT|KEY_\d+|VALUE_\d+))$/,
  // An outer test runner's. With NODE_TEST_CONTEXT set, an inner `node --test` writes no report.
  /^(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST|VITEST_(POOL|WORKER)_ID)$/,
];

/** What an outer `npm run` or `npx` exports would send an inner npm to the outer project. */
const OUTER_NPM = /^(npm_.*|INIT_CWD|PNPM_SCRIPT_SRC_DIR)$/;
const NPM_MACHINE_SETTING =
  /^npm_config_(.*registry|cafile|ca|strict_ssl|(https_|no)?proxy|cache|userconfig|globalconfig|nodedir|offline|prefer_offline)$/;
const OUTER_NPM_BIN = /[\\/](node_modules[\\/]\.bin|node-gyp-bin)$/;

const PROXY = /^((https?|all)_proxy|npm_config_(https_)?proxy)$/i;
const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';

/** `env` without secrets, and without whatever ties a command to the process that started Forgegate. */
export function cleanEnvironment(env: Environment): Record<string, string> {
  const underNpm = env.npm_execpath !== undefined || env.npm_lifecycle_event !== undefined;
  const clean: Record<string, string> = { CI: 'true' };
  for (const [name, given] of Object.entries(env)) {
    if (given === undefined || WITHHELD.some((pattern) => pattern.test(name))) continue;
    if (underNpm && OUTER_NPM.test(name) && !NPM_MACHINE_SETTING.test(name)) continue;
    const value = PROXY.test(name) ? withoutUrlCredentials(given) : given;
    if (!isSecret(name, value)) clean[name] = value;
  }
  const path = (clean.PATH ?? DEFAULT_PATH).split(delimiter);
  return { ...clean, PATH: path.filter((dir) => !(underNpm && OUTER_NPM_BIN.test(dir))).join(delimiter) };
}

/** A runner's own environment, with one command's additions. */
export function environmentFor(command: Command, base: Readonly<Record<string, string>>): Record<string, string> {
  const env: Record<string, string> = { ...base, PWD: command.cwd, ...command.env };
  return { ...env, PATH: [...(command.pathPrefix ?? []), env.PATH].join(delimiter) };
}
