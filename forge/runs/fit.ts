import { type Call, OverBudget } from './allowance.js';
import { type Cap, firstPassed, nameOf, overBudget, type Totals } from './caps.js';
import { type Amount, amountOf, isCountable } from './charges.js';

export interface Terms {
  caps: readonly Cap[];
  /** True when the operator has set a token cap, and so accepts calls that no cap on money can hold. */
  allowsUnpriced: boolean;
}

/** The most that a call with so many tokens can use. */
export function worstCase(call: Call, inputTokens: number, outputTokens: number): Amount {
  const price = call.worstCost(inputTokens, outputTokens) ?? (call.player.scripted ? 0 : null);
  const cost = price !== null && Number.isFinite(price) && price >= 0 ? price : null;
  return { ...amountOf({ inputTokens, cachedTokens: 0, outputTokens, cost }), steps: 1 };
}

/** What to hold for the call, with the highest output limit that passes no cap. Throws `OverBudget` if there is none. */
export function fitCall(call: Call, { caps, allowsUnpriced }: Terms, totals: Totals): Amount {
  const holding = (output: number): Amount => worstCase(call, call.inputTokens, output);
  const obstacle = (amount: Amount): OverBudget | undefined => {
    const onMoney = amount.unpriced > 0 && !allowsUnpriced ? caps.find(({ unit }) => unit === 'usd') : undefined;
    if (onMoney !== undefined) return unknownPrice(call, onMoney);
    // Unknown is never free, so such a call needs some money to be left.
    const passed = firstPassed(caps, totals, { ...amount, nanoUsd: amount.nanoUsd || amount.unpriced });
    return passed && overBudget(passed, totals, amount);
  };

  let highest = Math.floor(call.outputTokens);
  let fitting = Math.min(Math.ceil(call.leastOutputTokens), highest);
  if (!isCountable(holding(highest)) || !isCountable(holding(fitting))) {
    throw new OverBudget(`The size of a call to ${call.player.model} is not known, so no cap could hold it.`);
  }
  if (obstacle(holding(highest)) === undefined) return holding(highest);
  const refusal = obstacle(holding(fitting));
  if (refusal !== undefined) throw refusal;
  // Prices come in tiers, so the limit is searched for and not worked out.
  while (highest - fitting > 1) {
    const middle = Math.floor((fitting + highest) / 2);
    if (obstacle(holding(middle)) === undefined) fitting = middle;
    else highest = middle;
  }
  return holding(fitting);
}

function unknownPrice({ player }: Call, cap: Cap): OverBudget {
  return new OverBudget(
    `The price of ${player.model} is unknown, so ${nameOf(cap)} could not be kept. The operator must give the ` +
      "model's price in FORGEGATE_PRICES, or set a cap on tokens, such as run.tokens=5000000 in FORGEGATE_BUDGET or --budget.",
  );
}
