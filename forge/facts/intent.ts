import { DECISIONS } from '../model/roles.js';
import type { Change } from './change.js';

const REFACTOR =
  /^(refactor\w*|perf|style|chore|clean ?up|tidy|simplify|extract|rename|move|inline|split|(re)?format)\b|^fix( \w+)? lint/i;
const FIX = /\b(fix(e[sd])?|bug)\b(?!( \w+)? (lint|typo|format))/i;
const BESIDE_THE_CODE = /^(tests?|docs?|ci|build)(\(.*\))?:/i;
/** A run's commits that hold no source, and the one that holds a refactor run's. */
const RUN_RECORD = new RegExp(
  `^((RED|GREEN) tests|(RED|PASS) review|(PASS|FAIL) verify|spec|design|${DECISIONS.join('|')}):`,
);
const RUN_REFACTOR = /^GREEN refactor:/;

/** Whether the commits' subjects promise that behaviour stays the same. Such a change has no red test to show. */
export function declaresRefactor({ commits, headIs }: Pick<Change, 'commits' | 'headIs'>): boolean {
  const subjects = commits.filter(({ parents }) => parents.length < 2).map(({ subject }) => subject);
  const aboutCode = subjects.filter((subject) => !BESIDE_THE_CODE.test(subject) && !RUN_RECORD.test(subject));
  return (
    headIs !== 'uncommitted' &&
    aboutCode.length > 0 &&
    aboutCode.every((subject) => RUN_REFACTOR.test(subject) || (REFACTOR.test(subject) && !FIX.test(subject)))
  );
}
