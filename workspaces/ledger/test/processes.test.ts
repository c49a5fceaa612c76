import assert from 'node:assert/strict';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { assertInvariants, openLedger, rows } from './support/books.js';
import { databaseFile } from './support/files.js';
import { persist, start, startServer } from './support/processes.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function fleet(t) {
  const file = databaseFile();
  const servers = await Promise.all(times(3, () => startServer(t, file)));
  return { servers, ...(await openLedger(file)) };
}

test('AC-902077.3 moves money once for each key in a retry storm on three processes', async (t) => {
  const { servers, ledger, db } = await fleet(t);
  const storm = times(25, (index) => {
    const send = (server) =>
      persist(() => server.transfer(`k${index}`, { from: 'bank', to: 'ann', amount: index + 1 }));
    return Promise.all([...servers, ...servers, ...servers].map(send));
  });

  for (const answers of await Promise.all(storm))
    for (const { status, body } of answers) assert.deepEqual([status, body], [201, answers[0].body]);
  assert.equal(rows(db, 'transfers').length, 25);
  assert.equal(ledger.balance('ann'), 325);
  assertInvariants(ledger, db);
});

test('AC-902077.4 lets three processes spend a balance only once', async (t) => {
  const { servers, ledger, db } = await fleet(t);
  ledger.transfer('fund', { from: 'bank', to: 'ann', amount: 205 });
  const spend = (index) => servers[index % 3].transfer(`k${index}`, { from: 'ann', to: 'bob', amount: 10 });
  const answers = await Promise.all(times(60, (index) => persist(() => spend(index))));

  assert.deepEqual(answers.map(({ status }) => status).sort(), [...times(20, () => 201), ...times(40, () => 422)]);
  assert.equal(ledger.balance('ann'), 5);
  assertInvariants(ledger, db);
});

test('AC-902077.7 keeps nothing of a transfer that is killed between its debit and its credit', async (t) => {
  const { ledger, db, file } = await openLedger();
  ledger.transfer('fund', { from: 'bank', to: 'ann', amount: 100 });
  const request = { from: 'ann', to: 'bob', amount: 40 };
  const env = { LEDGER_DB: file, TRANSFER: JSON.stringify({ key: 'pay', ...request }) };
  const child = start(t, 'test/support/die-after-debit.ts', env);
  const [lastWritten, [, signal]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  assert.deepEqual([signal, lastWritten], ['SIGKILL', '{"side":"debit","amount":40}']);

  const server = await startServer(t, file);
  assert.deepEqual([await server.balance('ann'), rows(db, 'transfers').map(({ key }) => key)], [100, ['fund']]);
  assertInvariants(ledger, db);
  assert.equal((await server.transfer('pay', request)).status, 201);
  assert.deepEqual([ledger.balance('ann'), ledger.balance('bob')], [60, 40]);
});
