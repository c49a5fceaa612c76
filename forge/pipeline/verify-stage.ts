import { check } from '../gates/check.js';
import { RULES } from '../model/rules.js';
import type { Verdict } from '../model/verdict.js';
import { markdownCode, markdownText } from '../report/escape.js';
import { findingsOf } from '../report/headline.js';
import type { RunBasis } from './context.js';

/** All gates, strict, on the run's tip: the same code that will judge the pull request. */
export async function checkTip(
  { repo, bench, branch, baseTip, request }: RunBasis,
  { sealed }: { sealed: boolean },
): Promise<Verdict> {
  return check(repo, bench, {
    base: baseTip,
    head: branch.tip,
    strict: true,
    branch: branch.name,
    repository: request.repository,
    waivers: await request.waivers?.(branch.name),
    verifying: sealed ? undefined : branch.header.run.name,
  });
}

export function verifyRecord(verdict: Verdict): string {
  const { criteria, commands } = verdict.evidence;
  const sections = [
    `# Verify: ${verdict.verdict === 'pass' ? 'PASS' : 'FAIL'}`,
    `All gates, strict, with no model. Ran ${commands.map(markdownCode).join(' and ') || 'no test command'}.`,
    verdict.gates.map(({ gate, status, summary }) => `- ${gate}: ${status}. ${markdownText(summary)}`).join('\n'),
    criteria.length > 0 && '## Criteria',
    criteria
      .flatMap(({ id, tests }) => tests.map(({ title, after }) => `- ${id} ${after}: ${markdownCode(title)}`))
      .join('\n'),
    findingsOf(verdict).length > 0 && '## Findings',
    findingsOf(verdict)
      .map(({ severity, rule, message, waivedBy }) => {
        const state = waivedBy === undefined ? severity : `waived by ${markdownText(waivedBy)},`;
        return `- ${state} ${rule}: ${markdownText(message)}`;
      })
      .join('\n'),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

export function whyVerifyFailed(verdict: Verdict): string {
  const errors = findingsOf(verdict).filter(({ severity }) => severity === 'error');
  const reasons = [...errors, ...(verdict.error ? [verdict.error] : [])].slice(0, 5);
  const isWaivable = verdict.error === undefined && errors.every(({ rule }) => RULES[rule] !== 'failure');
  const wayOut = `Only judgement calls remain: ${errors.map(({ id }) => id).join(', ')}. To accept one, comment \`/forge waive ID reason\` on the pull request, or give \`--waive ID\` to \`forgegate run\`.`;
  return [...reasons.map(({ message, fix }) => `${message} ${fix}`), ...(isWaivable ? [wayOut] : [])].join('\n');
}
