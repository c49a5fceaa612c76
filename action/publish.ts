import { randomUUID } from 'node:crypto';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as core from '@actions/core';
import type { Finding, Severity, Verdict } from '../forge/model/verdict.js';
import { clip, plural } from '../forge/model/words.js';
import { plainText } from '../forge/report/escape.js';
import { canBeWaived, findingsOf } from '../forge/report/headline.js';
import { verdictMarkdown } from '../forge/report/markdown.js';
import { noPaint } from '../forge/report/paint.js';
import { verdictSarif } from '../forge/report/sarif.js';
import { verdictText } from '../forge/report/terminal.js';

/** GitHub shows this many annotations of each level for a step, and drops the rest without a word. */
const MOST_ANNOTATIONS = 10;

/** Prints text that a change has had a hand in. The runner would obey a workflow command anywhere in it. */
export function logInert(text: string): void {
  const token = randomUUID();
  process.stdout.write(`::stop-commands::${token}\n${text}::${token}::\n`);
}

/** The log, annotations, job summary and outputs. */
export async function publish(verdict: Verdict, env: NodeJS.ProcessEnv): Promise<void> {
  logInert(verdictText(verdict, noPaint));
  const findings = findingsOf(verdict);
  const withSeverity = (severity: Severity): Finding[] => findings.filter((finding) => finding.severity === severity);
  if (verdict.error)
    core.error(inert(`${verdict.error.message}\n${verdict.error.fix}`), { title: 'Forgegate could not decide' });
  annotate(core.error, withSeverity('error'), verdict.error ? MOST_ANNOTATIONS - 1 : MOST_ANNOTATIONS);
  annotate(core.warning, withSeverity('warning'), MOST_ANNOTATIONS);
  annotate(core.notice, withSeverity('note'), MOST_ANNOTATIONS);

  const howToWaive = findings.some(canBeWaived)
    ? '\nTo waive a judgement call, someone with write access comments `/forge waive ID reason` and runs this job again.\n'
    : '';
  if (env.GITHUB_STEP_SUMMARY) await writeFile(env.GITHUB_STEP_SUMMARY, verdictMarkdown(verdict) + howToWaive);

  const folder = await mkdtemp(join(env.RUNNER_TEMP || tmpdir(), 'forgegate-'));
  const [report, sarif] = [join(folder, 'verdict.json'), join(folder, 'verdict.sarif')];
  await writeFile(sarif, JSON.stringify(verdictSarif(verdict)));
  await writeFile(report, `${JSON.stringify(verdict, null, 2)}\n`);
  core.setOutput('verdict', verdict.verdict);
  core.setOutput('strict', verdict.strict);
  core.setOutput('errors', withSeverity('error').length);
  core.setOutput('warnings', withSeverity('warning').length);
  core.setOutput('report', report);
  core.setOutput('sarif', sarif);
}

function annotate(write: typeof core.error, findings: readonly Finding[], most: number): void {
  const shown = findings.length > most ? findings.slice(0, most - 1) : findings;
  for (const finding of shown) {
    const next = finding.waivedBy ? `Waived by ${finding.waivedBy}.` : `Fix: ${finding.fix}`;
    const waiver = canBeWaived(finding) && `Or comment: /forge waive ${finding.id} REASON`;
    const text = [finding.message, next, waiver, finding.detail].filter(Boolean).join('\n');
    write(inert(text), { title: finding.rule, file: finding.path && inert(finding.path), startLine: finding.line });
  }
  if (shown.length < findings.length) {
    write(
      `${plural(findings.length - shown.length, 'more finding')} did not fit here. The \`report\` output has them all.`,
    );
  }
}

/** The toolkit escapes line breaks, but the runner's older `##[command]` form needs none. */
function inert(text: string): string {
  return clip(plainText(text).replaceAll('##[', '## ['), 4000);
}
