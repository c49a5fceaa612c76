import type { Player, Usage } from '../model/usage.js';
import { clip } from '../model/words.js';
import { terminalLine } from '../report/terminal.js';
import type { Call, Reservation } from './allowance.js';
import type { Attempt, StageAllowance } from './books.js';
import { overBudget, roomUnder, type Totals, totalsOf } from './caps.js';
import { type Amount, amountOf, type Charge, isCountable, NOTHING, takenBack } from './charges.js';
import { type Slice, StageClock } from './clock.js';
import { fitCall, type Terms, worstCase } from './fit.js';
import type { Account, Journal } from './journal.js';

export interface Budgeted extends Terms {
  journal: Journal;
  /** The run's account as of today. */
  account(): Account;
}

/** What has been booked, and where. It is corrected on the day on which it was booked. */
interface Booking {
  account: Account;
  charge: Charge;
}

export async function openAllowance(run: Budgeted, { stage, role, after }: Attempt): Promise<StageAllowance> {
  const { journal } = run;
  const attempt = `${stage}@${after}`;
  const book = async (what: Pick<Charge, 'kind' | 'player'>, size: (totals: Totals) => Amount): Promise<Booking> => {
    const account = run.account();
    const [charge] = await journal.decide(account, (spent) => [
      { ...what, attempt, role, amount: size(totalsOf(spent, attempt)) },
    ]);
    return { account, charge: charge as Charge };
  };

  const clock = new StageClock(async (mostMs): Promise<Slice> => {
    const { account, charge } = await book({ kind: 'time' }, (totals) => fitTime(mostMs, run, totals));
    return {
      ms: charge.amount.ms,
      correct: (ms) => journal.charge(account, [{ ...charge, amount: { ...NOTHING, ms } }]),
    };
  });
  await clock.wind();

  return {
    signal: clock.signal,
    offTheClock: (wait) => clock.without(wait),
    close: () => clock.close(),
    async reserve(call) {
      clock.signal.throwIfAborted();
      const player = storable(call.player);
      return reservation(journal, call, await book({ kind: 'held', player }, (totals) => fitCall(call, run, totals)));
    },
  };
}

/** An external agent names its model itself, so the name may be anything. */
export function storable({ engine, model, scripted }: Player): Player {
  return { engine: clip(terminalLine(engine), 100), model: clip(terminalLine(model), 200), scripted };
}

function fitTime(mostMs: number, { caps }: Terms, totals: Totals): Amount {
  let ms = mostMs;
  for (const cap of caps.filter(({ unit }) => unit === 'minutes')) {
    ms = Math.min(ms, roomUnder(cap, totals));
    if (ms === 0) throw overBudget(cap, totals);
  }
  return { ...NOTHING, ms };
}

function reservation(journal: Journal, call: Call, { account, charge: held }: Booking): Reservation {
  let ended: Promise<void> | undefined;
  const end = (paid: Charge[]): Promise<void> => (ended ??= journal.charge(account, [takenBack(held), ...paid]));
  return {
    outputTokens: held.amount.outputTokens,
    settle: async (usage) => end([{ ...held, kind: 'paid', amount: paidFor(call, usage) ?? held.amount }]),
    release: () => end([]),
  };
}

/** A call that came back without a price counts against caps on money at the most that its tokens can cost. */
function paidFor(call: Call, usage: Usage): Amount | undefined {
  const amount = { ...amountOf(usage), steps: 1 };
  if (!isCountable(amount)) return undefined;
  if (usage.cost !== null) return amount;
  return { ...amount, nanoUsd: worstCase(call, amount.inputTokens, amount.outputTokens).nanoUsd };
}
