export type ErrorCode =
  | 'invalid-request'
  | 'insufficient-funds'
  | 'balance-out-of-range'
  | 'not-found'
  | 'key-reused'
  | 'account-exists'
  | 'busy';

/** A refusal that the caller can act on. Nothing has been written. */
export class LedgerError extends Error {
  override readonly name = 'LedgerError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
