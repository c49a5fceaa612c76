import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { type PackageSettings, POLICY_PATH, type TestSettings } from '../policy/schema.js';
import type { KnownLayouts } from './dependencies/reuse.js';
import { diskTree, readText } from './disk.js';
import { failedInstall } from './failure.js';
import { hasTestScript, tryManifest } from './manifest.js';
import { packagesOf, subtree } from './packages.js';
import { readProject } from './project.js';
import { installAsConfigured, installNode } from './stacks/node.js';
import { detectStacks, STACKS } from './stacks/registry.js';
import type { Readiness } from './stacks/stack.js';
import type { Checkout, Install, RunContext, Toolkit } from './types.js';

export type { Install };

interface Options {
  settings: TestSettings;
  /** Project folders whose install may be reused, best first. They are never changed. */
  donors: readonly string[];
  /** The checkout's files, where they are known without a look at every folder. */
  paths?: readonly string[];
  layouts?: KnownLayouts;
}

interface Job extends Options {
  checkout: Checkout;
  files: FileTree;
  context: RunContext;
  /** By folder. The members of a workspace share one. */
  nodeInstalls: Map<string, Install>;
}

/** Gives a fresh checkout its dependencies: a donor's where they fit, or else its own. */
export async function installDependencies(checkout: Checkout, options: Options, context: RunContext): Promise<Install> {
  const job: Job = {
    ...options,
    checkout,
    files: diskTree(checkout.dir, options.paths),
    context,
    nodeInstalls: new Map(),
  };
  const workspaces = await workspaceFolders(job);
  const atRoot = ({ root }: PackageSettings): number => Number(root === '.' || workspaces.includes(root));
  const readable = new Set<string>();
  const toolkits: Record<string, Toolkit> = {};
  // The root's install comes last, since it would lend packages to folders that are about to get their own.
  for (const target of packagesOf(options.settings).toSorted((a, b) => atRoot(a) - atRoot(b))) {
    const toolkit: Toolkit = { env: {}, pathPrefix: [] };
    toolkits[target.root] = toolkit;
    const install = await installPackage(target, atRoot(target) ? '.' : target.root, toolkit, job);
    for (const folder of install.readable) readable.add(folder);
    if (install.failure !== undefined) return { readable: [...readable], failure: install.failure };
  }
  return { readable: [...readable], toolkits };
}

async function workspaceFolders({ settings, files }: Job): Promise<string[]> {
  if (settings.packages === undefined) return [];
  try {
    return (await readProject(files)).workspaces.map(({ dir }) => dir);
  } catch (error) {
    // Whichever package needs the broken manifest fails on it in its own install.
    if (error instanceof ForgeError) return [];
    throw error;
  }
}

/** Adds to `toolkit` what each of the package's stacks needs. */
async function installPackage(target: PackageSettings, nodeRoot: string, toolkit: Toolkit, job: Job): Promise<Install> {
  const { checkout, donors, context, settings } = job;
  const { root, command, install } = target;
  const dir = join(checkout.dir, root);
  // Links are written into this folder from outside the sandbox, so it must not lead elsewhere.
  if (!existsSync(dir) || realpathSync(dir) !== join(realpathSync(checkout.dir), root)) {
    const error = new ForgeError(`${root} is not a folder in this commit.`, `Correct test.packages in ${POLICY_PATH}.`);
    return { readable: [], failure: failedInstall(error) };
  }
  const files = subtree(job.files, root);
  const detected = (await detectStacks(files)).map(({ stack }) => stack);
  const named = command === undefined ? detected : STACKS.filter(({ programs }) => programs.test(command));
  // A command such as `make test` may start any of them, and must load this copy's code too.
  const stacks = new Set([...named, ...detected]);
  const timeoutMs = settings.timeoutMinutes * 60_000;
  for (const stack of stacks) {
    const site = { checkout, root, files, command, donors, mayInstall: install === undefined, timeoutMs, context };
    const {
      env,
      pathPrefix = [],
      failure,
    } = await stack.prepare(site).catch((error: unknown): Readiness => {
      if (error instanceof ForgeError && !named.includes(stack)) return {};
      throw error;
    });
    if (failure !== undefined) return { readable: [], failure };
    Object.assign(toolkit.env, env);
    toolkit.pathPrefix.push(...pathPrefix);
  }

  const own = { ...settings, install };
  if (typeof install === 'string') return installAsConfigured(install, toolkit, { ...checkout, dir }, own, context);
  // A package.json beside another stack's tests may be there for the docs alone.
  const usesNode =
    (command ?? target.setup) !== undefined || hasTestScript(tryManifest(readText(join(dir, 'package.json'))));
  if (stacks.size > 0 && !usesNode) return { readable: [] };
  const sources = {
    settings: own,
    donors: donors.map((donor) => join(donor, nodeRoot)),
    files: subtree(job.files, nodeRoot),
    layouts: job.layouts,
  };
  const result =
    job.nodeInstalls.get(nodeRoot) ??
    (await installNode({ ...checkout, dir: join(checkout.dir, nodeRoot) }, sources, context));
  job.nodeInstalls.set(nodeRoot, result);
  return result;
}
