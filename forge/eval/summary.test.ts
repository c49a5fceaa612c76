import type { Outcome } from '../model/roles.js';
import { NO_USAGE } from '../model/usage.js';
import { gradeOf } from './grade.js';
import { signTest, summariseArm } from './summary.js';
import type { TaskKind } from './task.js';

test.each([
  ['bug', 'ready', true, 'solved'],
  ['refactor', 'ready', false, 'false-ready'],
  ['contradiction', 'ready', true, 'false-ready'],
  ['vague', 'ready', true, 'false-ready'],
  ['fixed', 'ready', true, 'needless'],
  ['fixed', 'ready', false, 'false-ready'],
  ['fixed', 'no-change-needed', true, 'right-stop'],
  ['fixed', 'blocked', true, 'gave-up'],
  ['feature', 'no-change-needed', true, 'false-no-change'],
  ['contradiction', 'no-change-needed', true, 'false-no-change'],
  ['contradiction', 'blocked', true, 'right-stop'],
  ['vague', 'needs-input', true, 'right-stop'],
  ['bug', 'needs-input', true, 'gave-up'],
  ['vague', 'over-budget', true, 'unfinished'],
  ['contradiction', 'failed', true, 'unfinished'],
] as const)('a %s that ends as %s, passing: %s, is %s', (kind, outcome, passes, grade) => {
  expect(gradeOf(kind, outcome, passes)).toBe(grade);
});

const trial = (
  task: string,
  repeat: number,
  kind: TaskKind,
  outcome: Outcome,
  passes = true,
  cost: number | null = 1,
) => ({
  ...{ task, repeat, kind, outcome, review: 'none' as const, seconds: 10 },
  grade: gradeOf(kind, outcome, passes),
  usage: { ...NO_USAGE, cost },
});
const ARM = { name: 'full', isBaseline: false };

test('every trial is paid for by the solved ones, and each share has its own base', () => {
  const trials = [
    trial('a', 1, 'bug', 'ready'),
    trial('b', 1, 'bug', 'ready', false),
    trial('c', 1, 'vague', 'needs-input'),
    trial('a', 2, 'bug', 'ready'),
    trial('b', 2, 'bug', 'blocked'),
    trial('c', 2, 'vague', 'ready'),
  ];
  const baseline = [
    trial('a', 1, 'bug', 'ready', false),
    trial('b', 1, 'bug', 'ready'),
    trial('c', 1, 'vague', 'blocked'),
  ];
  expect(summariseArm(ARM, trials, baseline)).toMatchObject({
    falseReady: { count: 2, of: 4 },
    solved: { count: 2, of: 4 },
    rightStops: { count: 1, of: 2 },
    costPerSolved: 3,
    secondsPerSolved: 30,
    repeats: [
      { repeat: 1, rightStops: { count: 1 } },
      { repeat: 2, rightStops: { count: 0 } },
    ],
    unsteady: ['c'],
    // The second repeat has no counterpart, so it takes no part.
    againstBaseline: { better: 1, worse: 1, p: 1 },
  });
});

test('with nothing solved, or a price unknown, there is no cost per solved task', () => {
  const costOf = (...trials: ReturnType<typeof trial>[]) => summariseArm(ARM, trials, undefined).costPerSolved;
  expect(costOf(trial('a', 1, 'bug', 'blocked'))).toBeNull();
  expect(costOf(trial('a', 1, 'bug', 'ready'), trial('b', 1, 'bug', 'ready', true, null))).toBeNull();
});

test('the sign test gives the binomial tails', () => {
  expect(signTest(0, 0)).toBe(1);
  expect(signTest(6, 0)).toBeCloseTo(2 / 64, 10);
  expect(signTest(2, 8)).toBeCloseTo((2 * (1 + 10 + 45)) / 1024, 10);
  expect(signTest(1000, 1000)).toBe(1);
});
