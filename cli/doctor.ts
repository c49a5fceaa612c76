import { ForgeError } from '../forge/model/errors.js';
import type { Terminal } from './terminal.js';

export async function doctorCommand(_options: object, _terminal: Terminal): Promise<number> {
  throw new ForgeError('This command is not built yet.', 'See `forgegate --help`.');
}
