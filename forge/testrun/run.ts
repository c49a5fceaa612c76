import type { CommandResult } from '../sandbox/runner.js';
import { copyBorrowed, refusedLinks, writesIntoPackages } from './dependencies/copy.js';
import type { Install } from './install.js';
import { mergeRuns, type PartRun } from './merge.js';
import type { PlanPart, TestPlan } from './plan.js';
import { collectNamedReports, collectRunnerReports, deleteReports } from './reports/collect.js';
import { RUNNERS } from './runners/registry.js';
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
  for (const text of plan.notices) context.onEvent({ type: 'notice', text });
  const runs: PartRun[] = [];
  for (const part of plan.parts) {
    const setup: Execution = {
      purpose: 'setup',
      checkout,
      readable: install.readable,
      ...install.toolkits?.[part.root],
      timeoutMs: plan.timeoutMs,
    };
    const run = await runPart(part, setup, context);
    runs.push({ run, counted: part.report !== undefined || part.test.runners.length > 0 });
    if (run.step !== 'test' || run.timedOut) break;
  }
  return mergeRuns(plan.display, runs);
}

async function runPart(part: PlanPart, setup: Execution, context: RunContext): Promise<TestRun> {
  if (setup.readable.length === 0 || !writesIntoPackages(part.test)) {
    const run = await setUpAndTest(part, setup, context);
    if (!needsCopy(run, setup)) return run;
  }

  const text = 'A tool cannot work with linked packages, so the reused install is copied into it.';
  context.onEvent({ type: 'notice', text });
  await copyBorrowed(setup.checkout.dir, setup.readable);
  return setUpAndTest(part, { ...setup, readable: [] }, context);
}

async function setUpAndTest(part: PlanPart, setup: Execution, context: RunContext): Promise<TestRun> {
  if (part.setup !== undefined) {
    const result = await execute(part.setup, setup, context);
    if (result.exitCode !== 0) return outcome('setup', part.setup, result);
  }
  const first = await runOnce(part, setup, context);
  if (part.build === undefined || !mayNeedBuild(first) || needsCopy(first, setup)) return first;

  const text = 'The tests could not find a file, so the build script runs once. Set test.setup to choose this step.';
  context.onEvent({ type: 'notice', text });
  const build = await execute(part.build, setup, context);
  if (build.exitCode === 0) return runOnce(part, setup, context);
  return { ...first, output: `${first.output}\nThe build (${part.build.display}) failed too:\n${build.output}` };
}

async function runOnce(part: PlanPart, execution: Execution, context: RunContext): Promise<TestRun> {
  const { checkout } = execution;
  if (part.report !== undefined) deleteReports(part.report, checkout);
  const result = await execute(part.test, { ...execution, purpose: 'test' }, context);
  const collected =
    part.report === undefined
      ? collectRunnerReports(part.test.runners, result.scratch, execution)
      : await collectNamedReports(part.report, execution);
  const ignoresFailures = part.test.runners.some(({ runner }) => RUNNERS[runner].ignoresFailures);
  const failed = ignoresFailures && collected.report?.tests.some(({ status }) => status === 'failed');
  const exitCode = failed && result.exitCode === 0 ? 1 : result.exitCode;
  return { ...outcome('test', part.test, { ...result, exitCode }), ...collected };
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
