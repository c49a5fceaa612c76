import type { Connection } from './database.js';
import { fold, type Posting, type Side } from './postings.js';
import type { Account } from './requests.js';

export interface Violation {
  invariant: 'debits-equal-credits' | 'balance-is-fold' | 'above-floor' | 'two-equal-postings' | 'one-transfer-per-key';
  /** The account, transfer id or key that breaks it. */
  subject: string;
}

export interface Reconciliation {
  ok: boolean;
  transfers: number;
  /** Decimal strings, since turnover can pass what a JSON number holds. */
  debits: string;
  credits: string;
  violations: Violation[];
}

interface TransferRow {
  id: number;
  key: string;
  source: string;
  target: string;
  amount: number;
}

interface PostingRow extends Posting {
  transfer_id: number;
  account_id: string;
}

/** Call it inside a transaction, or a concurrent transfer would look like a fault. */
export function reconcile(db: Connection): Reconciliation {
  const accounts = db.prepare('SELECT * FROM accounts ORDER BY id').all() as Account[];
  const transfers = db.prepare('SELECT * FROM transfers ORDER BY id').all() as TransferRow[];
  const postings = db.prepare('SELECT * FROM postings ORDER BY id').all() as PostingRow[];
  const total = (wanted: Side): bigint => fold(postings.filter(({ side }) => side === wanted));
  const [debits, credits] = [-total('debit'), total('credit')];
  const violations: Violation[] = [
    ...(debits === credits ? [] : [{ invariant: 'debits-equal-credits', subject: 'ledger' } as const]),
    ...checkAccounts(accounts, transfers, postings),
    ...checkTransfers(transfers, postings),
  ];
  return {
    ok: violations.length === 0,
    transfers: transfers.length,
    debits: String(debits),
    credits: String(credits),
    violations,
  };
}

function* checkAccounts(accounts: Account[], transfers: TransferRow[], postings: PostingRow[]): Generator<Violation> {
  const posted = groupBy(postings, (posting) => posting.account_id);
  const promised = groupBy(transfers.flatMap(postingsOf), (posting) => posting.account_id);
  for (const { id, floor } of accounts) {
    const balance = fold(posted.get(id) ?? []);
    if (balance !== fold(promised.get(id) ?? [])) yield { invariant: 'balance-is-fold', subject: id };
    if (floor !== null && balance < floor) yield { invariant: 'above-floor', subject: id };
  }
}

function* checkTransfers(transfers: TransferRow[], postings: PostingRow[]): Generator<Violation> {
  const posted = groupBy(postings, (posting) => posting.transfer_id);
  for (const transfer of transfers) {
    if (describe(posted.get(transfer.id) ?? []) !== describe(postingsOf(transfer)))
      yield { invariant: 'two-equal-postings', subject: String(transfer.id) };
    posted.delete(transfer.id);
  }
  for (const missing of posted.keys()) yield { invariant: 'two-equal-postings', subject: String(missing) };
  for (const [key, claims] of groupBy(transfers, (transfer) => transfer.key))
    if (claims.length > 1) yield { invariant: 'one-transfer-per-key', subject: key };
}

function postingsOf({ id, source, target, amount }: TransferRow): PostingRow[] {
  return [
    { transfer_id: id, account_id: source, side: 'debit', amount },
    { transfer_id: id, account_id: target, side: 'credit', amount },
  ];
}

function describe(postings: PostingRow[]): string {
  return postings
    .map(({ side, account_id, amount }) => `${side} ${account_id} ${amount}`)
    .sort()
    .join();
}

function groupBy<K, V>(values: V[], keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) {
    const group = groups.get(keyOf(value));
    if (group === undefined) groups.set(keyOf(value), [value]);
    else group.push(value);
  }
  return groups;
}
