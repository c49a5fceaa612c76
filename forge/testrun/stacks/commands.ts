import { join } from 'node:path';
import { ForgeError } from '../../model/errors.js';
import { POLICY_PATH } from '../../policy/schema.js';
import type { CommandResult } from '../../sandbox/runner.js';
import { textCleaner } from '../reports/portable.js';
import type { TestRun } from '../types.js';
import type { StackSite } from './stack.js';

type Env = Readonly<Record<string, string>>;

/** Runs a command of the install step, unannounced, in the project's folder. */
export function ask(script: string, site: StackSite, env: Env = {}): Promise<CommandResult> {
  const { checkout, root, timeoutMs, context } = site;
  const place = { cwd: join(checkout.dir, root), writable: checkout.root };
  return context.runner.run({ script, env, ...place, network: true, timeoutMs, signal: context.signal });
}

export async function requireToolchain(probe: string, needed: string, site: StackSite, env?: Env): Promise<void> {
  const { exitCode, output } = await ask(probe, site, env);
  if (exitCode === 0) return;
  throw new ForgeError(
    `This project's tests need ${needed}, but \`${probe}\` failed: ${output.trim().slice(0, 300)}`,
    `Install ${needed} and put it on PATH, or set test.command in ${POLICY_PATH}.`,
  );
}

/** Announces and runs an install. Returns how it failed, if it did. */
export async function install(
  script: string,
  site: StackSite,
  env: Env = {},
  display = script,
): Promise<TestRun | undefined> {
  site.context.onEvent({ type: 'command', purpose: 'install', command: display });
  const result = await ask(script, site, env);
  if (result.exitCode === 0) return undefined;
  const output = textCleaner({ checkout: site.checkout, readable: [] })(result.output);
  return { ...result, command: display, step: 'install', output };
}
