import type { Step } from '../ledger/statement.js';
import type { Stage } from '../model/roles.js';
import { type Pipeline, stageAfterStop } from '../policy/pipelines.js';

export type Next =
  | { do: 'stage'; stage: Stage }
  | { do: 'stop'; why: 'review-rounds' | 'verify-failed' }
  /** The run has not begun, or it stopped and is being asked for again. */
  | { do: 'start' }
  | { do: 'finish' };

/** The next step is a function of the ledger alone, so a run can resume on any machine. */
export function nextStep(steps: readonly Step[], pipeline: Pipeline, reviewRounds: number): Next {
  const last = steps.at(-1);
  if (last === undefined || (last.kind === 'decision' && last.decision !== 'start')) return { do: 'start' };

  const sealed = steps.findLast((step) => step.kind === 'stage');
  const due = sealed === undefined ? pipeline.first : pipeline.stages[sealed.stage].next[sealed.result];
  if (due === undefined) throw new Error(`The pipeline has no step after ${sealed?.stage} ends as ${sealed?.result}.`);
  if (due === 'end') return { do: 'finish' };
  const stage = steps
    .slice(steps.findLastIndex(({ kind }) => kind === 'stage') + 1)
    .reduce<Stage>(
      (next, step) => (step.kind === 'decision' ? stageAfterStop(next, step.decision, sealed?.stage) : next),
      due,
    );

  // A person who starts a stopped run again grants it a fresh allowance.
  const sinceStart = steps
    .slice(steps.findLastIndex(({ kind }) => kind === 'decision') + 1)
    .filter((step) => step.kind === 'stage');
  if (sinceStart.at(-1)?.result === 'fail') return { do: 'stop', why: 'verify-failed' };
  const redReviews = sinceStart.filter((step) => step.stage === 'review' && step.result === 'red').length;
  return redReviews > reviewRounds ? { do: 'stop', why: 'review-rounds' } : { do: 'stage', stage };
}

/** The tests that have been seen red since the tester last had its turn. All of them must be green in the end. */
export function redSoFar(steps: readonly Step[]): string[] {
  const stages = steps.filter((step) => step.kind === 'stage');
  const start = stages.findLastIndex(({ stage }) => stage === 'tests');
  return start < 0 ? [] : stages.slice(start).flatMap(({ tests }) => tests.red);
}

/** How many reviews are sealed. */
export function reviewsSoFar(steps: readonly Step[]): number {
  return steps.filter((step) => step.kind === 'stage' && step.stage === 'review').length;
}
