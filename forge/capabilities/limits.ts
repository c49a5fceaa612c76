/** What one call of a capability may use. */
export const LIMITS = {
  /** QuickJS asks whether to stop about every 10,000 branches, so this bound is the same on every machine. */
  polls: 2000,
  /** Of processor time, for work that QuickJS does without asking, such as one long regular expression. */
  seconds: 3,
  megabytes: 64,
  stackBytes: 256 * 1024,
  /** Of a payload, and of a result, as JSON. */
  characters: 1_000_000,
};

export interface WorkerCall {
  source: string;
  payload: string;
}

/** `value` is JSON. Only `threw` is the function's own refusal: a call that was `stopped` proves nothing. */
export type WorkerReply = { value: string } | { threw: string } | { stopped: string };
