import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { openDatabase } from '../src/database.js';
import { refusal, serve } from './support/api.js';
import { openLedger, rows } from './support/books.js';
import { start } from './support/processes.js';

test('AC-902077.1 tells apart ids that differ in case or only look like the same number', async (t) => {
  const { api } = await serve(t);
  for (const id of ['Ann', '7', '007', '__proto__', 'a'.repeat(64)])
    assert.deepEqual((await api.open({ id, floor: -id.length })).body, { id, floor: -id.length });
});

test('AC-902077.2 folds a balance exactly when its turnover is past 2^53', async () => {
  const { ledger } = await openLedger();
  const amount = Number.MAX_SAFE_INTEGER - 2;
  ledger.transfer('one', { from: 'bank', to: 'ann', amount: 1 });
  for (const round of [1, 2, 3]) {
    ledger.transfer(`in${round}`, { from: 'bank', to: 'ann', amount });
    ledger.transfer(`out${round}`, { from: 'ann', to: 'bank', amount });
  }
  assert.equal(ledger.balance('ann'), 1);
});

test('AC-902077.3 remembers a key on another connection, and tells keys apart by case', async () => {
  const { ledger, file } = await openLedger();
  const request = { from: 'bank', to: 'bob', amount: 4 };
  const first = ledger.transfer('Key', request);
  const later = (await openLedger(file)).ledger;
  assert.deepEqual(later.transfer('Key', request), first);
  assert.notEqual(later.transfer('key', request).id, first.id);
  assert.equal(ledger.balance('bob'), 8);
});

test('AC-902077.4 takes a refused transfer once the account is funded', async (t) => {
  const { api } = await serve(t);
  const pay = () => api.transfer('pay', { from: 'bob', to: 'ann', amount: 1 });
  assert.deepEqual(refusal(await pay()), [422, 'insufficient-funds']);
  await api.transfer('fund', { from: 'bank', to: 'bob', amount: 1 });
  assert.equal((await pay()).status, 201);
});

test('AC-902077.5 refuses ids that hold SQL, a line break or a NUL', async (t) => {
  const { api } = await serve(t);
  for (const id of ["x'; DROP TABLE accounts; --", 'cy\n', 'c\0y', 'é'])
    assert.deepEqual(refusal(await api.open({ id })), [422, 'invalid-request']);
});

test('AC-902077.6 serves on after many refusals for the lock', async (t) => {
  const { api, file } = await serve(t, { busyTimeoutMs: 0 });
  const other = openDatabase(file);
  for (const key of ['a', 'b', 'c']) {
    const pay = () => api.transfer(key, { from: 'bank', to: 'bob', amount: 2 });
    other.exec('BEGIN EXCLUSIVE');
    assert.equal((await pay()).status, 503);
    other.exec('COMMIT');
    assert.equal((await pay()).status, 201);
  }
});

test('AC-902077.7 frees the key of a killed transfer for another body', async (t) => {
  const { ledger, db, file } = await openLedger();
  const TRANSFER = JSON.stringify({ key: 'k', from: 'bank', to: 'ann', amount: 3 });
  const [, signal] = await once(start(t, 'test/support/die-after-debit.ts', { LEDGER_DB: file, TRANSFER }), 'exit');
  assert.deepEqual([signal, rows(db, 'postings')], ['SIGKILL', []]);
  assert.equal(ledger.transfer('k', { from: 'bank', to: 'bob', amount: 8 }).amount, 8);
});

test('AC-902077.8 finds a transfer that has no postings', async () => {
  const { ledger, db } = await openLedger();
  db.exec("INSERT INTO transfers (id, key, source, target, amount) VALUES (41, 'k', 'bank', 'ann', 5)");
  const { ok, violations } = ledger.reconcile();
  const subjects = violations
    .filter(({ invariant }) => invariant === 'two-equal-postings')
    .map(({ subject }) => subject);
  assert.deepEqual([ok, subjects.map(String)], [false, ['41']]);
});
