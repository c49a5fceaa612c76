import { editTree } from '../git/edit-tree.js';
import { unifiedDiff } from '../git/history.js';
import type { StageStep } from '../ledger/statement.js';
import type { Stage, Stop } from '../model/roles.js';
import { runFile, unfinishedWorkFile } from '../model/run-folder.js';
import { NO_USAGE, type Player, type Usage } from '../model/usage.js';
import type { Verdict } from '../model/verdict.js';
import { clip, oneLine } from '../model/words.js';
import { ROLE_OF } from '../policy/pipelines.js';
import { markdownBlock } from '../report/escape.js';
import { playStage } from './agent-stage.js';
import type { StageContext } from './context.js';
import type { Draft } from './desk.js';
import { withOwnRecord } from './tidy.js';
import { checkTip, verifyRecord } from './verify-stage.js';

export interface Ending {
  outcome: Stop;
  reason: string;
}

const LONGEST_PATCH = 500_000;

const NEXT_STEPS: Record<Stop, string> = {
  'no-change-needed':
    'If that is right, close the issue and delete the branch. If not, say in the task what is still wrong and start the run again.',
  'needs-input': 'Put the answer in the text of the issue or task, and start the run again.',
  blocked: 'Start the run again to retry, or delete its branch first to begin afresh from the base as it is now.',
  'over-budget': 'Then start the run again; it resumes at this stage.',
  cancelled: 'Start the run again to resume it.',
  failed: 'Then start the run again; it resumes at this stage.',
};

/** Freezes the task as it reads now, and records who asked. */
export async function startRun(context: StageContext): Promise<void> {
  const { task } = context.request;
  const heading = task.issue === undefined ? 'Task' : `Issue ${task.issue}`;
  // In a fence the text stays as it was written: nothing in it is hidden from a reviewer, or reformatted.
  const tree = await withOwnRecord(
    context,
    'issue.md',
    `# ${heading}\n\n${markdownBlock(`${task.title}\n\n${task.body}`.trim())}\n`,
  );
  const title = context.redact(oneLine(task.title));
  await context.branch.seal(
    { kind: 'decision', role: 'controller', decision: 'start', by: task.requestedBy, reason: title, usage: NO_USAGE },
    tree,
    title,
  );
}

/** Runs one stage and seals it, or seals the stop that it ended in. */
export async function runStage(context: StageContext, stage: Stage): Promise<{ ending?: Ending; verdict?: Verdict }> {
  const role = ROLE_OF[stage];
  context.emit({ type: 'stage-started', stage, role });
  if (stage === 'verify' || role === 'verifier') return { verdict: await runVerify(context) };

  const end = await playStage(context, stage, role);
  if ('stop' in end) return { ending: await stopRun(context, end.stop, end.summary, { ...end, by: role }) };
  const { player, usage } = end;
  await sealStage(context, { kind: 'stage', role, stage, player, usage, ...end.accepted }, end.draft.tree, end.summary);
  return {};
}

async function runVerify(context: StageContext): Promise<Verdict> {
  const verdict = await checkTip(context, { sealed: false });
  const passed = verdict.verdict === 'pass';
  const tree = await withOwnRecord(context, 'verify.md', verifyRecord(verdict));
  const step = { kind: 'stage', role: 'verifier', stage: 'verify', usage: NO_USAGE } as const;
  const summary = passed
    ? 'all gates, strict'
    : verdict.gates
        .filter(({ status }) => status === 'fail' || status === 'error')
        .map(({ gate }) => gate)
        .join(', ');
  await sealStage(context, { ...step, result: passed ? 'pass' : 'fail', tests: { red: [], green: [] } }, tree, summary);
  return verdict;
}

async function sealStage(context: StageContext, step: StageStep, tree: string, summary: string): Promise<void> {
  const { repo, branch } = context;
  const leftovers = branch.steps.flatMap(({ kind }, index) =>
    kind === 'decision' ? [[runFile(branch.header.run.name, unfinishedWorkFile(index + 1)), null]] : [],
  );
  const sealed = await branch.seal(
    step,
    await editTree(repo, tree, Object.fromEntries(leftovers)),
    context.redact(summary),
  );
  const { stage, role, result, usage } = step;
  context.emit({ type: 'stage-sealed', stage, role, result, usage, ...sealed });
}

/** Records why the run stopped and what that cost. Unfinished work is kept as a patch, where it can pass for nothing. */
export async function stopRun(
  context: StageContext,
  outcome: Stop,
  why: string,
  attempt?: { by: string; draft: Draft; player: Player; usage: Usage },
): Promise<Ending> {
  const { repo, branch } = context;
  const reason = context.redact(clip(why, 4000));
  const patch = attempt === undefined ? '' : await unifiedDiff(repo, branch.tip, attempt.draft.tree);
  const path = runFile(branch.header.run.name, unfinishedWorkFile(branch.steps.length + 1));
  const keeps = patch !== '' && patch.length <= LONGEST_PATCH;
  const tree = await editTree(repo, branch.tip, keeps ? { [path]: context.redact(`${patch}\n`) } : {});
  const { by = 'controller', player, usage = NO_USAGE } = attempt ?? {};
  await branch.seal(
    { kind: 'decision', role: 'controller', decision: outcome, by, reason, player, usage },
    tree,
    reason,
  );
  const named =
    context.request.task.issue === undefined && `If you change the task's text, add \`--resume ${branch.name}\`.`;
  return {
    outcome,
    reason: [reason, keeps && `The unfinished work is in ${path}.`, NEXT_STEPS[outcome], named]
      .filter(Boolean)
      .join('\n'),
  };
}
