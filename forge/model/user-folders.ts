import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

const XDG_DEFAULTS = { XDG_CONFIG_HOME: '.config', XDG_STATE_HOME: '.local/state' };

/** Forgegate's folder among the user's own. A relative setting is ignored, as it would lead into the current checkout. */
export function userFolder(env: NodeJS.ProcessEnv, variable: keyof typeof XDG_DEFAULTS): string {
  const chosen = env[variable] ?? '';
  return join(isAbsolute(chosen) ? chosen : join(env.HOME || homedir(), XDG_DEFAULTS[variable]), 'forgegate');
}
