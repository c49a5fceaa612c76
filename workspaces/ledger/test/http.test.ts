import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openDatabase } from '../src/database.js';
import { refusal, serve } from './support/api.js';
import { assertInvariants, rows } from './support/books.js';

const MOST = Number.MAX_SAFE_INTEGER;

test('AC-902077.1 opens an account with nothing in it', async (t) => {
  const { api } = await serve(t);
  for (const [given, floor] of [
    [undefined, 0],
    [-500, -500],
    [null, null],
  ]) {
    const id = `cy_${given}`;
    const opened = await api.open({ id, floor: given });
    assert.deepEqual([opened.status, opened.body], [201, { id, floor }]);
    assert.deepEqual((await api.send('GET', `/accounts/${id}/balance`)).body, { id, balance: 0 });
  }
});

test('AC-902077.1 opens an account again only with the same floor', async (t) => {
  const { api, db } = await serve(t);
  assert.equal((await api.open({ id: 'ann', floor: 0 })).status, 201);
  assert.deepEqual(refusal(await api.open({ id: 'ann', floor: null })), [409, 'account-exists']);
  assert.deepEqual(rows(db, 'accounts')[1], { id: 'ann', floor: 0 });
});

test('AC-902077.2 writes one debit and one credit', async (t) => {
  const { api, db } = await serve(t);
  const { status, body } = await api.transfer('k1', { from: 'bank', to: 'ann', amount: 700 });
  assert.deepEqual([status, body], [201, { id: rows(db, 'transfers')[0].id, from: 'bank', to: 'ann', amount: 700 }]);
  await api.transfer('k2', { from: 'ann', to: 'bob', amount: 250 });

  assert.deepEqual(await Promise.all(['bank', 'ann', 'bob'].map(api.balance)), [-700, 450, 250]);
  assert.deepEqual(
    rows(db, 'postings').map(({ side, account_id, amount }) => `${side} ${account_id} ${amount}`),
    ['debit bank 700', 'credit ann 700', 'debit ann 250', 'credit bob 250'],
  );
});

test('AC-902077.2 lets nothing change or delete a posting or a transfer', async (t) => {
  const { api, db, ledger } = await serve(t);
  await api.transfer('k1', { from: 'bank', to: 'ann', amount: 700 });
  db.exec('PRAGMA foreign_keys = OFF');
  for (const table of ['postings', 'transfers']) {
    assert.throws(() => db.exec(`UPDATE ${table} SET amount = 1`), { code: 'SQLITE_CONSTRAINT_TRIGGER' });
    assert.throws(() => db.exec(`DELETE FROM ${table}`), { code: 'SQLITE_CONSTRAINT_TRIGGER' });
  }
  assert.equal(ledger.balance('ann'), 700);
});

test('AC-902077.3 answers a retry as it first did, even once the money is gone', async (t) => {
  const { api } = await serve(t);
  await api.transfer('fund', { from: 'bank', to: 'ann', amount: 100 });
  const first = await api.transfer('pay', { from: 'ann', to: 'bob', amount: 100 });
  const retry = await api.transfer('pay', '{ "amount": 100, "to": "bob", "from": "ann" }');
  assert.deepEqual([retry.status, retry.body], [201, first.body]);
  assert.equal(await api.balance('bob'), 100);
});

test('AC-902077.3 refuses a key that is reused with any other body', async (t) => {
  const { api, db } = await serve(t);
  const first = { from: 'bank', to: 'ann', amount: 5 };
  await api.transfer('k', first);
  for (const change of [{ from: 'bob' }, { to: 'bob' }, { amount: 6 }, { to: 'nobody' }])
    assert.deepEqual(refusal(await api.transfer('k', { ...first, ...change })), [409, 'key-reused']);
  assert.equal(rows(db, 'postings').length, 2);
});

test('AC-902077.4 lets a balance reach its floor and not pass it', async (t) => {
  const { api, db } = await serve(t);
  await api.open({ id: 'cy', floor: -30 });
  const draw = (key, amount) => api.transfer(key, { from: 'cy', to: 'bob', amount });
  assert.deepEqual(refusal(await draw('a', 31)), [422, 'insufficient-funds']);
  assert.deepEqual([rows(db, 'transfers'), rows(db, 'postings')], [[], []]);
  assert.equal((await draw('a', 30)).status, 201);
  assert.deepEqual(refusal(await draw('b', 1)), [422, 'insufficient-funds']);
});

