import { ForgeError } from '../forge/model/errors.js';
import type { Terminal } from './terminal.js';

export async function listRunsCommand(_options: object, _terminal: Terminal): Promise<number> {
  throw new ForgeError('This command is not built yet.', 'See `forgegate --help`.');
}

export async function showRunCommand(_run: string | undefined, _options: object, _terminal: Terminal): Promise<number> {
  throw new ForgeError('This command is not built yet.', 'See `forgegate --help`.');
}
