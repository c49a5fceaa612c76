import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ForgeError } from '../../model/errors.js';
import type { FileTree } from '../../model/files.js';
import { POLICY_PATH, type TestSettings } from '../../policy/schema.js';
import { hasLifecycleScripts, needsOwnInstall, planPrepare } from '../dependencies/lifecycle.js';
import { INSTALL_ENV, type InstallCommand, managerInstall } from '../dependencies/managers.js';
import { hasDependencies, type KnownLayouts, mainUnit, reuseInstall, separateUnits } from '../dependencies/reuse.js';
import { failedInstall } from '../failure.js';
import { type Project, readProject } from '../project.js';
import { textCleaner } from '../reports/portable.js';
import { execute } from '../scripts/execute.js';
import type { Checkout, Install, RunContext, TestRun, Toolkit } from '../types.js';

interface Options {
  settings: TestSettings;
  /** Project folders whose install may be reused, best first. They are never changed. */
  donors: readonly string[];
  files: FileTree;
  layouts?: KnownLayouts;
}

const COMMAND_NOT_FOUND = 127;

/** Gives a checkout its node_modules: a donor's where they fit, or else its own. */
export async function installNode(checkout: Checkout, options: Options, context: RunContext): Promise<Install> {
  let project: Project;
  let obstacle: string | undefined;
  try {
    project = await readProject(options.files);
    obstacle = needsOwnInstall(mainUnit(project).members, project);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return { readable: [], failure: failedInstall(error) };
  }
  const main = await installMain(project, obstacle, checkout, options, context);
  if (main.failure !== undefined) return main;
  const sources = { project, checkout, donors: options.donors, layouts: options.layouts };
  const separate = separateUnits(project).flatMap((unit) => reuseInstall(unit, sources, context) ?? []);
  return { readable: [...new Set([...main.readable, ...separate])] };
}

async function installMain(
  project: Project,
  obstacle: string | undefined,
  checkout: Checkout,
  { settings, donors, layouts }: Options,
  context: RunContext,
): Promise<Install> {
  const unit = mainUnit(project);
  const needed = hasDependencies(unit.members) || project.workspaces.length > 0 || hasLifecycleScripts(unit.members);
  if (!needed) return { readable: [] };
  const mayInstall = settings.install !== false;

  if (obstacle !== undefined && mayInstall) {
    if (donors.length > 0) context.onEvent({ type: 'notice', text: `Not reusing an install: ${obstacle}.` });
  } else {
    const readable = reuseInstall(unit, { project, checkout, donors, layouts }, context);
    if (readable !== undefined) {
      const failure = await prepare(project, checkout, readable, settings, context);
      if (failure === undefined) return { readable };
      if (!mayInstall || failure.timedOut) return { readable, failure };
      // Links can be the cause: some build tools refuse dependencies that lie outside the project.
      context.onEvent({ type: 'notice', text: 'The prepare script failed on the reused install; installing afresh.' });
      for (const { dir } of unit.members)
        rmSync(join(checkout.dir, dir, 'node_modules'), { recursive: true, force: true });
    }
  }
  if (!mayInstall) return { readable: [] };
  return runInstall(await managerInstall(project, checkout, context), checkout, settings, context);
}

/** Build output is never taken from a donor, since it would be another commit's. */
async function prepare(
  project: Project,
  checkout: Checkout,
  readable: readonly string[],
  settings: TestSettings,
  context: RunContext,
): Promise<TestRun | undefined> {
  const program = await planPrepare(project);
  if (program === undefined) return undefined;
  const execution = {
    purpose: 'install',
    checkout,
    readable,
    env: INSTALL_ENV,
    timeoutMs: timeoutOf(settings),
  } as const;
  const { exitCode, timedOut, output } = await execute(program, execution, context);
  return exitCode === 0 ? undefined : { command: program.display, step: 'install', exitCode, timedOut, output };
}

export async function installAsConfigured(
  script: string,
  { env, pathPrefix }: Toolkit,
  checkout: Checkout,
  settings: TestSettings,
  context: RunContext,
): Promise<Install> {
  const install = await runInstall(
    { script, env: { ...INSTALL_ENV, ...env }, pathPrefix },
    checkout,
    settings,
    context,
  );
  if (install.failure?.exitCode !== COMMAND_NOT_FOUND) return install;
  throw new ForgeError(
    `The install command \`${script}\` needs a program that is missing: ${install.failure.output.trim().slice(-300)}`,
    `Install that program, or correct test.install in ${POLICY_PATH}.`,
  );
}

async function runInstall(
  command: InstallCommand,
  checkout: Checkout,
  settings: TestSettings,
  context: RunContext,
): Promise<Install> {
  context.onEvent({ type: 'command', purpose: 'install', command: command.script });
  const result = await context.runner.run({
    ...command,
    cwd: checkout.dir,
    writable: checkout.root,
    network: true,
    timeoutMs: timeoutOf(settings),
    signal: context.signal,
  });
  if (result.exitCode === 0) return { readable: [] };
  const output = textCleaner({ checkout, readable: [] })(result.output);
  return { readable: [], failure: { ...result, command: command.script, step: 'install', output } };
}

function timeoutOf(settings: TestSettings): number {
  return settings.timeoutMinutes * 60_000;
}
