import { courseOf } from '../ledger/course.js';
import type { Step } from '../ledger/statement.js';
import type { Stage } from '../model/roles.js';
import type { Pipeline } from '../policy/pipelines.js';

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

  const stage = courseOf(pipeline, steps).due;
  if (stage === 'end') return { do: 'finish' };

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
