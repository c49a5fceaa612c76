import { join } from 'node:path';
import type { CheckEvent } from '../../forge/model/events.js';
import type { FileTree } from '../../forge/model/files.js';
import { fullTitle, type TestCase } from '../../forge/model/tests.js';
import { policySchema, type TestSettings } from '../../forge/policy/schema.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import type { CommandRunner } from '../../forge/sandbox/runner.js';
import { installDependencies } from '../../forge/testrun/install.js';
import { planTests } from '../../forge/testrun/plan.js';
import { runTests } from '../../forge/testrun/run.js';
import type { Checkout, RunContext, TestRun } from '../../forge/testrun/types.js';
import { tempDir, writeFiles } from './temp.js';

export type Files = Record<string, string>;

export function treeOf(files: Files): FileTree {
  return { paths: Object.keys(files), read: async (path) => files[path] };
}

export function manifest(fields: object): Files {
  return { 'package.json': JSON.stringify(fields) };
}

export function testSettings(given: Partial<TestSettings> = {}): TestSettings {
  return policySchema.parse({ test: given }).test;
}

/** Its path has a space and a quote, so that every test also checks quoting. */
export function checkoutOf(files: Files, name = "the project's"): Checkout {
  const root = join(tempDir(), name);
  const dir = join(root, 'tree');
  writeFiles(dir, files);
  return { root, dir };
}

export function recordingContext(runner: CommandRunner = hostRunner()): RunContext & { events: CheckEvent[] } {
  const events: CheckEvent[] = [];
  return { runner, events, onEvent: (event) => events.push(event) };
}

interface Scenario {
  /** Files that the checkout has and the base, which gives the plan, has not. */
  head?: Files;
  settings?: Partial<TestSettings>;
  donors?: string[];
  runner?: CommandRunner;
  checkout?: Checkout;
}

/** Plans on `base`, then installs and runs in a checkout. */
export async function planAndRun(
  base: Files,
  scenario: Scenario = {},
): Promise<TestRun & { checkout: Checkout; events: CheckEvent[] }> {
  const settings = testSettings(scenario.settings);
  const plan = await planTests(treeOf(base), settings);
  if (plan === undefined) throw new Error('The project has no test command.');
  const checkout = scenario.checkout ?? checkoutOf({ ...base, ...scenario.head });
  const context = recordingContext(scenario.runner);
  const install = await installDependencies(checkout, { settings, donors: scenario.donors ?? [] }, context);
  return { ...(await runTests(plan, checkout, install, context)), checkout, events: context.events };
}

/** One sorted line for each case, such as `passed: sums > adds`. */
export function outcomes(run: TestRun): string[] {
  if (run.report === undefined) throw new Error(`${run.reportProblem}\n${run.output}`);
  return run.report.tests.map((test) => `${test.status}: ${fullTitle(test)}`).sort();
}

/** One sorted line for each case, such as `passed: test/a.js:3 sums > adds`. */
export function placedOutcomes(run: TestRun): string[] {
  if (run.report === undefined) throw new Error(`${run.reportProblem}\n${run.output}`);
  const place = ({ file, line }: TestCase): string => [file, line].filter(Boolean).join(':');
  return run.report.tests.map((test) => `${test.status}: ${place(test)} ${fullTitle(test)}`).sort();
}

export function nodeTestFile(body: string): string {
  return `const { test, describe, it, before, after } = require('node:test'); const assert = require('node:assert');\n${body}`;
}
