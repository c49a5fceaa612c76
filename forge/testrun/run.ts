import type { CommandResult } from '../sandbox/runner.js';
import { copyBorrowed, refusedLinks, writesIntoPackages } from './dependencies/copy.js';
import type { Install } from './install.js';
import type { TestPlan } from './plan.js';
import { collectNamedReports, collectRunnerReports, deleteReports } from './reports/collect.js';
import { type Execution, execute } from './scripts/execute.js';
import type { Program } from './scripts/program.js';
import type { Checkout, RunContext, TestRun } from './types.js';

const MISSING_FILE = /Cannot find (module|package)|Could not (find|locate|resolve)|Failed to (resolve|load)|ENOENT/i;

/** Runs the plan's setup and then its tests. It judges nothing: the exit code and the report may disagree. */
export async function runTests(
  plan: TestPlan,
  checkout: Checkout,
  install: Install,
  context: RunContext,
): Promise<TestRun> {
  if (install.failure !== undefined) return install.failure;
  const setup: Execution = { purpose: 'setup', checkout, readable: install.readable, timeoutMs: plan.timeoutMs };
  if (install.readable.length === 0 || !writesIntoPackages(plan.test)) {
    const run = await setUpAndTest(plan, setup, context);
    if (!needsCopy(run, setup)) return run;
  }

  const text = 'A tool cannot work with linked packages, so the reused install is copied into it.';
  context.onEvent({ type: 'notice', text });
  await copyBorrowed(checkout.dir, install.readable);
  return setUpAndTest(plan, { ...setup, readable: [] }, context);
}

async function setUpAndTest(plan: TestPlan, setup: Execution, context: RunContext): Promise<TestRun> {
  if (plan.setup !== undefined) {
    const result = await execute(plan.setup, setup, context);
    if (result.exitCode !== 0) return outcome('setup', plan.setup, result);
  }
  const first = await runOnce(plan, setup, context);
  if (plan.build === undefined || !mayNeedBuild(first) || needsCopy(first, setup)) return first;

  const text = 'The tests could not find a file, so the build script runs once. Set test.setup to choose this step.';
  context.onEvent({ type: 'notice', text });
  const build = await execute(plan.build, setup, context);
  if (build.exitCode === 0) return runOnce(plan, setup, context);
  return { ...first, output: `${first.output}\nThe build (${plan.build.display}) failed too:\n${build.output}` };
}

async function runOnce(plan: TestPlan, execution: Execution, context: RunContext): Promise<TestRun> {
  const { checkout } = execution;
  if (plan.report !== undefined) deleteReports(plan.report, checkout);
  const result = await execute(plan.test, { ...execution, purpose: 'test' }, context);
  const collected =
    plan.report === undefined
      ? collectRunnerReports(plan.test.runners, result.scratch, execution)
      : collectNamedReports(plan.report, execution);
  return { ...outcome('test', plan.test, result), ...collected };
}

function outcome(step: TestRun['step'], program: Program, { exitCode, timedOut, output }: CommandResult): TestRun {
  return { command: program.display, step, exitCode, timedOut, output };
}

function needsCopy(run: TestRun, { readable }: Execution): boolean {
  return readable.length > 0 && refusedLinks(run);
}

/** A fresh checkout lacks git-ignored build output, which the project's own CI may make in an earlier step. */
function mayNeedBuild({ report, output, exitCode, timedOut }: TestRun): boolean {
  if (timedOut) return false;
  if (report === undefined) return exitCode !== 0 && MISSING_FILE.test(output);
  if (report.tests.length === 0 && report.suiteErrors.length === 0) return true;
  const failures = [...report.suiteErrors, ...report.tests.filter((test) => test.status === 'failed')];
  return failures.some(({ message = '' }) => MISSING_FILE.test(message));
}
