import { BUDGET_SCOPES, BUDGET_UNITS, type BudgetScope, type Budgets, type BudgetUnit } from '../model/budget.js';
import { grouped, plural } from '../model/words.js';
import { POLICY_PATH } from '../policy/schema.js';
import { describeDuration } from '../report/usage.js';
import { OverBudget } from './allowance.js';
import { DEFAULT_BUDGETS } from './budgets.js';
import { type Amount, NANO_USD, total } from './charges.js';
import type { Spent } from './journal.js';

export interface Cap {
  scope: BudgetScope;
  unit: BudgetUnit;
  limit: number;
  owner: 'default' | 'operator' | 'repository';
}

/** What counts against each scope's caps. */
export type Totals = Record<BudgetScope, Amount>;

interface Measure {
  of(amount: Amount): number;
  /** How many of what `of` gives make one of the cap's unit. */
  scale: number;
  describe(count: number): string;
}

const MEASURES: Record<BudgetUnit, Measure> = {
  usd: { of: ({ nanoUsd }) => nanoUsd, scale: NANO_USD, describe: dollars },
  tokens: { of: (amount) => amount.inputTokens + amount.outputTokens, scale: 1, describe: (n) => plural(n, 'token') },
  steps: { of: ({ steps }) => steps, scale: 1, describe: (count) => plural(count, 'step') },
  minutes: { of: ({ ms }) => ms, scale: 60_000, describe: describeDuration },
};

const SPENDERS: Record<BudgetScope, string> = {
  stage: 'This stage has',
  run: 'This run has',
  repository: "Today, this repository's runs have",
  day: 'Today, all runs have',
};

const OWNERS: Record<Cap['owner'], string> = {
  default: "the operator's default cap",
  operator: "the operator's cap",
  repository: "the repository's cap",
};

const ANEW = ' It begins anew at midnight UTC.';

/** The lower of the operator's and the repository's, and a notice for each that the repository wanted higher. */
export function capsOf(operator: Budgets, repository: Budgets): { caps: Cap[]; notices: string[] } {
  const caps: Cap[] = [];
  const notices: string[] = [];
  for (const scope of BUDGET_SCOPES) {
    for (const unit of BUDGET_UNITS) {
      const set = operator[scope]?.[unit];
      const limit = set ?? DEFAULT_BUDGETS[scope]?.[unit] ?? Number.POSITIVE_INFINITY;
      const cap: Cap = { scope, unit, limit, owner: set === undefined ? 'default' : 'operator' };
      const asked = repository[scope]?.[unit];
      if (asked !== undefined && asked < limit) caps.push({ ...cap, limit: asked, owner: 'repository' });
      else if (Number.isFinite(limit)) caps.push(cap);
      if (asked !== undefined && asked > limit) {
        notices.push(
          `The policy asks for ${scope}.${unit}=${asked}, but a repository can only lower a cap, so ${nameOf(cap)} holds.`,
        );
      }
    }
  }
  return { caps, notices };
}

export function totalsOf(spent: Spent, attempt: string): Totals {
  return { ...spent, run: total(spent.run), stage: total(spent.run.filter((charge) => charge.attempt === attempt)) };
}

/** In the unit of an `Amount`: billionths of a dollar, tokens, steps or milliseconds. */
export function roomUnder({ scope, unit, limit }: Cap, totals: Totals): number {
  const { of, scale } = MEASURES[unit];
  return Math.max((scale === 1 ? Math.floor(limit) : Math.round(limit * scale)) - of(totals[scope]), 0);
}

export function firstPassed(caps: readonly Cap[], totals: Totals, wanted: Amount): Cap | undefined {
  return caps.find((cap) => MEASURES[cap.unit].of(wanted) > roomUnder(cap, totals));
}

export function overBudget(cap: Cap, totals: Totals, wanted?: Amount): OverBudget {
  const { of, describe } = MEASURES[cap.unit];
  const used = `${SPENDERS[cap.scope]} used ${describe(of(totals[cap.scope]))}`;
  const why =
    wanted === undefined || roomUnder(cap, totals) === 0
      ? `${used}, which reaches ${nameOf(cap)}.`
      : `${used}, and the next model call could take ${describe(of(wanted))}, which would pass ${nameOf(cap)}.`;
  const daily = cap.scope === 'repository' || cap.scope === 'day';
  return new OverBudget(`${why} ${howToRaise(cap)}${daily ? ANEW : ''}`);
}

/** Whether the reason for an `over-budget` stop is a cap that all of the day's runs share. */
export function blamesDailyCap(reason: string): boolean {
  return reason.includes(ANEW);
}

export function nameOf({ owner, scope, unit, limit }: Cap): string {
  return `${OWNERS[owner]} ${scope}.${unit}=${limit}`;
}

function howToRaise({ owner, scope, unit }: Cap): string {
  if (owner === 'repository') return `Raise \`budgets.${scope}.${unit}\` in ${POLICY_PATH} on the base branch.`;
  return scope === 'stage' && (unit === 'steps' || unit === 'tokens')
    ? `Raise FORGEGATE_MAX_${unit.toUpperCase()} or --max-${unit}, or split the task.`
    : `Raise it with ${scope}.${unit}=NUMBER in FORGEGATE_BUDGET or --budget.`;
}

/** Small sums get more digits, or a refusal would seem to be about nothing. */
function dollars(nanoUsd: number): string {
  const usd = nanoUsd / NANO_USD;
  const [whole = '', fraction] = usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2).split('.');
  return `$${grouped(Number(whole))}.${fraction}`;
}
