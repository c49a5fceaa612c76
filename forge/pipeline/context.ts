import type { TestBench, TestSetup } from '../facts/bench.js';
import type { Repository } from '../git/repository.js';
import type { RunEvent } from '../model/events.js';
import type { Policy } from '../policy/schema.js';
import type { Classify } from '../policy/scopes.js';
import type { Books } from '../runs/books.js';
import type { TidyPlan } from '../testrun/tidy.js';
import type { TestRun } from '../testrun/types.js';
import type { RunBranch } from './branch.js';
import type { RunMeans } from './types.js';

/** What a run knows before it runs anything. */
export interface RunBasis {
  request: RunMeans;
  repo: Repository;
  bench: TestBench;
  branch: RunBranch;
  books: Books;
  policy: Policy;
  /** The tip of the base branch, which the policy and the commands come from. */
  baseTip: string;
  emit(event: RunEvent): void;
  /** Takes the operator's secrets out of text that will be committed or shown. */
  redact(text: string): string;
}

/** What every stage works with. */
export interface StageContext extends RunBasis {
  setup: TestSetup;
  tidy: TidyPlan;
  /** The tests on the commit that the run stands on. */
  baseline: TestRun;
  classify: Classify;
}

/** What it takes to give an agent a folder and show it around, whether or not a run's ledger lies behind it. */
export interface WorkContext
  extends Pick<StageContext, 'repo' | 'bench' | 'setup' | 'classify' | 'baseTip' | 'emit' | 'redact'> {
  branch: { tip: string; header: { base: string; run: { name: string } } };
}
