import assert from 'node:assert/strict';
import { test } from 'node:test';
import Database from 'libsql';
import { openDatabase } from '../src/database.js';
import { Ledger } from '../src/ledger.js';
import { openLedger } from './support/books.js';
import { databaseFile } from './support/files.js';

test('AC-902077.3 starts on a new file that another process is still setting up', async (t) => {
  const file = databaseFile();
  // The other holds the write lock of a file that has no write-ahead log yet, and lets go once it has been in the way.
  const other = new Database(file);
  const { exec } = Database.prototype;
  other.exec('BEGIN IMMEDIATE');
  t.mock.method(Database.prototype, 'exec', function (sql) {
    try {
      return exec.call(this, sql);
    } catch (error) {
      if (other.inTransaction) exec.call(other, 'ROLLBACK');
      throw error;
    }
  });

  const { ledger, db } = await openLedger(file);
  assert.deepEqual(db.prepare('PRAGMA journal_mode').all(), [{ journal_mode: 'wal' }]);
  assert.equal(ledger.balance('ann'), 0);
});

test('AC-902077.6 starts on existing books while they are locked, and takes the retry', async () => {
  const { db: other, file } = await openLedger();
  other.exec('BEGIN IMMEDIATE');

  const ledger = new Ledger(openDatabase(file, { busyTimeoutMs: 10 }));
  const pay = () => ledger.transfer('k', { from: 'bank', to: 'ann', amount: 9 });
  assert.equal(ledger.balance('ann'), 0);
  assert.throws(pay, { code: 'busy' });

  other.exec('ROLLBACK');
  pay();
  assert.equal(ledger.balance('ann'), 9);
});
