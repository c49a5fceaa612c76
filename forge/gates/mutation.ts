import type { MutationFacts } from '../facts/mutation/run.js';
import type { Judgement } from './gate.js';

/** Would the tests notice if the changed lines were wrong? */
export function mutation(_facts: MutationFacts): Judgement {
  return { skipped: true, summary: 'no mutant was tried', problems: [] };
}
