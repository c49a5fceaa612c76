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
