import type { Role, Stage, StageResult } from '../model/roles.js';

export interface StageRule {
  role: Exclude<Role, 'controller'>;
  /** For each result that the stage may be sealed with, the stage that follows. */
  next: Partial<Record<StageResult, Stage | 'end'>>;
}

export interface Pipeline {
  name: string;
  first: Stage;
  stages: Record<Stage, StageRule>;
}

/** The controller follows this table, and the attestation gate holds a ledger against the same one. */
export const FULL_PIPELINE: Pipeline = {
  name: 'full',
  first: 'spec',
  stages: {
    spec: { role: 'spec', next: { done: 'design' } },
    design: { role: 'architect', next: { done: 'tests' } },
    tests: { role: 'tester', next: { red: 'implement' } },
    implement: { role: 'implementer', next: { green: 'review' } },
    review: { role: 'reviewer', next: { red: 'implement', pass: 'verify' } },
    verify: { role: 'verifier', next: { pass: 'end', fail: 'verify' } },
  },
};

export function findPipeline(name: string): Pipeline | undefined {
  return name === FULL_PIPELINE.name ? FULL_PIPELINE : undefined;
}

/**
 * The stage that follows a stop. When the first implementation is blocked, a wrong or outdated test is the likeliest
 * cause, and only the tester may mend one.
 */
export function stageAfterStop<Due extends Stage | 'end'>(
  due: Due,
  decision: string,
  lastSealed: Stage | undefined,
): Due | 'tests' {
  return decision === 'blocked' && due === 'implement' && lastSealed === 'tests' ? 'tests' : due;
}
