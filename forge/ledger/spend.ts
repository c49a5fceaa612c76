import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { addUsage, type Cost, NO_USAGE, type Usage } from '../model/usage.js';
import type { Step } from './statement.js';

/** What the ledger says was spent. A decision records a role's spend under that role's name. */
export function sealedCosts(steps: readonly Step[]): Cost[] {
  return steps.flatMap(({ player, usage, ...step }) => {
    const role = AGENT_ROLES.find((name) => name === (step.kind === 'stage' ? step.role : step.by));
    return role === undefined || player === undefined ? [] : [{ role, player, usage }];
  });
}

/** What a role has `spent` that the ledger does not record, because a try was cut off. */
export function unsealedCost(steps: readonly Step[], spent: readonly Cost[], role: AgentRole): Cost | undefined {
  const own = (costs: readonly Cost[]): Cost[] => costs.filter((cost) => cost.role === role);
  const total = (costs: readonly Cost[]): Usage =>
    own(costs)
      .map(({ usage }) => usage)
      .reduce(addUsage, NO_USAGE);
  const [all, recorded, player] = [total(spent), total(sealedCosts(steps)), own(spent).at(-1)?.player];
  const beyond = (key: keyof Usage): number => Math.max(0, (all[key] ?? 0) - (recorded[key] ?? 0));
  const usage = {
    inputTokens: beyond('inputTokens'),
    cachedTokens: beyond('cachedTokens'),
    outputTokens: beyond('outputTokens'),
    cost: all.cost === null ? null : beyond('cost'),
  };
  return player !== undefined && usage.inputTokens + usage.outputTokens > 0 ? { role, player, usage } : undefined;
}
