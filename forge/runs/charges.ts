import * as z from 'zod';
import { AGENT_ROLES } from '../model/roles.js';
import type { Cost, Usage } from '../model/usage.js';

/** Whole numbers, so that what is taken back cancels exactly what was held. */
const amountSchema = z.object({
  nanoUsd: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  steps: z.int(),
  /** How many calls have no known price. With any, `nanoUsd` is not the cost. */
  unpriced: z.int(),
  ms: z.int(),
});
export type Amount = z.infer<typeof amountSchema>;

export const chargeSchema = z.object({
  /**
   * `held` is reserved for a call, and is taken back by a negative charge when the call is settled as `paid`.
   * `sealed` is what only the ledger knew of. It belongs to no day and no try.
   */
  kind: z.enum(['held', 'paid', 'sealed', 'time']),
  /** The try at a stage, or nothing for `sealed`. */
  attempt: z.string(),
  role: z.enum(AGENT_ROLES),
  /** Left out for `time`. */
  player: z.object({ engine: z.string(), model: z.string(), scripted: z.boolean() }).optional(),
  amount: amountSchema,
});
export type Charge = z.infer<typeof chargeSchema>;

export const NOTHING: Amount = {
  nanoUsd: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  steps: 0,
  unpriced: 0,
  ms: 0,
};

export const NANO_USD = 1e9;

export function combine(a: Amount, b: Amount, how: (a: number, b: number) => number): Amount {
  const result = { ...NOTHING };
  for (const field of Object.keys(NOTHING) as (keyof Amount)[]) result[field] = how(a[field], b[field]);
  return result;
}

export function plus(a: Amount, b: Amount): Amount {
  return combine(a, b, (x, y) => x + y);
}

export function total(charges: readonly Charge[]): Amount {
  return charges.reduce((sum, { amount }) => plus(sum, amount), NOTHING);
}

export function takenBack(charge: Charge): Charge {
  return { ...charge, amount: combine(NOTHING, charge.amount, (x, y) => x - y) };
}

export function amountOf({ inputTokens, cachedTokens, outputTokens, cost }: Usage): Amount {
  return {
    ...NOTHING,
    nanoUsd: Math.round((cost ?? 0) * NANO_USD),
    inputTokens: Math.ceil(inputTokens),
    cachedTokens: Math.ceil(cachedTokens),
    outputTokens: Math.ceil(outputTokens),
    unpriced: cost === null ? 1 : 0,
  };
}

/** False for NaN, infinity and negative numbers, any of which would switch a cap off. */
export function isCountable(amount: Amount): boolean {
  return Object.values(amount).every((value) => Number.isSafeInteger(value) && value >= 0);
}

export function usageOf({ inputTokens, cachedTokens, outputTokens, nanoUsd, unpriced }: Amount): Usage {
  return { inputTokens, cachedTokens, outputTokens, cost: unpriced > 0 ? null : nanoUsd / NANO_USD };
}

export function playerKey({ role, player }: Pick<Charge, 'role' | 'player'>): string {
  return JSON.stringify([role, player?.engine, player?.model, player?.scripted]);
}

function chargeKey(charge: Charge): string {
  return `${charge.kind} ${charge.attempt} ${playerKey(charge)}`;
}

/** One charge for each key. */
export function summed(charges: readonly Charge[], keyOf: (charge: Charge) => string = chargeKey): Charge[] {
  const sums = new Map<string, Charge>();
  for (const charge of charges) {
    const key = keyOf(charge);
    sums.set(key, { ...charge, amount: plus(sums.get(key)?.amount ?? NOTHING, charge.amount) });
  }
  return [...sums.values()];
}

/** For each role and model, in the order of the roles. What is still held counts as spent. */
export function costsOf(charges: readonly Charge[]): Cost[] {
  const calls = summed(charges).filter(({ kind, amount }) => kind === 'sealed' || amount.steps > 0);
  return summed(calls, playerKey)
    .sort((a, b) => AGENT_ROLES.indexOf(a.role) - AGENT_ROLES.indexOf(b.role) || (playerKey(a) < playerKey(b) ? -1 : 1))
    .flatMap(({ role, player, amount }) => (player === undefined ? [] : [{ role, player, usage: usageOf(amount) }]));
}
