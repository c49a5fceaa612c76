import type { CriterionEvidence, Finding, GateResult, ReviewFinding, Verdict } from '../model/verdict.js';
import { clip, oneLine } from '../model/words.js';
import { plainText } from './escape.js';
import { canBeWaived, fateOf, findingsOf, headline, locationOf } from './headline.js';
import type { Paint, Style } from './paint.js';

const STATUS_STYLES: Record<GateResult['status'], Style> = {
  pass: 'green',
  warn: 'yellow',
  fail: 'red',
  skip: 'dim',
  error: 'red',
};
/** How many findings are shown, and where the rest are to be found. */
const SCREEN = { findings: 20, rest: '--json lists them all' };
const MOST_DETAIL_LINES = 25;

/** Text from the change, kept to one line that cannot move the cursor. */
export function terminalLine(text: string): string {
  return oneLine(plainText(text));
}

export function verdictText(verdict: Verdict, paint: Paint, room: typeof SCREEN = SCREEN): string {
  const findings = findingsOf(verdict);
  const gates = verdict.gates.map(
    ({ gate, status, summary }) =>
      `${paint(STATUS_STYLES[status], status.padEnd(5))} ${gate.padEnd(12)} ${terminalLine(summary)}`,
  );
  const { criteria, notChecked } = verdict.evidence;
  const sections = [
    criteria.flatMap((criterion) => criterionLines(criterion, paint)),
    verdict.evidence.runs.flatMap(({ reviewFindings, finished }) =>
      reviewFindings.map((finding) => reviewLine(finding, finished)),
    ),
    ...findings.slice(0, room.findings).map((finding) => findingLines(finding, paint)),
    findings.length > room.findings ? [`... and ${findings.length - room.findings} more findings; ${room.rest}.`] : [],
    verdict.error === undefined ? [] : [plainText(verdict.error.message), plainText(verdict.error.fix)],
    gates,
    verdict.verdict === 'pass'
      ? ['Not checked:', ...notChecked.map((item) => `  - ${terminalLine(item)}`)].map((line) => paint('dim', line))
      : [],
    [paint('bold', paint(verdict.verdict === 'pass' ? 'green' : 'red', headline(verdict)))],
  ];
  return `${sections.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n')}\n`;
}

function reviewLine({ priority, text, tests, reopened }: ReviewFinding, isFinished: boolean): string {
  const fixed = fateOf({ reopened }, isFinished);
  return `Review, ${priority}, ${tests.length > 0 ? `proven by a red test${fixed}` : 'not proven'}: ${terminalLine(text)}`;
}

function criterionLines({ id, text, tests }: CriterionEvidence, paint: Paint): string[] {
  return [
    `${paint('bold', terminalLine(id))} ${terminalLine(text)}`,
    ...tests.map(({ title, before, after }) => {
      const was = before === undefined ? '' : `${paint(before, before.toUpperCase())} -> `;
      return `     ${was}${paint(after === 'passed' ? 'green' : 'red', after)}  ${terminalLine(title)}`;
    }),
  ];
}

function findingLines(finding: Finding, paint: Paint): string[] {
  const style = ({ error: 'red', warning: 'yellow', note: 'dim' } as const)[finding.severity];
  const detail = finding.detail === undefined ? [] : plainText(finding.detail).trimEnd().split('\n');
  return [
    `${paint(style, finding.severity)} ${finding.rule}  ${paint('dim', terminalLine(locationOf(finding) ?? ''))}`.trimEnd(),
    `  ${terminalLine(finding.message)}`,
    ...detail.slice(0, MOST_DETAIL_LINES).map((line) => paint('dim', `  | ${clip(line, 200)}`)),
    finding.waivedBy === undefined
      ? `  Fix: ${terminalLine(finding.fix)}`
      : `  Waived by ${terminalLine(finding.waivedBy)}.`,
    paint('dim', `  Rule: Forgegate's ${finding.docs}`),
    ...(canBeWaived(finding) ? [`  Waiver id: ${finding.id}`] : []),
  ];
}
