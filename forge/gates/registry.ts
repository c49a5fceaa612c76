import type { GateName } from '../model/rules.js';
import { attestation } from './attestation.js';
import { done, provenCapabilities } from './done.js';
import { type GitFacts, type Judgement, NEEDS_PASSING_TESTS, type TestFacts } from './gate.js';
import { integrityOfTests, integrityOfText } from './integrity/index.js';
import { mutation } from './mutation.js';
import { provenance } from './provenance.js';
import { replay } from './replay.js';
import { trace } from './trace.js';

/** `fromGit` is asked before any of the change's code runs. `fromTests` can only add to what it found. */
export interface Gate {
  fromGit?(facts: GitFacts): Judgement | undefined;
  fromTests?(facts: TestFacts): Judgement;
}

export const GATES: Record<GateName, Gate> = {
  done: { fromGit: provenCapabilities, fromTests: done },
  trace: { fromTests: trace },
  attestation: { fromGit: attestation },
  provenance: { fromGit: provenance },
  replay: { fromTests: (facts) => (facts.replay ? replay(facts.replay) : NEEDS_PASSING_TESTS) },
  integrity: { fromGit: integrityOfText, fromTests: integrityOfTests },
  mutation: { fromTests: (facts) => (facts.mutation ? mutation(facts.mutation) : NEEDS_PASSING_TESTS) },
};
