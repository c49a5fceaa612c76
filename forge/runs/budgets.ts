import { BUDGET_SCOPES, BUDGET_UNITS, type BudgetScope, type Budgets, type BudgetUnit } from '../model/budget.js';
import { ForgeError } from '../model/errors.js';
import { clip } from '../model/words.js';

/** Each holds until the operator sets that same cap. */
export const DEFAULT_BUDGETS: Budgets = {
  stage: { steps: 80, tokens: 3_000_000, minutes: 60 },
  run: { usd: 10, minutes: 240 },
  day: { usd: 25 },
};

interface BudgetFlags {
  /** Each `--budget`. */
  budget?: readonly string[];
  /** `--max-steps` and `--max-tokens`. */
  steps?: number;
  tokens?: number;
}

interface OperatorBudgets {
  /** Only what the operator set, with `Infinity` for `none`. A bookkeeper adds the defaults. */
  budgets: Budgets;
  hasTokenCap: boolean;
}

type Setting = [scope: BudgetScope, unit: BudgetUnit, limit: number];

/** Flags go before variables, and within each, the setting for one cap goes before the list. */
export function operatorBudgets(env: NodeJS.ProcessEnv, flags: BudgetFlags = {}): OperatorBudgets {
  const settings = [
    ...readList(env.FORGEGATE_BUDGET ?? '', 'FORGEGATE_BUDGET'),
    ...readStageCap('steps', env.FORGEGATE_MAX_STEPS, 'FORGEGATE_MAX_STEPS'),
    ...readStageCap('tokens', env.FORGEGATE_MAX_TOKENS, 'FORGEGATE_MAX_TOKENS'),
    ...(flags.budget ?? []).flatMap((text) => readList(text, '--budget')),
    ...readStageCap('steps', flags.steps?.toString(), '--max-steps'),
    ...readStageCap('tokens', flags.tokens?.toString(), '--max-tokens'),
  ];
  const budgets: Budgets = {};
  for (const [scope, unit, limit] of settings) budgets[scope] = { ...budgets[scope], [unit]: limit };
  return { budgets, hasTokenCap: hasTokenCap(budgets) };
}

export function hasTokenCap(budgets: Budgets): boolean {
  return BUDGET_SCOPES.some((scope) => Number.isFinite(budgets[scope]?.tokens));
}

function readList(text: string, source: string): Setting[] {
  const items = text.split(',').map((item) => item.trim());
  return items.filter((item) => item !== '').map((item) => readSetting(item, source));
}

function readSetting(item: string, source: string): Setting {
  const [, scopeName, unitName, value = ''] = /^(\w+)\.(\w+)\s*=\s*(.*)$/.exec(item) ?? [];
  const scope = BUDGET_SCOPES.find((name) => name === scopeName);
  const unit = BUDGET_UNITS.find((name) => name === unitName);
  if (scope === undefined || unit === undefined) {
    throw new ForgeError(
      `${source} holds "${clip(item, 60)}", which names no cap.`,
      `Write SCOPE.UNIT=NUMBER, such as run.usd=5, with commas between caps and none inside a number. The scopes are ${BUDGET_SCOPES.join(', ')}; the units are ${BUDGET_UNITS.join(', ')}.`,
    );
  }
  if (value === 'none') return [scope, unit, Number.POSITIVE_INFINITY];
  const whole = unit === 'steps' || unit === 'tokens';
  if ((whole ? /^\d{1,15}$/ : /^\d{1,6}(\.\d+)?$/).test(value) && Number(value) > 0)
    return [scope, unit, Number(value)];
  throw new ForgeError(
    `${source} sets ${scope}.${unit} to "${clip(value, 60)}".`,
    `Give ${whole ? 'a whole number of 1 or more' : 'a number above 0 and below a million, such as 2.50'}, or \`none\` for no cap.`,
  );
}

/** A workflow passes a variable that was never set as an empty string. */
function readStageCap(unit: 'steps' | 'tokens', given: string | undefined, source: string): Setting[] {
  if (!given?.trim()) return [];
  if (Number.isSafeInteger(Number(given)) && Number(given) >= 1) return [['stage', unit, Number(given)]];
  throw new ForgeError(`${source} is "${clip(given.trim(), 60)}".`, 'Give a whole number of 1 or more.');
}
