import type { Word } from '../scripts/words.js';
import { cargoTest } from './cargo-test.js';
import { goTest } from './go-test.js';
import { jest } from './jest.js';
import { maven } from './maven.js';
import { mocha } from './mocha.js';
import { nodeTest } from './node-test.js';
import { pytest } from './pytest.js';
import type { Instrumented, RunnerContext, TestRunner } from './runner.js';
import { vitest } from './vitest.js';

/** node:test follows the other JavaScript runners, since they can be started through `node` too. */
export const RUNNERS = {
  Jest: jest,
  Vitest: vitest,
  Mocha: mocha,
  'node:test': nodeTest,
  pytest,
  'go test': goTest,
  'cargo test': cargoTest,
  Maven: maven,
} satisfies Record<string, TestRunner>;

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