test('AC-902077.5 refuses invalid transfers', async (t) => {
  const { api, db } = await serve(t);
  const valid = { from: 'bank', to: 'ann', amount: 1 };
  const amounts = [0, -1, 1.5, '1', null, MOST + 1].map((amount) => ({ ...valid, amount }));
  const others = [{ ...valid, to: 'bank' }, { ...valid, from: 7 }, { ...valid, memo: 'x' }, {}, '[]', 'null', '{', ''];
  for (const body of [...amounts, ...others])
    assert.deepEqual(refusal(await api.transfer('k', body)), [422, 'invalid-request'], JSON.stringify(body));
  for (const key of ['', 'two words', 'k'.repeat(256)])
    assert.deepEqual(refusal(await api.transfer(key, valid)), [422, 'invalid-request']);
  assert.deepEqual(refusal(await api.send('POST', '/transfers', valid)), [422, 'invalid-request']);
  assert.deepEqual(rows(db, 'transfers'), []);
});

test('AC-902077.5 refuses invalid accounts', async (t) => {
  const { api, db } = await serve(t);
  const floors = [1, -0.5, '0'].map((floor) => ({ id: 'cy', floor }));
  for (const body of [...floors, { id: '' }, { id: 'a/b' }, { id: 'a'.repeat(65) }, {}])
    assert.deepEqual(refusal(await api.open(body)), [422, 'invalid-request'], JSON.stringify(body));
  assert.equal(rows(db, 'accounts').length, 3);
});

test('AC-902077.5 answers 404 for an unknown account or route', async (t) => {
  const { api, db } = await serve(t);
  const answers = [
    await api.transfer('k', { from: 'nobody', to: 'ann', amount: 1 }),
    await api.transfer('k', { from: 'bank', to: 'nobody', amount: 1 }),
    await api.send('GET', '/accounts/nobody/balance'),
    await api.send('GET', '/accounts/%E0%A4%A/balance'),
    await api.send('GET', '/elsewhere'),
  ];
  for (const answer of answers) assert.deepEqual(refusal(answer), [404, 'not-found']);
  assert.deepEqual(rows(db, 'transfers'), []);
});

test('AC-902077.5 keeps both balances within the exact integers', async (t) => {
  const { api } = await serve(t);
  await api.open({ id: 'mint', floor: null });
  assert.equal((await api.transfer('a', { from: 'bank', to: 'ann', amount: MOST })).status, 201);
  for (const [from, to] of [
    ['bank', 'bob'],
    ['mint', 'ann'],
  ])
    assert.deepEqual(refusal(await api.transfer('b', { from, to, amount: 1 })), [422, 'balance-out-of-range']);
  assert.equal(await api.balance('ann'), MOST);
});

test('AC-902077.6 answers 503 while the database is locked, and takes the retry', async (t) => {
  const { api, file, ledger, db } = await serve(t, { busyTimeoutMs: 10 });
  const writes = [() => api.transfer('k', { from: 'bank', to: 'ann', amount: 9 }), () => api.open({ id: 'cy' })];
  const other = openDatabase(file);
  other.exec('BEGIN IMMEDIATE');
  for (const write of writes) {
    const answer = await write();
    assert.deepEqual(refusal(answer), [503, 'busy']);
    assert.match(answer.headers.get('retry-after'), /^[1-9]\d*$/);
  }
  assert.equal(await api.balance('ann'), 0);

  other.exec('ROLLBACK');
  for (const write of writes) assert.equal((await write()).status, 201);
  assert.equal(await api.balance('ann'), 9);
  assertInvariants(ledger, db);
});

test('AC-902077.8 reports the totals of sound books', async (t) => {
  const { api } = await serve(t);
  const report = async () => (await api.send('GET', '/reconciliation')).body;
  assert.deepEqual(await report(), { ok: true, transfers: 0, debits: '0', credits: '0', violations: [] });
  await api.transfer('a', { from: 'bank', to: 'ann', amount: MOST });
  await api.transfer('b', { from: 'ann', to: 'bob', amount: 2 });
  const total = '9007199254740993';
  assert.deepEqual(await report(), { ok: true, transfers: 2, debits: total, credits: total, violations: [] });
});

test('AC-902077.8 names each invariant that a stray posting breaks', async (t) => {
  const { api, db } = await serve(t);
  const { id } = (await api.transfer('a', { from: 'bank', to: 'ann', amount: 10 })).body;
  db.prepare("INSERT INTO postings (transfer_id, account_id, side, amount) VALUES (?, 'bob', 'debit', 3)").run(id);

  const { ok, debits, credits, violations } = (await api.send('GET', '/reconciliation')).body;
  assert.deepEqual([ok, debits, credits], [false, '13', '10']);
  assert.deepEqual(violations.map(({ invariant }) => invariant).sort(), [
    'above-floor',
    'balance-is-fold',
    'debits-equal-credits',
    'two-equal-postings',
  ]);
  assert.equal(violations.find(({ invariant }) => invariant === 'above-floor').subject, 'bob');
});
