import Database from 'libsql';

export type Connection = Database.Database;

/** Opens a database that several processes may share, and whose commits outlive a power cut. */
export function openDatabase(path: string, { busyTimeoutMs = 2000 }: { busyTimeoutMs?: number } = {}): Connection {
  const db = new Database(path);
  db.exec(`PRAGMA busy_timeout = ${Math.trunc(busyTimeoutMs)}`);
  useWriteAheadLog(db, Date.now() + busyTimeoutMs);
  db.exec('PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON');
  return db;
}

/** On a new file this must upgrade a read lock, for which SQLite does not wait. */
function useWriteAheadLog(db: Connection, deadline: number): void {
  for (;;) {
    try {
      db.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() >= deadline) throw error;
      // For a random time, or two processes could keep each other out in step.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 20);
    }
  }
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && 'code' in error && /^SQLITE_(BUSY|LOCKED)/.test(String(error.code));
}
