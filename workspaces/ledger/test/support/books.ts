import assert from 'node:assert/strict';
import { openDatabase } from '../../src/database.js';
import { databaseFile } from './files.js';

/** A ledger with a funding account `bank`, and `ann` and `bob`, who have nothing. */
export async function openLedger(file = databaseFile(), options = {}) {
  const { Ledger } = await import('../../src/ledger.js');
  const db = openDatabase(file, options);
  const ledger = new Ledger(db);
  ledger.openAccount({ id: 'bank', floor: null });
  ledger.openAccount({ id: 'ann' });
  ledger.openAccount({ id: 'bob' });
  return { ledger, db, file };
}

export function rows(db, table) {
  return db.prepare(`SELECT * FROM ${table} ORDER BY rowid`).all();
}

/** Holds the five invariants against the tables themselves, so that it trusts nothing that `reconcile` says. */
export function assertInvariants(ledger, db) {
  const [accounts, transfers, postings] = ['accounts', 'transfers', 'postings'].map((table) => rows(db, table));
  const fold = (list) => list.reduce((sum, { side, amount }) => sum + BigInt(side === 'credit' ? amount : -amount), 0n);

  assert.equal(fold(postings), 0n, 'debits equal credits');
  for (const { id, floor } of accounts) {
    const balance = fold(postings.filter(({ account_id }) => account_id === id));
    assert.equal(BigInt(ledger.balance(id)), balance, `the balance of ${id} is its fold`);
    assert.ok(floor === null || balance >= floor, `${id} is not below its floor`);
  }
  for (const { id, source, target, amount } of transfers) {
    const own = postings.filter(({ transfer_id }) => transfer_id === id);
    assert.deepEqual(own.map((posting) => [posting.side, posting.account_id, posting.amount]).sort(), [
      ['credit', target, amount],
      ['debit', source, amount],
    ]);
  }
  assert.equal(postings.length, 2 * transfers.length, 'no posting lacks a transfer');
  assert.equal(new Set(transfers.map(({ key }) => key)).size, transfers.length, 'no key has two transfers');
}
