import type { Install } from './install.js';
import type { TestPlan } from './plan.js';
import { runTests } from './run.js';
import { GO_TESTS_VARIABLE } from './runners/go-test.js';
import type { Checkout, RunContext, TestRun } from './types.js';

export interface PartialOptions {
  /** Go's test functions to run, where not all of them. */
  goTests?: readonly string[];
  /** For each command, in place of the policy's limit. */
  timeoutMs?: number;
}

/** Longer, and a variable of the environment could not hold it. */
const MAX_FILTER = 60_000;

/**
 * Runs the tests of a tree that nobody wrote: a mixture of two commits, a few test files, a mutant. Only the cases in
 * the report mean anything. The exit code does not, and a package with nothing to run takes nothing from the others.
 */
export async function runPartially(
  plan: TestPlan,
  { checkout, install }: { checkout: Checkout; install: Install },
  { goTests = [], timeoutMs = plan.timeoutMs }: PartialOptions,
  context: RunContext,
): Promise<TestRun> {
  const filter = goTests.join('|');
  const env = { [GO_TESTS_VARIABLE]: filter.length > MAX_FILTER ? '' : filter };
  const quiet = { ...context, onEvent: (): void => {} };
  const runs: TestRun[] = [];
  for (const part of plan.parts) {
    const toolkit = install.toolkits?.[part.root] ?? { env: {}, pathPrefix: [] };
    const toolkits = { [part.root]: { ...toolkit, env: { ...toolkit.env, ...env } } };
    const alone = { ...plan, parts: [{ ...part, test: part.partial }], timeoutMs };
    const run = await runTests(alone, checkout, { ...install, toolkits }, quiet);
    if (run.timedOut || run.step !== 'test') return run;
    runs.push(run);
  }
  const reports = runs.flatMap(({ report }) => report ?? []);
  const silent = runs.filter(({ report }, index) => !report && plan.parts[index]?.test.runners.length !== 0);
  return {
    command: plan.display,
    step: 'test',
    exitCode: 0,
    timedOut: false,
    output: runs.map(({ output }) => output).join('\n'),
    ...(reports.length > 0 && {
      report: {
        tests: reports.flatMap(({ tests }) => tests),
        suiteErrors: [
          ...reports.flatMap(({ suiteErrors }) => suiteErrors),
          ...silent.map(({ reportProblem = '', output }) => ({ message: `${reportProblem}\n${output.slice(-2000)}` })),
        ],
      },
    }),
  };
}
