import type { FileTree } from '../model/files.js';
import type { Policy } from '../policy/schema.js';
import type { CommandResult } from '../sandbox/runner.js';
import type { Install } from './install.js';
import { readProject } from './project.js';
import { compile } from './scripts/compile.js';
import { execute } from './scripts/execute.js';
import type { Program } from './scripts/program.js';
import type { Checkout, RunContext } from './types.js';

/** The policy's other commands, such as a linter or a type check, with the package scripts that they reach. */
export interface CheckPlan {
  setup?: Program;
  checks: { name: string; program: Program }[];
  timeoutMs: number;
}

export interface CheckRun extends CommandResult {
  name: string;
  command: string;
}

export async function planChecks(files: FileTree, { checks, test }: Policy): Promise<CheckPlan | undefined> {
  if (Object.keys(checks).length === 0) return undefined;
  const project = await readProject(files);
  return {
    setup: test.setup === undefined ? undefined : await compile(test.setup, project),
    checks: await Promise.all(
      Object.entries(checks).map(async ([name, command]) => ({ name, program: await compile(command, project) })),
    ),
    timeoutMs: test.timeoutMinutes * 60_000,
  };
}

/** Runs every check, whatever the others did, so that one report shows all that is wrong. */
export async function runChecks(
  plan: CheckPlan,
  checkout: Checkout,
  install: Install,
  context: RunContext,
): Promise<CheckRun[]> {
  const run = async (name: string, program: Program, purpose: 'setup' | 'check'): Promise<CheckRun> => {
    const execution = {
      purpose,
      checkout,
      readable: install.readable,
      ...install.toolkits?.['.'],
      timeoutMs: plan.timeoutMs,
    };
    const { exitCode, output, timedOut } = await execute(program, execution, context);
    return { name, command: program.display, exitCode, output, timedOut };
  };
  if (install.failure !== undefined) return [{ ...install.failure, name: 'install' }];
  const setup = plan.setup && (await run('setup', plan.setup, 'setup'));
  if (setup !== undefined && setup.exitCode !== 0) return [setup];
  const runs: CheckRun[] = [];
  for (const { name, program } of plan.checks) runs.push(await run(name, program, 'check'));
  return runs;
}
