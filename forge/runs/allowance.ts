import type { Player, Usage } from '../model/usage.js';

/** A cap would be passed. The message names the cap, what is spent, and how to raise it. */
export class OverBudget extends Error {
  override readonly name = 'OverBudget';
}

/** The most that one model call can use. */
export interface Call {
  player: Player;
  /** No fewer than the provider will count. */
  inputTokens: number;
  /** The output limit that the caller would like to send. */
  outputTokens: number;
  /** The smallest output limit with which the call is still worth making. */
  leastOutputTokens: number;
  /** The highest price of so many tokens in US dollars, or `null` when the price is unknown. */
  worstCost(inputTokens: number, outputTokens: number): number | null;
}

/** Until it is settled or released, all of it counts as spent. */
export interface Reservation {
  /** The output limit that the call must be sent with. It is lower than asked when a cap is near. */
  readonly outputTokens: number;
  settle(usage: Usage): Promise<void>;
  /** For a call that the provider certainly did not bill, such as one that it refused. */
  release(): Promise<void>;
}

/** What one stage may still spend. */
export interface Allowance {
  /** Resolves once the reservation would outlive a crash. Rejects with `OverBudget` when it does not fit. */
  reserve(call: Call): Promise<Reservation>;
}
