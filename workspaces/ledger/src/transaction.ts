import { type Connection, isBusy } from './database.js';
import { LedgerError } from './errors.js';

/** Takes the write lock before `work` reads anything, so what it reads still holds when it writes. */
export function writing<T>(db: Connection, work: () => T): T {
  return transact(db, 'IMMEDIATE', work);
}

/** Everything that `work` reads comes from one snapshot. */
export function reading<T>(db: Connection, work: () => T): T {
  return transact(db, 'DEFERRED', work);
}

function transact<T>(db: Connection, mode: 'IMMEDIATE' | 'DEFERRED', work: () => T): T {
  try {
    db.exec(`BEGIN ${mode}`);
    const result = work();
    db.exec('COMMIT');
    return result;
  } catch (error) {
    // SQLite has no transaction to end when BEGIN failed, or when it has rolled back by itself.
    if (db.inTransaction) db.exec('ROLLBACK');
    throw isBusy(error) ? new LedgerError('busy', 'The ledger is busy. Send the same request again.') : error;
  }
}
