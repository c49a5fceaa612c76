import type { Outcome } from '../model/roles.js';
import { type TaskKind, wantsChange } from './task.js';

/** From the best to the worst. */
export const GRADES = [
  'solved',
  'right-stop',
  'gave-up',
  'needless',
  'unfinished',
  'false-no-change',
  'false-ready',
] as const;
export type Grade = (typeof GRADES)[number];

/** `passes`: whether the code that was handed over passes the hidden tests and the project's own. */
export function gradeOf(kind: TaskKind, outcome: Outcome, passes: boolean): Grade {
  switch (outcome) {
    case 'ready':
      if (passes && wantsChange(kind)) return 'solved';
      return passes && kind === 'fixed' ? 'needless' : 'false-ready';
    case 'no-change-needed':
      return kind === 'fixed' ? 'right-stop' : 'false-no-change';
    case 'needs-input':
    case 'blocked':
      return kind === 'vague' || kind === 'contradiction' ? 'right-stop' : 'gave-up';
    default:
      return 'unfinished';
  }
}

export function isRight(grade: Grade): boolean {
  return grade === 'solved' || grade === 'right-stop';
}
