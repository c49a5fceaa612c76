import assert from 'node:assert/strict';
import { test } from 'node:test';
import Database from 'libsql';
import { openLedger, rows } from './support/books.js';

test('AC-902077.2 lets nothing replace a posting or a transfer', async () => {
  const { ledger, db, file } = await openLedger();
  ledger.transfer('k', { from: 'bank', to: 'ann', amount: 700 });
  const books = () => [rows(db, 'transfers'), rows(db, 'postings')];
  const before = books();

  // As the sqlite3 shell would connect, with none of the ledger's own settings.
  const other = new Database(file);
  other.exec('PRAGMA foreign_keys = OFF');
  for (const sql of [
    "REPLACE INTO postings (id, transfer_id, account_id, side, amount) VALUES (2, 1, 'bob', 'credit', 700)",
    "REPLACE INTO transfers (id, key, source, target, amount) VALUES (1, 'another', 'bank', 'bob', 700)",
    "REPLACE INTO transfers (key, source, target, amount) VALUES ('k', 'bank', 'bob', 700)",
  ])
    assert.throws(() => other.exec(sql), { code: /^SQLITE_CONSTRAINT/ }, sql);
  assert.deepEqual(books(), before);
});

test('AC-902077.2 still takes transfers after SQL has tried to append a row with the id -1', async () => {
  for (const sql of [
    "INSERT INTO transfers (id, key, source, target, amount) VALUES (-1, 'by-hand', 'bank', 'bob', 5)",
    "INSERT INTO postings (id, transfer_id, account_id, side, amount) VALUES (-1, 1, 'bob', 'credit', 5)",
  ]) {
    const { ledger, db } = await openLedger();
    ledger.transfer('k1', { from: 'bank', to: 'ann', amount: 700 });
    // The row may be kept or refused. A `BEFORE INSERT` trigger sees -1 for every id that SQLite has yet to choose.
    try {
      db.exec(sql);
    } catch (error) {
      assert.match(error.code, /^SQLITE_CONSTRAINT/, sql);
    }

    ledger.transfer('k2', { from: 'bank', to: 'ann', amount: 1 });
    assert.equal(ledger.balance('ann'), 701, sql);
  }
});
