/** `stage` is one try at a stage. `repository` and `day` are one UTC day: of one repository's runs, and of all runs. */
export const BUDGET_SCOPES = ['stage', 'run', 'repository', 'day'] as const;
export type BudgetScope = (typeof BUDGET_SCOPES)[number];

/** A step is one model call. */
export const BUDGET_UNITS = ['usd', 'tokens', 'steps', 'minutes'] as const;
export type BudgetUnit = (typeof BUDGET_UNITS)[number];

export type Budgets = Partial<Record<BudgetScope, Partial<Record<BudgetUnit, number>>>>;
