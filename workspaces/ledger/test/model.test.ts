import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { assertInvariants, openLedger } from './support/books.js';

// Few names and keys, so that retries, reuse and unknown accounts all come up often.
const account = fc.constantFrom('bank', 'ann', 'bob', 'cy');
const opening = fc.record({ kind: fc.constant('open'), id: account, floor: fc.constantFrom(0, -20, null) });
const payment = fc.record({
  kind: fc.constant('pay'),
  key: fc.nat(15).map(String),
  request: fc.record({ from: account, to: account, amount: fc.integer({ min: 0, max: 25 }) }),
});
const retry = fc.record({ kind: fc.constant('retry'), index: fc.nat() });
const step = fc.oneof(opening, retry, { arbitrary: payment, weight: 5 });

/** What the ledger should do, with balances kept as plain running totals. */
class Model {
  accounts = new Map(
    [
      ['bank', null],
      ['ann', 0],
      ['bob', 0],
    ].map(([id, floor]) => [id, { floor, balance: 0 }]),
  );
  keys = new Map();

  open({ id, floor }) {
    if (!this.accounts.has(id)) this.accounts.set(id, { floor, balance: 0 });
    return this.accounts.get(id).floor === floor ? 'ok' : 'account-exists';
  }

  pay({ key, request: { from, to, amount } }) {
    const [source, target, body] = [this.accounts.get(from), this.accounts.get(to), `${from} ${to} ${amount}`];
    if (amount === 0 || from === to) return 'invalid-request';
    if (this.keys.has(key)) return this.keys.get(key) === body ? 'ok' : 'key-reused';
    if (!source || !target) return 'not-found';
    if (source.floor !== null && source.balance - amount < source.floor) return 'insufficient-funds';
    this.keys.set(key, body);
    source.balance -= amount;
    target.balance += amount;
    return 'ok';
  }
}

function outcome(act) {
  try {
    act();
    return 'ok';
  } catch (error) {
    return error.code ?? error;
  }
}

test('AC-902077.8 agrees with a model, and holds five invariants after every step', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
    const { ledger, db } = await openLedger(':memory:');
    const [model, sent] = [new Model(), []];
    for (const given of steps) {
      const next = given.kind === 'retry' ? sent[given.index % sent.length] : given;
      if (next === undefined) continue;
      sent.push(next);
      const expected = model[next.kind](next);
      const act = () =>
        next.kind === 'pay'
          ? ledger.transfer(next.key, next.request)
          : ledger.openAccount({ id: next.id, floor: next.floor });
      assert.equal(outcome(act), expected);
      seen.add(expected);

      assertInvariants(ledger, db);
      for (const [id, { balance }] of model.accounts) assert.equal(ledger.balance(id), balance);
      const { ok, transfers, violations } = ledger.reconcile();
      assert.deepEqual([ok, transfers, violations], [true, model.keys.size, []]);
    }
    db.close();
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
  assert.equal(seen.size, 6, 'the steps reach every outcome that the model knows');
});
