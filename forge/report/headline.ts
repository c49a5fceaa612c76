import { RULES } from '../model/rules.js';
import type { Finding, ReviewFinding, Verdict } from '../model/verdict.js';
import { plural } from '../model/words.js';

/** All findings, the most serious first. */
export function findingsOf(verdict: Verdict): Finding[] {
  const findings = verdict.gates.flatMap((gate) => gate.findings);
  return (['error', 'warning', 'note'] as const).flatMap((severity) =>
    findings.filter((finding) => finding.severity === severity),
  );
}

export function canBeWaived(finding: Finding): boolean {
  return finding.severity === 'error' && RULES[finding.rule] !== 'failure';
}

/** What became of a proven finding, as the end of a sentence. Nothing is claimed for a run that has not finished. */
export function fateOf({ reopened }: Pick<ReviewFinding, 'reopened'>, isFinished: boolean): string {
  return isFinished ? `, then fixed${reopened ? ' or withdrawn' : ''}` : '';
}

export function locationOf({ path, line }: Finding): string | undefined {
  return path === undefined || line === undefined ? path : `${path}:${line}`;
}

/** The verdict in one line. It holds no text of the change's, and names whatever qualifies a pass. */
export function headline(verdict: Verdict): string {
  const { runs } = verdict.evidence;
  const count = (severity: Finding['severity']): number =>
    findingsOf(verdict).filter((finding) => finding.severity === severity).length;
  const verified = runs.filter(({ trust, finished, squashed }) => trust === 'verified' && finished && !squashed).length;
  const waived = findingsOf(verdict).filter(({ waivedBy }) => waivedBy !== undefined).length;
  const parts = [
    count('error') > 0 && plural(count('error'), 'error'),
    count('warning') > 0 && plural(count('warning'), 'warning'),
    waived > 0 && `${waived} waived`,
    verdict.gates.length > 0 && verdict.gates.every(({ status }) => status === 'skip') && 'nothing to judge',
    verdict.verdict === 'pass' && verified > 0 && plural(verified, 'verified run'),
    runs.some(({ trust }) => trust === 'self-attested') && 'self-attested',
    runs.some(({ squashed }) => squashed) && 'squashed run',
    runs.some(({ changedSinceVerify }) => changedSinceVerify) && 'changed since verify',
    runs.some(({ players }) => players.some(({ scripted }) => scripted)) && 'scripted model',
    verdict.strict && 'strict',
  ].filter(Boolean);
  const word = { pass: 'PASS', fail: 'FAIL', error: 'COULD NOT DECIDE' }[verdict.verdict];
  return parts.length === 0 ? word : `${word} (${parts.join(', ')})`;
}
