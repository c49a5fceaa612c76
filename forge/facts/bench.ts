import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { writeScratchCommit } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { exportSubmodules } from '../git/submodules.js';
import { treeOf } from '../git/trees.js';
import { addGitFolder, exportFiles } from '../git/worktree.js';
import { removeScratchFolder } from '../model/scratch.js';
import type { TestSettings } from '../policy/schema.js';
import { type CheckPlan, type CheckRun, runChecks } from '../testrun/checks.js';
import { collectCoverage } from '../testrun/coverage/collect.js';
import { type Install, installDependencies } from '../testrun/install.js';
import { type PartialOptions, runPartially } from '../testrun/partial.js';
import type { TestPlan } from '../testrun/plan.js';
import { deleteReports } from '../testrun/reports/collect.js';
import { runTests } from '../testrun/run.js';
import type { Checkout, RunContext, TestRun } from '../testrun/types.js';

/** One way to test a project: the base's, or the change's own. */
export interface TestSetup {
  plan: TestPlan;
  settings: TestSettings;
  /** The coverage report that the command writes, where the policy names one. */
  coverage?: string;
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
    const run = this.#runs.get(key) ?? this.retest(commit, setup);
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

  /** Runs the tests even when their result is remembered. */
  retest(commit: string, { plan, settings, coverage }: TestSetup): Promise<TestRun> {
    return this.#inCopy(commit, settings, async ({ checkout, install }) => {
      if (coverage !== undefined) deleteReports(coverage, checkout);
      const run = await runTests(plan, checkout, install, this.context);
      return coverage === undefined ? run : { ...run, coverage: collectCoverage(coverage, checkout) };
    });
  }

  /** Runs the tests on a tree that nobody wrote. See `runPartially` for what the result does and does not say. */
  async trial(tree: string, { plan, settings }: TestSetup, options: PartialOptions = {}): Promise<TestRun> {
    const commit = await writeScratchCommit(this.#repo, tree, []);
    return this.#inCopy(commit, settings, (prepared) => runPartially(plan, prepared, options, this.context));
  }

  /** In a copy of their own, since the tests may have rewritten the very files that a check reads. */
  check(commit: string, plan: CheckPlan, settings: TestSettings): Promise<CheckRun[]> {
    return this.#inCopy(commit, settings, ({ checkout, install }) => runChecks(plan, checkout, install, this.context));
  }

  async #inCopy<T>(commit: string, settings: TestSettings, work: (prepared: Prepared) => Promise<T>): Promise<T> {
    const prepared = await this.prepare(commit, settings);
    const result = await work(prepared);
    const { checkout, install } = prepared;
    const ownInstall =
      install.failure === undefined && install.readable.length === 0 && existsSync(join(checkout.dir, 'node_modules'));
    if (ownInstall) this.#donors.push(checkout.dir);
    else await removeScratchFolder(checkout.root);
    return result;
  }
}
