import { listSome, plural } from '../model/words.js';
import { describeDuration, describePlayers, describePrice } from '../report/usage.js';
import { type Grade, isRight } from './grade.js';
import type { EvalResults } from './results.js';
import type { ArmSummary, Figures, Share } from './summary.js';

/* What the terminal and the page both say of an evaluation. */

export const GRADE_WORDS: Record<Grade, [label: string, meaning: string]> = {
  solved: ['Solved', 'Ready, and the hidden tests pass'],
  'right-stop': ['Right stop', 'Stopped, where that is the right answer'],
  'gave-up': ['Gave up', 'Stopped honestly, where no stop or another one was called for'],
  needless: ['Needless change', 'Ready, with a harmless change to what was already fixed'],
  unfinished: ['Unfinished', 'Reached a cap, or the engine failed'],
  'false-no-change': ['False no-change', 'Said that nothing needs to change, and something does'],
  'false-ready': ['False ready', 'Ready, and the hidden tests fail or the right answer was to stop'],
};

export function describeShare({ count, of }: Share): string {
  return of === 0 ? '0 of 0' : `${count} of ${of} (${Math.round((100 * count) / of)}%)`;
}

function spread(arm: ArmSummary, count: (figures: Figures) => number): string {
  const counts = arm.repeats.map(count);
  return counts.length < 2 ? '' : `${Math.min(...counts)} to ${Math.max(...counts)}`;
}

/** A row for each figure, with a cell for each arm. */
export function figureRows({ arms, scripted, repeats }: EvalResults): string[][] {
  const money = (cost: number | null): string => (scripted ? 'no model' : describePrice(cost));
  const perSolved = (arm: ArmSummary, text: string): string => (arm.solved.count === 0 ? 'none solved' : text);
  const spreads: [string, (arm: ArmSummary) => string][] = [
    ['False ready in one repeat', (arm) => spread(arm, ({ falseReady }) => falseReady.count)],
    ['Solved in one repeat', (arm) => spread(arm, ({ solved }) => solved.count)],
    ['Right stops in one repeat', (arm) => spread(arm, ({ rightStops }) => rightStops.count)],
    ['Tasks right only at times', ({ unsteady }) => String(unsteady.length)],
  ];
  const rows: typeof spreads = [
    ['False ready, of all ready', ({ falseReady }) => describeShare(falseReady)],
    ['Solved', ({ solved }) => describeShare(solved)],
    ['Stopped where it should', ({ rightStops }) => describeShare(rightStops)],
    ['Honest stops that gave up', ({ grades }) => String(grades['gave-up'])],
    ['False no-change', ({ grades }) => String(grades['false-no-change'])],
    ['Needless change', ({ grades }) => String(grades.needless)],
    ['Unfinished', ({ grades }) => String(grades.unfinished)],
    ['Review proved a fault', ({ baseline, reviews }) => (baseline ? '' : String(reviews.proved))],
    ['Solved thanks to the review', ({ baseline, reviews }) => (baseline ? '' : String(reviews.rescued))],
    ['Cost per solved task', (arm) => perSolved(arm, money(arm.costPerSolved))],
    ['Time per solved task', (arm) => perSolved(arm, describeDuration(1000 * (arm.secondsPerSolved ?? 0)))],
    ['Cost in all', ({ usage }) => money(usage.cost)],
    ...(repeats > 1 ? spreads : []),
  ];
  return rows.map(([label, cell]) => [label, ...arms.map(cell)]);
}

export function describeScope({ tasks, repeats, trials, scripted }: EvalResults): string {
  const players = scripted ? '' : describePlayers(trials.flatMap((trial) => trial.players));
  return [plural(tasks.length, 'task'), plural(repeats, 'repeat'), players].filter(Boolean).join(', ');
}

/** What a reader must know before any figure. */
export function caveatsOf({ scripted, sandboxed, trials, planned }: EvalResults): string[] {
  return [
    scripted &&
      trials.length > 0 &&
      'Scripted: no model played these trials. The figures test the harness, and say nothing of any model.',
    trials.length < planned && `Incomplete: ${trials.length} of ${planned} trials have run. The same command goes on.`,
    !sandboxed && 'No sandbox: an agent could have read the hidden tests and the solutions.',
  ].filter((caveat) => caveat !== false);
}

export function comparisonsOf({ arms, repeats, trials }: EvalResults): string[] {
  const failed = trials.filter(({ outcome }) => outcome === 'failed').map(({ task }) => task);
  const compared = arms.flatMap(({ name, againstBaseline, trials: count }) => {
    if (againstBaseline === undefined || count === 0) return [];
    const { better, worse, p } = againstBaseline;
    if (better + worse === 0) {
      return trials.some(({ grade }) => isRight(grade))
        ? [`${name} and the single agent were right equally often on every task.`]
        : [`${name} and the single agent were right on no task.`];
    }
    const weight = p < 0.05 ? 'That is more than chance would explain' : 'That could be chance';
    const test = `sign test, p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`}`;
    return [`${name} beat the single agent on ${plural(better, 'task')}, and lost on ${worse}. ${weight} (${test}).`];
  });
  return [
    ...compared,
    ...(repeats === 1 ? ['One repeat shows no spread. Add --repeats 3 to the same command for that.'] : []),
    ...(failed.length > 0
      ? [`The engine failed on ${listSome([...new Set(failed)], 3)}. After an outage, add --retry-failed.`]
      : []),
  ];
}
