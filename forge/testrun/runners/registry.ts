import type { Word } from '../scripts/words.js';
import { jest } from './jest.js';
import { nodeTest } from './node-test.js';
import type { Instrumented, RunnerContext, TestRunner } from './runner.js';
import { vitest } from './vitest.js';

/** node:test comes last, since the others can be started through `node` too. */
export const RUNNERS = { Jest: jest, Vitest: vitest, 'node:test': nodeTest } satisfies Record<string, TestRunner>;

export type RunnerName = keyof typeof RUNNERS;

export async function findRunner(
  words: readonly Word[],
  context: RunnerContext,
): Promise<(Instrumented & { runner: RunnerName }) | undefined> {
  for (const runner of Object.keys(RUNNERS) as RunnerName[]) {
    const instrumented = await RUNNERS[runner].instrument(words, context);
    if (instrumented !== undefined) return { ...instrumented, runner };
  }
  return undefined;
}
