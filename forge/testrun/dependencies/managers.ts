import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ForgeError } from '../../model/errors.js';
import { POLICY_PATH } from '../../policy/schema.js';
import { readText } from '../disk.js';
import type { ManagerName, Project } from '../project.js';
import { quote } from '../scripts/words.js';
import type { Checkout, RunContext } from '../types.js';

export interface InstallCommand {
  script: string;
  env: Record<string, string>;
  pathPrefix: string[];
}

const ARGUMENTS: Readonly<Record<ManagerName, { locked: string; unlocked: string }>> = {
  npm: {
    locked: 'ci --include=dev --no-audit --no-fund',
    unlocked: 'install --include=dev --no-audit --no-fund --no-package-lock',
  },
  pnpm: { locked: 'install --frozen-lockfile', unlocked: 'install --no-lockfile' },
  yarn: { locked: 'install --frozen-lockfile --non-interactive', unlocked: 'install --no-lockfile --non-interactive' },
  berry: { locked: 'install --immutable', unlocked: 'install --no-immutable' },
  bun: { locked: 'install --frozen-lockfile', unlocked: 'install --no-save' },
};

/** The newest pnpm that reads each lockfile format and still runs on every Node that we support. */
const PNPM_FOR_LOCKFILE: Readonly<Record<string, string>> = { '5': '7', '6': '8', '9': '10' };

export const INSTALL_ENV: Readonly<Record<string, string>> = {
  CI: 'true',
  // A checkout may share its git settings with the user's repository, where these would install hooks.
  HUSKY: '0',
  SKIP_INSTALL_SIMPLE_GIT_HOOKS: '1',
  // Plug'n'Play would need Yarn to start every command, and a cache outside the checkout.
  YARN_NODE_LINKER: 'node-modules',
  COREPACK_ENABLE_AUTO_PIN: '0',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
};

/** The install command of the project's own package manager. Throws when that program cannot be had. */
export async function managerInstall(
  project: Project,
  checkout: Checkout,
  context: RunContext,
): Promise<InstallCommand> {
  const { manager, lockfile } = project;
  const program = manager === 'berry' ? 'yarn' : manager;
  const env = { ...INSTALL_ENV };
  // With no home on the same disk, pnpm would put its store among the project's files.
  const store =
    context.runner.sandboxed && manager === 'pnpm' ? ` --store-dir ${quote(join(checkout.root, 'pnpm-store'))}` : '';
  const script = `${program} ${ARGUMENTS[manager][lockfile === undefined ? 'unlocked' : 'locked']}${store}`;
  const versionOf = async (pathPrefix: string[]): Promise<{ version?: string; output: string }> => {
    const place = { cwd: checkout.dir, writable: checkout.root, signal: context.signal };
    const probe = { script: `${program} --version`, env, pathPrefix, network: true, timeoutMs: 180_000 };
    const { exitCode, output } = await context.runner.run({ ...place, ...probe });
    return { version: exitCode === 0 ? output.trim().split('\n').at(-1) : undefined, output };
  };

  const own = await versionOf([]);
  const tooOld = manager === 'berry' && own.version?.startsWith('1.');
  if (own.version !== undefined && !tooOld) return { script, env, pathPrefix: [] };

  let detail = own.output;
  if (program === 'pnpm' || program === 'yarn') {
    const shims = corepackShim(program, corepackRequest(project, checkout), checkout);
    if (context.runner.sandboxed) env.COREPACK_HOME = join(shims, 'corepack');
    const fetched = await versionOf([shims]);
    if (fetched.version !== undefined) {
      context.onEvent({ type: 'notice', text: `Using ${program} ${fetched.version} through Corepack.` });
      return { script, env, pathPrefix: [shims] };
    }
    detail = fetched.output;
  }
  throw new ForgeError(
    `This project installs with ${program}, which could not be started: ${detail.trim().slice(0, 300)}`,
    `Install ${program}, or set test.install in ${POLICY_PATH}.`,
  );
}

/** Without a `packageManager` field Corepack would take the newest release, which may refuse this lockfile. */
function corepackRequest({ manager, root, lockfile = '' }: Project, checkout: Checkout): string {
  if (root?.manifest.packageManager !== undefined) return manager === 'pnpm' ? 'pnpm' : 'yarn';
  if (manager !== 'pnpm') return manager === 'berry' ? 'yarn@4' : 'yarn@1';
  const format = /^lockfileVersion: '?(\d+)/m.exec(readText(join(checkout.dir, lockfile)) ?? '')?.[1] ?? '9';
  return `pnpm@${PNPM_FOR_LOCKFILE[format] ?? 'latest'}`;
}

/** A program on PATH, not a prefix of the command, since install scripts call the manager by name too. */
function corepackShim(program: string, request: string, checkout: Checkout): string {
  const dir = join(mkdtempSync(join(checkout.root, 'manager-')), 'bin');
  mkdirSync(dir);
  writeFileSync(join(dir, program), `#!/bin/sh\nexec corepack ${request} "$@"\n`, { mode: 0o755 });
  return dir;
}
