import type { CapabilityFacts } from '../capabilities/changed.js';
import type { Change } from '../facts/change.js';
import type { ChangedSource } from '../facts/changed-lines.js';
import type { IntegrityFacts } from '../facts/integrity.js';
import type { MutationFacts } from '../facts/mutation/run.js';
import type { Trace } from '../facts/proofs.js';
import type { ReplayFacts } from '../facts/replay/read.js';
import type { LedgerFacts } from '../facts/runs.js';
import type { SpecSet } from '../facts/specs.js';
import type { TestResults } from '../facts/test-results.js';
import type { Problem } from '../model/problem.js';
import type { CheckRun } from '../testrun/checks.js';

/** What git alone can tell. It is gathered and judged before any of the change's code runs. */
export interface GitFacts {
  change: Change;
  ledgers: LedgerFacts;
  /** By commit. Empty unless the policy protects some paths. */
  writtenPaths: ReadonlyMap<string, string[]>;
  /** Empty unless integrity is asked. */
  conduct: Problem[];
  /** Left out unless `done` is asked and the change touches a capability. */
  capabilities?: CapabilityFacts;
  /** The change's branch, where it is known. */
  branch?: string;
  /** The run whose own verify stage is asking. Its chain cannot end in a PASS yet. */
  verifying?: string;
}

export interface TestFacts {
  change: Change;
  results: TestResults;
  checks: CheckRun[];
  changedLines: ChangedSource[];
  specs: SpecSet;
  trace: Trace;
  /** These three are left out unless their gate is asked and the tests pass. */
  integrity?: IntegrityFacts;
  replay?: ReplayFacts;
  mutation?: MutationFacts;
}

/** A gate's answer, before the policy has weighed its problems. */
export interface Judgement {
  summary: string;
  problems: Problem[];
  /** The gate had nothing to judge; `summary` says why. */
  skipped?: true;
  notChecked?: string[];
}

export const NEEDS_PASSING_TESTS: Judgement = { skipped: true, summary: 'it needs tests that pass', problems: [] };

/** One answer from the parts of a gate. */
export function joinJudgements(parts: readonly (Judgement | undefined)[]): Judgement {
  const given = parts.filter((part) => part !== undefined);
  return {
    summary: given.map(({ summary }) => summary).join('; '),
    problems: given.flatMap(({ problems }) => problems),
    notChecked: given.flatMap(({ notChecked = [] }) => notChecked),
  };
}
