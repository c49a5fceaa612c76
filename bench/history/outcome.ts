import { grade } from '../../forge/gates/grade.js';
import type { Finding, Verdict } from '../../forge/model/verdict.js';
import type { Policy } from '../../forge/policy/schema.js';

/** What `check` said of one commit at one level of strictness. */
export interface Ruling {
  verdict: Verdict['verdict'];
  /** The rules that block, each once. */
  rules: string[];
}

export interface OwnTests {
  pass: boolean;
  /** `plain`: the project's own commands were run. `done`: that gate passed with no finding. */
  decidedBy: 'plain' | 'done';
  output?: string;
}

export interface Outcome {
  repository: string;
  commit: string;
  subject: string;
  changesCode: boolean;
  ownTests: OwnTests;
  standard: Ruling;
  strict: Ruling;
  /** Of `check` alone. */
  seconds: number;
  summaries: Record<string, string>;
  /** With their severity under strict. */
  findings: Pick<Finding, 'rule' | 'severity' | 'message' | 'path' | 'line' | 'detail'>[];
  error?: string;
}

/** Strictness only weighs findings, so the product's own grading turns a strict run into the standard verdict. */
export function standardRuling(strict: Verdict, policy: Policy): Ruling {
  const findings = strict.gates.flatMap(({ gate, summary, findings: weighed }) => {
    // Grading keeps every field that it is given, so the strict severity must be left behind.
    const problems = weighed.map(({ rule, message, fix, path }) => ({ rule, message, fix, path }));
    return grade(gate, { summary, problems }, { policy, strict: false, waivers: [] }).findings;
  });
  return ruling(findings, strict);
}

export function strictRuling(strict: Verdict): Ruling {
  return ruling(
    strict.gates.flatMap(({ findings }) => findings),
    strict,
  );
}

function ruling(findings: readonly Finding[], { gates, error }: Verdict): Ruling {
  const rules = [...new Set(findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule))];
  const undecided = error !== undefined || gates.some(({ status }) => status === 'error');
  return { verdict: rules.length > 0 ? 'fail' : undecided ? 'error' : 'pass', rules };
}
