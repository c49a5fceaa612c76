import type { Outcome } from '../model/roles.js';
import { addUsage, NO_USAGE, type Usage } from '../model/usage.js';
import type { Arm } from './arm.js';
import { GRADES, type Grade, isRight } from './grade.js';
import { type TaskKind, wantsChange } from './task.js';

interface Scored {
  task: string;
  repeat: number;
  kind: TaskKind;
  grade: Grade;
  outcome: Outcome;
  review: 'none' | 'proved' | 'rescued';
  usage: Usage;
  seconds: number;
}

export interface Share {
  count: number;
  of: number;
}

export interface Figures {
  trials: number;
  grades: Record<Grade, number>;
  /** Of the trials that ended as `ready`. */
  falseReady: Share;
  /** Of the trials on tasks that want a change. */
  solved: Share;
  /** Of the trials on tasks whose right answer is a stop. */
  rightStops: Share;
  usage: Usage;
  seconds: number;
  /** All that the arm spent, on every task, for each one solved. `null` with none solved, or a price unknown. */
  costPerSolved: number | null;
  secondsPerSolved: number | null;
}

/** On how many tasks an arm was right more often than the baseline, and less often. */
export interface Comparison {
  better: number;
  worse: number;
  /** How often two equal arms would split at least so unevenly: a two-sided exact sign test. */
  p: number;
}

export interface ArmSummary extends Figures {
  name: string;
  baseline: boolean;
  reviews: { proved: number; rescued: number };
  repeats: (Figures & { repeat: number })[];
  /** Tasks that it got right in some repeats and wrong in others. */
  unsteady: string[];
  againstBaseline?: Comparison;
}

export function summariseArm(
  { name, isBaseline }: Pick<Arm, 'name' | 'isBaseline'>,
  trials: readonly Scored[],
  baseline: readonly Scored[] | undefined,
): ArmSummary {
  const repeats = [...new Set(trials.map(({ repeat }) => repeat))].sort((a, b) => a - b);
  const tasksWhere = (wanted: boolean): string[] =>
    trials.flatMap(({ task, grade }) => (isRight(grade) === wanted ? [task] : []));
  return {
    name,
    baseline: isBaseline,
    ...figuresOf(trials),
    reviews: {
      proved: trials.filter(({ review }) => review !== 'none').length,
      rescued: trials.filter(({ review }) => review === 'rescued').length,
    },
    repeats: repeats.map((repeat) => ({ repeat, ...figuresOf(trials.filter((trial) => trial.repeat === repeat)) })),
    unsteady: [...new Set(tasksWhere(true))].filter((task) => tasksWhere(false).includes(task)),
    againstBaseline: baseline && compare(trials, baseline),
  };
}

function figuresOf(trials: readonly Scored[]): Figures {
  const count = (fits: (trial: Scored) => boolean): number => trials.filter(fits).length;
  const counts = GRADES.map((grade) => [grade, count((trial) => trial.grade === grade)]);
  const grades = Object.fromEntries(counts) as Figures['grades'];
  const solvable = count(({ kind }) => wantsChange(kind));
  const usage = trials.map((trial) => trial.usage).reduce(addUsage, NO_USAGE);
  const seconds = trials.reduce((sum, trial) => sum + trial.seconds, 0);
  const perSolved = (total: number | null): number | null =>
    total === null || grades.solved === 0 ? null : total / grades.solved;
  return {
    trials: trials.length,
    grades,
    falseReady: { count: grades['false-ready'], of: count(({ outcome }) => outcome === 'ready') },
    solved: { count: grades.solved, of: solvable },
    rightStops: { count: grades['right-stop'], of: trials.length - solvable },
    usage,
    seconds,
    costPerSolved: perSolved(usage.cost),
    secondsPerSolved: perSolved(seconds),
  };
}

/** By task, since repeats of one task are not independent. Only trials that both arms have finished take part. */
function compare(trials: readonly Scored[], baseline: readonly Scored[]): Comparison {
  const leads = new Map<string, number>();
  for (const { task, repeat, grade } of trials) {
    const other = baseline.find((trial) => trial.task === task && trial.repeat === repeat);
    if (other === undefined) continue;
    leads.set(task, (leads.get(task) ?? 0) + Number(isRight(grade)) - Number(isRight(other.grade)));
  }
  const better = [...leads.values()].filter((lead) => lead > 0).length;
  const worse = [...leads.values()].filter((lead) => lead < 0).length;
  return { better, worse, p: signTest(better, worse) };
}

export function signTest(wins: number, losses: number): number {
  const total = wins + losses;
  // In logarithms, since 2^-total is 0 in a float from about a thousand tasks on.
  let logChance = -total * Math.LN2;
  let tail = 0;
  for (let count = 0; count <= Math.min(wins, losses); count += 1) {
    tail += Math.exp(logChance);
    logChance += Math.log((total - count) / (count + 1));
  }
  return Math.min(2 * tail, 1);
}
