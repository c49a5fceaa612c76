import type { Change } from '../facts/change.js';
import type { Trace } from '../facts/proofs.js';
import type { LedgerFacts } from '../facts/runs.js';
import type { SpecSet } from '../facts/specs.js';
import type { TestResults } from '../facts/test-results.js';
import type { Problem } from '../model/problem.js';

/** What git alone can tell. It is gathered and judged before any of the change's code runs. */
export interface GitFacts {
  change: Change;
  ledgers: LedgerFacts;
  /** The change's branch, where it is known. */
  branch?: string;
  /** The run whose own verify stage is asking. Its chain cannot end in a PASS yet. */
  verifying?: string;
}

export interface TestFacts {
  change: Change;
  results: TestResults;
  specs: SpecSet;
  trace: Trace;
}

/** A gate's answer, before the policy has weighed its problems. */
export interface Judgement {
  summary: string;
  problems: Problem[];
  /** The gate had nothing to judge; `summary` says why. */
  skipped?: true;
  notChecked?: string[];
}
