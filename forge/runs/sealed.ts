import { AGENT_ROLES } from '../model/roles.js';
import type { Cost } from '../model/usage.js';
import { type Amount, amountOf, type Charge, combine, isCountable, playerKey, summed, total } from './charges.js';
import { storable } from './stage-allowance.js';

/** The journal rounds each call's price, and the ledger does not. */
const ROUNDING_NANO_USD = 1000;

/**
 * What the ledger records beyond what the journal holds, unsettled calls included, since a link may record those too.
 * They are compared for each role, because a link names one model although an external agent may call several.
 */
export function onlyInLedger(sealed: readonly Cost[], booked: readonly Charge[]): Charge[] {
  const recorded = sealed
    .map(({ role, player, usage }): Charge => {
      return { kind: 'sealed', attempt: '', role, player: storable(player), amount: amountOf(usage) };
    })
    .filter(({ amount }) => isCountable(amount));
  const known = booked.filter(({ kind }) => kind !== 'time');
  return AGENT_ROLES.flatMap((role) => {
    const ofRole = (charge: Charge): boolean => charge.role === role;
    return missingOf(summed(recorded.filter(ofRole)), known.filter(ofRole));
  });
}

function missingOf(recorded: Charge[], known: Charge[]): Charge[] {
  if (known.length === 0) return recorded;
  let gap = beyond(total(recorded), total(known));
  return recorded.flatMap((charge) => {
    const ofPlayer = known.filter((other) => playerKey(other) === playerKey(charge));
    const amount = combine(gap, beyond(charge.amount, total(ofPlayer)), Math.min);
    gap = beyond(gap, amount);
    const matters =
      amount.inputTokens + amount.outputTokens + amount.unpriced > 0 || amount.nanoUsd > ROUNDING_NANO_USD;
    return matters ? [{ ...charge, amount }] : [];
  });
}

function beyond(a: Amount, b: Amount): Amount {
  return combine(a, b, (x, y) => Math.max(x - y, 0));
}
