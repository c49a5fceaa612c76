import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const folder = mkdtempSync(join(tmpdir(), 'ledger-'));
let made = 0;
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

/** A path at which no database exists yet. */
export function databaseFile() {
  made += 1;
  return join(folder, `${made}.db`);
}
