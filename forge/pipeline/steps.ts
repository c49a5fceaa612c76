import { setTimeout as sleep } from 'node:timers/promises';
import { editTree } from '../git/edit-tree.js';
import { unifiedDiff } from '../git/history.js';
import { BranchInUse } from '../git/remote.js';
import { treeOf } from '../git/trees.js';
import type { DecisionStep, StageStep } from '../ledger/statement.js';
import type { AgentRole, Stop } from '../model/roles.js';
import { runFile, unfinishedWorkFile } from '../model/run-folder.js';
import { NO_USAGE, type Player, type Usage } from '../model/usage.js';
import { clip, oneLine } from '../model/words.js';
import { markdownBlock } from '../report/escape.js';
import type { RunBasis, StageContext } from './context.js';
import type { Draft } from './desk.js';
import { withoutHeldOut } from './held-out/tester.js';
import type { AgentStage } from './requirements/registry.js';
import type { Ruling } from './requirements/ruling.js';
import { withOwnRecord } from './tidy.js';
import type { RunResult, Task } from './types.js';

export type Ending = Pick<RunResult, 'outcome' | 'reason' | 'verdict' | 'awaits' | 'handover' | 'wayOn'>;

/** How a role's turn ended. */
export type Turn = { draft: Draft; summary: string } & ({ accepted: Ruling['seen'] } | { stop: Stop | 'dispute' });
export type StageEnd = Turn & { player: Player; usage: Usage };

type Choice = Omit<DecisionStep, 'kind' | 'role' | 'usage'> & { usage?: Usage };

const LONGEST_PATCH = 500_000;
const LOOK_AGAIN_MS = 3000;

const NEXT_STEPS: Record<Stop, string> = {
  'no-change-needed':
    'If that is right, close the issue and delete the branch. If not, say in the task what is still wrong and start the run again.',
  'needs-input':
    'Retry it with your answer. Or put the answer in the text of the issue or task, and start the run again.',
  blocked: 'The run can be retried, revised or rebased. To begin afresh, delete its branch.',
  'over-budget': 'Then start the run again; it resumes at this stage.',
  cancelled: 'Start the run again to resume it, or retry it.',
  failed: 'Then start the run again; it resumes at this stage.',
};

/** Freezes the task as it reads now, and records who asked. */
export async function startRun(context: StageContext, task: Task): Promise<void> {
  const heading = task.issue === undefined ? 'Task' : `Issue ${task.issue}`;
  // In a fence the text stays as it was written: nothing in it is hidden from a reviewer, or reformatted.
  const text = `# ${heading}\n\n${markdownBlock(`${task.title}\n\n${task.body}`.trim())}\n`;
  const plan = context.branch.steps.length === 0 ? context.branch.pipeline : undefined;
  await sealDecision(
    context,
    { decision: 'start', by: task.requestedBy, reason: oneLine(task.title), plan },
    await withOwnRecord(context, 'issue.md', text),
  );
}

/** Seals a role's turn as its stage, a dispute or a stop. Only a stop gives an ending. */
export async function closeStage(
  context: StageContext,
  stage: AgentStage,
  role: AgentRole,
  end: StageEnd,
): Promise<Ending | undefined> {
  const { draft, summary, player, usage } = end;
  if ('accepted' in end) {
    await whenFree(context, () =>
      sealStage(context, { kind: 'stage', role, stage, player, usage, ...end.accepted }, draft.tree, summary),
    );
    return undefined;
  }
  const { tree, path } = await keepUnfinished(context, await withoutHeldOut(context, role, draft));
  const step = await whenFree(context, () =>
    sealDecision(context, { decision: end.stop, by: role, reason: summary, player, usage }, tree),
  );
  return end.stop === 'dispute' ? undefined : stoppedEnding(step, path);
}

/** Someone who checks the branch out to have a look must not cost the run a stage that is paid for. */
async function whenFree<T>({ request: { signal }, emit }: RunBasis, seal: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await seal();
    } catch (error) {
      if (!(error instanceof BranchInUse)) throw error;
      emit({ type: 'notice', text: `${error.message} The run waits until you switch to another branch.` });
      await sleep(LOOK_AGAIN_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}

export async function sealStage(context: RunBasis, step: StageStep, tree: string, summary: string): Promise<void> {
  const { repo, branch } = context;
  // A role's unfinished work stays until it has had its turn again.
  const leftovers = branch.steps.flatMap((earlier, index) =>
    earlier.kind === 'decision' && (earlier.by === step.role || step.result === 'pass')
      ? [[runFile(branch.header.run.name, unfinishedWorkFile(index + 1)), null]]
      : [],
  );
  const sealed = await branch.seal(
    step,
    await editTree(repo, tree, Object.fromEntries(leftovers)),
    context.redact(summary),
  );
  const { stage, role, result, usage, findings } = step;
  context.emit({ type: 'stage-sealed', stage, role, result, usage, ...sealed, ...(findings && { findings }) });
}

export async function sealDecision(basis: RunBasis, choice: Choice, tree?: string): Promise<DecisionStep> {
  const { repo, branch } = basis;
  const { decision, by, about, until, usage = NO_USAGE } = choice;
  // Cut short first, a secret would no longer be recognised.
  const reason = clip(basis.redact(choice.reason), 4000);
  const step = { ...choice, kind: 'decision', role: 'controller', reason, usage } as const;
  await branch.seal(step, tree ?? ((await treeOf(repo, branch.tip)) as string), reason);
  basis.emit({ type: 'decided', decision, by, reason, about, until });
  return step;
}

export async function stopRun(basis: RunBasis, outcome: Stop, reason: string): Promise<Ending> {
  return stoppedEnding(await sealDecision(basis, { decision: outcome, by: 'controller', reason }));
}

/** What people are told of a sealed stop. */
export function stoppedEnding({ decision, by, reason }: DecisionStep, unfinished?: string): Ending {
  const outcome = decision as Stop;
  const lines = [
    outcome === 'cancelled' && `Cancelled by ${by}.`,
    reason,
    unfinished !== undefined && `The unfinished work is in ${unfinished}.`,
    NEXT_STEPS[outcome],
  ];
  return { outcome, reason: lines.filter(Boolean).join('\n') };
}

/** Unfinished work is kept as a patch, where it can pass for nothing. */
async function keepUnfinished(
  { repo, branch, redact }: RunBasis,
  draft: Draft,
): Promise<{ tree?: string; path?: string }> {
  const patch = await unifiedDiff(repo, branch.tip, draft.tree);
  if (patch === '' || patch.length > LONGEST_PATCH) return {};
  const path = runFile(branch.header.run.name, unfinishedWorkFile(branch.steps.length + 1));
  return { tree: await editTree(repo, branch.tip, { [path]: redact(`${patch}\n`) }), path };
}
