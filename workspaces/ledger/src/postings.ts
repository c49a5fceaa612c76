export type Side = 'debit' | 'credit';

export interface Posting {
  side: Side;
  amount: number;
}

/** In BigInt, since a sum can pass 2^53 on the way to a small balance. */
export function fold(postings: readonly Posting[]): bigint {
  return postings.reduce((sum, { side, amount }) => sum + BigInt(side === 'credit' ? amount : -amount), 0n);
}
