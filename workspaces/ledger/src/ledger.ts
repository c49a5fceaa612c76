import type { Connection } from './database.js';
import { LedgerError } from './errors.js';
import { fold, type Posting, type Side } from './postings.js';
import { type Reconciliation, reconcile } from './reconcile.js';
import {
  type Account,
  accountRequest,
  idempotencyKey,
  parse,
  type TransferRequest,
  transferRequest,
} from './requests.js';
import { createTables } from './schema.js';
import { reading, writing } from './transaction.js';

const MOST = BigInt(Number.MAX_SAFE_INTEGER);

export interface Transfer extends TransferRequest {
  id: number;
}

export class Ledger {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
    createTables(db);
  }

  openAccount(request: unknown): Account {
    const account = parse(accountRequest, 'account', request);
    return writing(this.#db, () => {
      this.#db
        .prepare('INSERT INTO accounts (id, floor) VALUES (?, ?) ON CONFLICT DO NOTHING')
        .run(account.id, account.floor);
      if (this.#account(account.id).floor === account.floor) return account;
      throw new LedgerError('account-exists', `The account ${account.id} exists, with another floor.`);
    });
  }

  /** Moves the money unless `key` has done so before, and gives the same transfer either way. */
  transfer(key: unknown, request: unknown): Transfer {
    const claimed = parse(idempotencyKey, 'Idempotency-Key', key);
    const wanted = parse(transferRequest, 'transfer', request);
    return writing(this.#db, () => this.#replay(claimed, wanted) ?? this.#move(claimed, wanted));
  }

  balance(id: string): number {
    return reading(this.#db, () => Number(this.#balance(this.#account(id))));
  }

  reconcile(): Reconciliation {
    return reading(this.#db, () => reconcile(this.#db));
  }

  #replay(key: string, { from, to, amount }: TransferRequest): Transfer | undefined {
    const query = 'SELECT id, source AS "from", target AS "to", amount FROM transfers WHERE key = ?';
    const [first] = this.#db.prepare(query).all(key) as Transfer[];
    if (first === undefined || (first.from === from && first.to === to && first.amount === amount)) return first;
    throw new LedgerError('key-reused', 'This key was used for another transfer. Give each transfer its own.');
  }

  #move(key: string, { from, to, amount }: TransferRequest): Transfer {
    const [source, target] = [this.#account(from), this.#account(to)];
    const left = this.#balance(source) - BigInt(amount);
    if (source.floor !== null && left < source.floor)
      throw new LedgerError('insufficient-funds', `This would take ${from} below its floor of ${source.floor}.`);
    if (left < -MOST || this.#balance(target) + BigInt(amount) > MOST)
      throw new LedgerError('balance-out-of-range', `This would take a balance beyond ±${MOST}.`);

    const claim = this.#db.prepare('INSERT INTO transfers (key, source, target, amount) VALUES (?, ?, ?, ?)');
    const id = Number(claim.run(key, from, to, amount).lastInsertRowid);
    this.#post(id, from, 'debit', amount);
    this.#post(id, to, 'credit', amount);
    return { id, from, to, amount };
  }

  #post(transfer: number, account: string, side: Side, amount: number): void {
    this.#db
      .prepare('INSERT INTO postings (transfer_id, account_id, side, amount) VALUES (?, ?, ?, ?)')
      .run(transfer, account, side, amount);
  }

  #account(id: string): Account {
    const [account] = this.#db.prepare('SELECT id, floor FROM accounts WHERE id = ?').all(id) as Account[];
    if (account === undefined) throw new LedgerError('not-found', `There is no account ${id}.`);
    return account;
  }

  #balance({ id }: Account): bigint {
    return fold(this.#db.prepare('SELECT side, amount FROM postings WHERE account_id = ?').all(id) as Posting[]);
  }
}
