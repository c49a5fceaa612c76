import type { Connection } from './database.js';
import { reading, writing } from './transaction.js';

/** A `BEFORE INSERT` trigger sees an id that is yet to be chosen as -1, so no row may have that one. */
const ROW_ID = 'id INTEGER PRIMARY KEY CHECK (id > 0)';

/** Each statement by the name of what it creates, in the order in which they must run. */
const SCHEMA: Record<string, string> = {
  accounts: `CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    floor INTEGER CHECK (floor <= 0)
  ) STRICT`,
  transfers: `CREATE TABLE transfers (
    ${ROW_ID},
    key TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL REFERENCES accounts,
    target TEXT NOT NULL REFERENCES accounts,
    amount INTEGER NOT NULL CHECK (amount > 0)
  ) STRICT`,
  postings: `CREATE TABLE postings (
    ${ROW_ID},
    transfer_id INTEGER NOT NULL REFERENCES transfers,
    account_id TEXT NOT NULL REFERENCES accounts,
    side TEXT NOT NULL CHECK (side IN ('debit', 'credit')),
    amount INTEGER NOT NULL CHECK (amount > 0)
  ) STRICT`,
  postings_by_account: 'CREATE INDEX postings_by_account ON postings (account_id)',
  ...appendOnly('transfers', 'id = NEW.id OR key = NEW.key'),
  ...appendOnly('postings', 'id = NEW.id'),
};

/** `replaced` finds the rows that `REPLACE` would delete, which it does without firing a trigger on `DELETE`. */
function appendOnly(table: string, replaced: string): Record<string, string> {
  const events = {
    update: `UPDATE ON ${table}`,
    delete: `DELETE ON ${table}`,
    replace: `INSERT ON ${table} WHEN EXISTS (SELECT 1 FROM ${table} WHERE ${replaced})`,
  };
  const triggers = Object.entries(events).map(([change, event]) => {
    const name = `no_${change}_of_${table}`;
    return [name, `CREATE TRIGGER ${name} BEFORE ${event} BEGIN SELECT RAISE(ABORT, '${table} are append-only'); END`];
  });
  return Object.fromEntries(triggers);
}

/** Takes the write lock only when something is missing, so a server can start while another one writes. */
export function createTables(db: Connection): void {
  const missing = (): string[] => {
    const present = db.prepare('SELECT name FROM sqlite_schema').pluck().all();
    return Object.entries(SCHEMA).flatMap(([name, sql]) => (present.includes(name) ? [] : [sql]));
  };
  if (reading(db, missing).length === 0) return;
  writing(db, () => {
    for (const sql of missing()) db.exec(sql);
  });
}
