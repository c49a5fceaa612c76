import type { Step } from '../ledger/statement.js';
import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { addUsage, type Cost, NO_USAGE } from '../model/usage.js';
import type { RunBasis } from './context.js';

/** What the ledger says was spent. A decision records a role's spend under that role's name. */
export function sealedCosts(steps: readonly Step[]): Cost[] {
  return steps.flatMap(({ player, usage, ...step }) => {
    const role = AGENT_ROLES.find((name) => name === (step.kind === 'stage' ? step.role : step.by));
    return role === undefined || player === undefined ? [] : [{ role, player, usage }];
  });
}

/** What the journal knows a role to have spent and the ledger does not, because a try was cut off. */
export async function unsealedCost({ books, branch }: RunBasis, role: AgentRole): Promise<Cost | undefined> {
  const sealed = sealedCosts(branch.steps).filter((cost) => cost.role === role);
  const beyond = (spent: number, recorded: number): number => Math.max(0, spent - recorded);
  return (await books.costs())
    .filter((cost) => cost.role === role)
    .map(({ player, usage: spent }): Cost => {
      const recorded = sealed
        .filter((cost) => cost.player.engine === player.engine && cost.player.model === player.model)
        .map(({ usage }) => usage)
        .reduce(addUsage, NO_USAGE);
      const usage = {
        inputTokens: beyond(spent.inputTokens, recorded.inputTokens),
        cachedTokens: beyond(spent.cachedTokens, recorded.cachedTokens),
        outputTokens: beyond(spent.outputTokens, recorded.outputTokens),
        cost: spent.cost === null ? null : beyond(spent.cost, recorded.cost ?? 0),
      };
      return { role, player, usage };
    })
    .find(({ usage }) => usage.inputTokens + usage.outputTokens > 0);
}
