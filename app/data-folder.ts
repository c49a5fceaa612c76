import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { describeError, ForgeError } from '../forge/model/errors.js';
import { userFolder } from '../forge/model/user-folders.js';

/** Never the current folder: that may be a checkout, where the App's key could be committed. */
export function dataFolder(env: NodeJS.ProcessEnv, chosen?: string): string {
  const named = chosen || env.FORGEGATE_DATA_DIR;
  if (named) return resolve(named);
  return join(userFolder(env, 'XDG_STATE_HOME'), 'app');
}

export async function createDataFolder(dir: string): Promise<void> {
  await mkdir(dir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new ForgeError(
      `Could not create the data folder ${dir} (${describeError(error)}).`,
      'Set FORGEGATE_DATA_DIR to a folder that you can write to.',
    );
  });
}

export function envFile(dir: string): string {
  return join(dir, '.env');
}

/** `env` on top of the data folder's `.env`. An empty variable counts as unset. */
export async function withSavedSettings(env: NodeJS.ProcessEnv, dir: string): Promise<NodeJS.ProcessEnv> {
  const entries = [...Object.entries(parseEnv(await readEnvFile(dir))), ...Object.entries(env)];
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** Appends, so that the operator's own lines stay. Of two lines for one name, the last counts. */
export async function saveSettings(dir: string, settings: Record<string, string>): Promise<void> {
  const lines = Object.entries(settings).map(([name, value]) => `${name}="${value.replace(/\r?\n/g, '\\n')}"\n`);
  const before = await readEnvFile(dir);
  const draft = `${envFile(dir)}.new`;
  await writeFile(draft, [before && `${before.trimEnd()}\n`, ...lines].join(''), { mode: 0o600 });
  await rename(draft, envFile(dir));
}

async function readEnvFile(dir: string): Promise<string> {
  return readFile(envFile(dir), 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return '';
    throw new ForgeError(`Could not read ${envFile(dir)} (${error.message}).`, 'Check its owner and mode.');
  });
}
