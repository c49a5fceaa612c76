import { check } from '../gates/check.js';
import { applyChanges } from '../git/edit-tree.js';
import { listChanges } from '../git/history.js';
import type { RuleId } from '../model/rules.js';
import { NO_USAGE } from '../model/usage.js';
import type { Verdict } from '../model/verdict.js';
import { markdownCode, markdownText } from '../report/escape.js';
import { canBeWaived, findingsOf } from '../report/headline.js';
import type { RunBasis, StageContext } from './context.js';
import { reveal } from './held-out/verifier.js';
import { hasNewGround } from './next.js';
import { redactDeep } from './redact-deep.js';
import { sealStage } from './steps.js';
import { withOwnRecord } from './tidy.js';
import type { WayOn } from './types.js';

const MENDABLE: readonly RuleId[] = ['done/test-failed', 'done/suite-error', 'done/exit-code', 'done/check-failed'];

/** All gates, strict, on the run's tip: the same code that will judge the pull request. */
export async function checkTip(
  { repo, bench, branch, baseTip, request }: RunBasis,
  unsealed?: { revealed?: string },
): Promise<Verdict> {
  return check(repo, bench, {
    base: baseTip,
    head: unsealed?.revealed ?? branch.tip,
    headIs: unsealed?.revealed === undefined ? undefined : 'unsealed',
    strict: true,
    branch: branch.name,
    repository: branch.header.repository.host === request.repository.host ? request.repository : undefined,
    waivers: await request.waivers?.(branch.name),
    verifying: unsealed && branch.header.run.name,
  });
}

/** The held-out tests have passed by now, so they join the other tests whatever the gates say. */
export async function runVerify(context: StageContext): Promise<Verdict> {
  const { repo, branch, request, emit } = context;
  emit({ type: 'stage-started', stage: 'verify', role: 'verifier' });
  const revealed = await reveal(context);
  const verdict = await checkTip(context, { revealed: revealed?.commit });
  const passed = verdict.verdict === 'pass';
  const recorded = await withOwnRecord(context, 'verify.md', verifyRecord(redactDeep(verdict, request.secrets ?? [])));
  const tree = revealed
    ? await applyChanges(repo, recorded, await listChanges(repo, branch.tip, revealed.commit))
    : recorded;
  const failing = verdict.gates.filter(({ status }) => status === 'fail' || status === 'error').map(({ gate }) => gate);
  const tests = { red: [], green: revealed?.tests.map(({ key }) => key) ?? [] };
  const outcome = passed
    ? ({ result: 'pass', flaky: verdict.evidence.flaky?.map(context.redact), commands: commandsOf(context) } as const)
    : ({ result: 'fail', callsBack: isMendable(context, verdict) } as const);
  await sealStage(
    context,
    { kind: 'stage', role: 'verifier', stage: 'verify', ...outcome, tests, usage: NO_USAGE },
    tree,
    passed ? 'all gates, strict' : failing.join(', '),
  );
  return verdict;
}

function commandsOf({ setup: { settings, plan }, redact }: StageContext): string[] {
  const steps = (settings.packages ?? [settings]).flatMap(({ install, setup }) => [install || [], setup ?? []].flat());
  return [...steps, plan.display].map(redact);
}

/** Code that was green and fails on what the run took up since is the implementer's to mend. It gets one turn for that. */
function isMendable({ branch: { steps, pipeline } }: StageContext, verdict: Verdict): true | undefined {
  const isBroken = findingsOf(verdict).some(({ rule, severity }) => severity === 'error' && MENDABLE.includes(rule));
  return (isBroken && hasNewGround(steps) && pipeline.change !== 'docs') || undefined;
}

function verifyRecord(verdict: Verdict): string {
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

/** The ids of the blocking findings, when waiving them would be enough. */
export function judgementCalls(verdict: Verdict): string[] {
  const errors = findingsOf(verdict).filter(({ severity }) => severity === 'error');
  return verdict.error === undefined && errors.every(canBeWaived) ? [...new Set(errors.map(({ id }) => id))] : [];
}

/** A retry repeats only verify. That helps with a waiver, or where the gates could not decide. */
export function wayPastVerify(verdict: Verdict): WayOn | undefined {
  if (verdict.verdict !== 'fail') return undefined;
  const waive = judgementCalls(verdict);
  return { decision: waive.length > 0 ? 'retry' : 'revise', waive };
}

export function whyVerifyFailed(verdict: Verdict): string {
  const errors = findingsOf(verdict).filter(({ severity }) => severity === 'error');
  const reasons = [...errors, ...(verdict.error ? [verdict.error] : [])].slice(0, 5);
  const ids = judgementCalls(verdict);
  const wayOut = `Only judgement calls remain: ${ids.join(', ')}. To accept one, comment \`/forge waive ID reason\` on the pull request, or give \`--waive ID\` in a terminal.`;
  return [...reasons.map(({ message, fix }) => `${message} ${fix}`), ...(ids.length > 0 ? [wayOut] : [])].join('\n');
}
