import type { Cost } from '../model/usage.js';
import { OverBudget } from './allowance.js';
import type { Bookkeeper } from './books.js';

const MOST_STEPS = 80;

/** Keeps nothing beyond this process, and holds the default caps. */
export function memoryBookkeeper(): Bookkeeper {
  return {
    async open({ sealed }) {
      const costs: Cost[] = [...sealed];
      return {
        record: () => undefined,
        costs: async () => costs,
        close: async () => undefined,
        async allowance({ role }) {
          let steps = 0;
          return {
            signal: new AbortController().signal,
            offTheClock: (wait) => wait(),
            close: async () => undefined,
            async reserve({ player, outputTokens }) {
              steps += 1;
              if (steps > MOST_STEPS) throw new OverBudget(`The stage reached its limit of ${MOST_STEPS} steps.`);
              const settle = async (usage: Cost['usage']): Promise<void> => void costs.push({ role, player, usage });
              return { outputTokens, settle, release: async () => undefined };
            },
          };
        },
      };
    },
  };
}
