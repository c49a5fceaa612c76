import type { AgentRole } from './roles.js';

export interface Usage {
  /** Every prompt token, the cached ones included. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** In US dollars. `null` when a model's price is unknown: unknown is never free. */
  cost: number | null;
}

export const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, cost: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  };
}

/** Who played a role. */
export interface Player {
  engine: string;
  model: string;
  /** True when the model's replies came from a script. Every display and the ledger must say so. */
  scripted: boolean;
}

/** What one role has spent on one model. */
export interface Cost {
  role: AgentRole;
  player: Player;
  usage: Usage;
}
