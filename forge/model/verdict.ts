import type { Decision, Role, Stage, StageResult, Wait } from './roles.js';
import type { GateName, RuleId } from './rules.js';
import type { TestStatus } from './tests.js';
import type { Cost, Player, Usage } from './usage.js';

export type Severity = 'error' | 'warning' | 'note';

export interface Finding {
  /** A digest of the rule and the content, so that a waiver lapses when the content changes. */
  id: string;
  rule: RuleId;
  severity: Severity;
  message: string;
  fix: string;
  path?: string;
  line?: number;
  /** A runner's output, or other text that is best shown as it is. */
  detail?: string;
  /** Where the rule is described, from the root of Forgegate's package. */
  docs: string;
  waivedBy?: string;
}

export interface GateResult {
  gate: GateName;
  status: 'pass' | 'warn' | 'fail' | 'skip' | 'error';
  summary: string;
  findings: Finding[];
}

export interface CriterionEvidence {
  id: string;
  text: string;
  tests: {
    title: string;
    /** What the run's ledger says of it before the change. Left out when nobody saw it. */
    before?: 'red' | 'green';
    /** The implementer could not read it. */
    heldOut?: true;
    after: TestStatus;
  }[];
}

export const PRIORITIES = ['P0', 'P1', 'P2', 'P3'] as const;

export interface ReviewFinding {
  id: string;
  priority: (typeof PRIORITIES)[number];
  text: string;
  /** The tests that were red because of it. With none, the finding is an opinion and blocked nothing. */
  tests: string[];
  /** The tester had a turn afterwards, in which it could take those tests away. */
  reopened?: true;
}

export interface RunEvidence {
  name: string;
  trust: 'verified' | 'self-attested' | 'refused';
  /** Whether the chain ends in the verifier's PASS. */
  finished: boolean;
  /** Its commits are gone, so only the signatures and their order were checked. */
  squashed: boolean;
  changedSinceVerify: boolean;
  steps: { stage: Stage; role: Role; result: StageResult; commit?: string }[];
  pipeline?: string;
  /** What people decided, and the tests that the implementer disputed. */
  decisions?: { decision: Decision; about?: Wait; by: string; reason: string }[];
  reviewFindings: ReviewFinding[];
  players: Player[];
  usage: Usage;
  /** `usage`, for each stage's role and model. */
  costs?: Cost[];
}

export interface Verdict {
  version: 1;
  verdict: 'pass' | 'fail' | 'error';
  strict: boolean;
  gates: GateResult[];
  evidence: {
    commands: string[];
    criteria: CriterionEvidence[];
    runs: RunEvidence[];
    notChecked: string[];
    /** Tests that failed and then passed on the same tree. Left out when there are none. */
    flaky?: string[];
  };
  /** Why no gate could run. */
  error?: { message: string; fix: string };
}

export const EXIT_CODES: Record<Verdict['verdict'], number> = { pass: 0, fail: 1, error: 2 };

/** The verdict when no gate could be asked. */
export function errorVerdict(error: { message: string; fix: string }, strict: boolean): Verdict {
  const evidence = { commands: [], criteria: [], runs: [], notChecked: ['Everything: no gate ran.'] };
  return {
    version: 1,
    verdict: 'error',
    strict,
    gates: [],
    evidence,
    error: { message: error.message, fix: error.fix },
  };
}
