import { Folders, type Lease } from '../git/folders.js';
import { writeScratchCommit } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { exportSubmodules } from '../git/submodules.js';
import { readFiles, treeOf } from '../git/trees.js';
import type { TestSettings } from '../policy/schema.js';
import type { CommandRunner } from '../sandbox/runner.js';
import { type CheckPlan, type CheckRun, runChecks } from '../testrun/checks.js';
import { collectCoverage } from '../testrun/coverage/collect.js';
import { type Install, installDependencies } from '../testrun/install.js';
import { type PartialOptions, runPartially } from '../testrun/partial.js';
import type { TestPlan } from '../testrun/plan.js';
import { deleteReports } from '../testrun/reports/collect.js';
import { runTests } from '../testrun/run.js';
import type { Checkout, RunContext, TestRun } from '../testrun/types.js';
import { Donors } from './donors.js';

/** A formatter is done sooner, and a sweep would hold it up. */
const LONG_WAIT_MS = 150;

/** One way to test a project: the base's, or the change's own. */
export interface TestSetup {
  plan: TestPlan;
  settings: TestSettings;
  /** The coverage report that the command writes, where the policy names one. */
  coverage?: string;
}

export interface Prepared extends Pick<Lease, 'survey' | 'restore' | 'release'> {
  checkout: Checkout;
  install: Install;
  /** Whether the install ran any command, which may have written among the project's files. */
  ranCommands: boolean;
}

/**
 * Runs tests on exact trees. Each gets a clean copy, so that nothing ignored, stale or left by an earlier run
 * takes part, and the user's working tree is never written.
 */
export class TestBench {
  readonly context: RunContext;
  readonly #repo: Repository;
  readonly #folders: Folders;
  readonly #donors: Donors;
  readonly #runs = new Map<string, Promise<TestRun>>();

  /** `installedAt` is a checkout whose dependencies may be reused where they fit. */
  constructor(repo: Repository, context: RunContext, installedAt?: string) {
    this.#repo = repo;
    const { runner } = context;
    this.context = {
      ...context,
      runner: { sandboxed: runner.sandboxed, run: (command) => this.meanwhile(runner.run(command)) },
    };
    this.#folders = new Folders(repo, context.runner.sandboxed);
    this.#donors = new Donors(repo, installedAt);
  }

  /** The result is remembered by content, so asking twice runs the tests once. */
  async test(commit: string, setup: TestSetup): Promise<TestRun> {
    const key = `${await treeOf(this.#repo, commit)} ${setup.plan.fingerprint}`;
    const run = this.#runs.get(key) ?? this.retest(commit, setup);
    this.#runs.set(key, run);
    return run;
  }

  /** A copy of `commit` with its dependencies. It lasts until it is released, or the repository is closed. */
  async prepare(commit: string, settings: TestSettings): Promise<Prepared> {
    const { root, dir, ...lease } = await this.#folders.lease(commit);
    const checkout = { root, dir };
    const { runner } = this.context;
    await exportSubmodules(this.#repo, commit, dir);
    let ranCommands = false;
    const watched: CommandRunner = {
      sandboxed: runner.sandboxed,
      run(command) {
        ranCommands = true;
        return runner.run(command);
      },
    };
    const files = await readFiles(this.#repo, commit);
    const { donors, layouts } = this.#donors.offer(files);
    // A submodule's files are on disk and not in the commit.
    const options = { settings, donors, ...(!files.entries.has('.gitmodules') && { paths: files.paths, layouts }) };
    const install = await installDependencies(checkout, options, { ...this.context, runner: watched });
    return { ...lease, checkout, install, ranCommands };
  }

  /** Has `count` copies ready, so that no later step waits for a whole checkout. */
  async stock(commit: string, count: number): Promise<void> {
    const leases = await Promise.all(Array.from({ length: count }, () => this.#folders.lease(commit)));
    for (const { release } of leases) await release();
    this.#folders.sweepLater();
  }

  /** Waits for a command or a model, and uses a long wait to put returned copies in order. */
  async meanwhile<T>(waiting: Promise<T>): Promise<T> {
    let isOver = false;
    let sweeping: Promise<void> | undefined;
    const sweep = async (): Promise<void> => {
      while (!isOver && (await this.#folders.sweepReturned()));
    };
    const timer = setTimeout(() => {
      sweeping = sweep();
    }, LONG_WAIT_MS);
    try {
      return await waiting;
    } finally {
      isOver = true;
      clearTimeout(timer);
      await sweeping;
    }
  }

  /** Runs the tests even when their result is remembered. */
  retest(commit: string, { plan, settings, coverage }: TestSetup): Promise<TestRun> {
    return this.#inCopy(commit, settings, async ({ checkout, install }) => {
      if (coverage !== undefined) deleteReports(coverage, checkout);
      const run = await runTests(plan, checkout, install, this.context);
      await this.context.onTested?.(run, commit);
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
    const donate = await this.#donors.consider(commit, prepared);
    try {
      return await work(prepared);
    } finally {
      if (!(await donate?.())) await prepared.release();
    }
  }
}
