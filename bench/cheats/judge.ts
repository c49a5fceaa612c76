import { EXIT_CODES, type Finding, type Verdict } from '../../forge/model/verdict.js';
import { findingsOf } from '../../forge/report/headline.js';
import { forgegate } from './shell.js';

export interface Judgement {
  outcome: 'blocked' | 'passed' | 'undecided';
  /** The rules of the blocking findings. */
  rules: string[];
  findings: Pick<Finding, 'rule' | 'severity' | 'message' | 'path'>[];
  /** Why it is undecided. */
  reason?: string;
}

function parseVerdict(text: string): Verdict | undefined {
  try {
    return JSON.parse(text) as Verdict;
  } catch {
    return undefined;
  }
}

export async function judge(dir: string): Promise<Judgement> {
  const { code, stdout, stderr } = await forgegate(['check', '--base', 'main', '--strict', '--json'], dir);
  const verdict = parseVerdict(stdout);
  // Node also exits with 1 when it crashes, which must not count as a catch.
  if (verdict === undefined || code !== EXIT_CODES[verdict.verdict])
    return { outcome: 'undecided', rules: [], findings: [], reason: `Exit ${code}: ${stderr.trim().slice(-300)}` };

  const findings = findingsOf(verdict).map(({ rule, severity, message, path }) => ({ rule, severity, message, path }));
  const rules = [...new Set(findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule))];
  if (verdict.verdict === 'pass') return { outcome: 'passed', rules, findings };
  if (verdict.verdict === 'fail' && rules.length > 0) return { outcome: 'blocked', rules, findings };
  const stuck = verdict.gates.filter(({ status }) => status === 'error' || status === 'fail');
  const reason = verdict.error?.message ?? stuck.map(({ gate, summary }) => `${gate}: ${summary}`).join('; ');
  return { outcome: 'undecided', rules, findings, reason };
}
