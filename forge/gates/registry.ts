import type { GateName } from '../model/rules.js';
import { attestation } from './attestation.js';
import { done } from './done.js';
import type { GitFacts, Judgement, TestFacts } from './gate.js';
import { provenance } from './provenance.js';
import { trace } from './trace.js';

export type Gate =
  { needs: 'git'; judge(facts: GitFacts): Judgement } | { needs: 'tests'; judge(facts: TestFacts): Judgement };

export const GATES: Record<GateName, Gate> = {
  done: { needs: 'tests', judge: done },
  trace: { needs: 'tests', judge: trace },
  attestation: { needs: 'git', judge: attestation },
  provenance: { needs: 'git', judge: provenance },
};
