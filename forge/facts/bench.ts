import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from '../git/repository.js';
import { exportSubmodules } from '../git/submodules.js';
import { treeOf } from '../git/trees.js';
import { addGitFolder, exportFiles } from '../git/worktree.js';
import { removeScratchFolder } from '../model/scratch.js';
import type { TestSettings } from '../policy/schema.js';
import { type Install, installDependencies } from '../testrun/install.js';
import type { TestPlan } from '../testrun/plan.js';
import { runTests } from '../testrun/run.js';
import type { Checkout, RunContext, TestRun } from '../testrun/types.js';

/** One way to test a project: the base's, or the change's own. */
export interface TestSetup {
  plan: TestPlan;
  settings: TestSettings;
}

export interface Prepared {
  checkout: Checkout;
  install: Install;
  /** The git index that describes the checkout. */
  index: string;
}

/**
 * Runs tests on exact trees. Each gets a fresh copy, so that nothing ignored, stale or left by an earlier run
 * takes part, and the user's working tree is never written.
 */
export class TestBench {
  readonly context: RunContext;
  readonly #repo: Repository;
  readonly #donors: string[];
  readonly #runs = new Map<string, Promise<TestRun>>();

  /** `installedAt` is a checkout whose dependencies may be reused where they fit. */
  constructor(repo: Repository, context: RunContext, installedAt?: string) {
    this.#repo = repo;
    this.context = context;
    this.#donors = installedAt === undefined ? [] : [installedAt];
  }

  /** The result is remembered by content, so asking twice runs the tests once. */
  async test(commit: string, setup: TestSetup): Promise<TestRun> {
    const key = `${await treeOf(this.#repo, commit)} ${setup.plan.fingerprint}`;
    const run = this.#runs.get(key) ?? this.#test(commit, setup);
    this.#runs.set(key, run);
    return run;
  }

  /** A copy of `commit` with its dependencies. It lasts until the repository is closed. */
  async prepare(commit: string, settings: TestSettings): Promise<Prepared> {
    const root = await mkdtemp(join(this.#repo.scratch, 'checkout-'));
    const checkout = { root, dir: join(root, 'project') };
    // Outside `root`, where no sandboxed command can reach it.
    const index = `${root}.index`;
    await exportFiles(this.#repo, commit, checkout.dir, index);
    if (!this.context.runner.sandboxed) await addGitFolder(this.#repo, commit, checkout.dir, index);
    await exportSubmodules(this.#repo, commit, checkout.dir);
    const install = await installDependencies(checkout, { settings, donors: [...this.#donors] }, this.context);
    return { checkout, install, index };
  }

  async #test(commit: string, { plan, settings }: TestSetup): Promise<TestRun> {
    const { checkout, install } = await this.prepare(commit, settings);
    const run = install.failure ?? (await runTests(plan, checkout, install, this.context));
    const ownInstall =
      install.failure === undefined && install.readable.length === 0 && existsSync(join(checkout.dir, 'node_modules'));
    if (ownInstall) this.#donors.push(checkout.dir);
    else await removeScratchFolder(checkout.root);
    return run;
  }
}
