import type { Outcome } from '../model/roles.js';
import { addUsage, NO_USAGE, type Player, type Usage } from '../model/usage.js';
import type { Arm } from './arm.js';
import { type Grade, gradeOf } from './grade.js';
import type { Progress, Setup } from './store.js';
import { type ArmSummary, summariseArm } from './summary.js';
import type { TaskKind } from './task.js';

export interface TrialName {
  task: string;
  arm: string;
  /** From 1. */
  repeat: number;
}

export interface TrialResult extends TrialName {
  kind: TaskKind;
  grade: Grade;
  outcome: Outcome;
  /** May hold a model's words. */
  reason: string;
  /** The tests that its `ready` does not pass. */
  unmet: string[];
  /** `proved`: a review proved a fault. `rescued`: the code failed the hidden tests then, and passes them now. */
  review: 'none' | 'proved' | 'rescued';
  usage: Usage;
  players: Player[];
  modelCalls: number;
  seconds: number;
  /** Its git repository, from the results' folder. */
  repository: string;
}

export interface EvalResults {
  version: 1;
  forgegate: string;
  setup: Setup;
  /** No model answered, or a script stood in for one. Such figures test the harness, and say nothing of any model. */
  scripted: boolean;
  /** Without the sandbox an agent could have read the hidden tests. */
  sandboxed: boolean;
  repeats: number;
  /** How many trials there are when all have run. */
  planned: number;
  tasks: { id: string; kind: TaskKind; title: string; digest: string }[];
  arms: ArmSummary[];
  trials: TrialResult[];
  /** Trials that could not run. They count nowhere, and the same command tries them again. */
  errors: (TrialName & { message: string })[];
}

/** `undefined` until the trial has its marks. */
export function trialResult(
  name: TrialName & Pick<TrialResult, 'kind' | 'repository'>,
  { answer, marks, modelCalls, ms }: Progress,
): TrialResult | undefined {
  if (answer === undefined || marks === undefined) return undefined;
  const { outcome, reason, costs } = answer;
  const grade = gradeOf(name.kind, outcome, marks.unmet.length === 0);
  const isRescued = grade === 'solved' && (marks.unmetAtReview ?? 0) > 0;
  return {
    ...name,
    grade,
    outcome,
    reason,
    unmet: marks.unmet,
    review: isRescued ? 'rescued' : marks.unmetAtReview === undefined ? 'none' : 'proved',
    usage: costs.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    players: costs.map(({ player }) => player),
    modelCalls,
    seconds: ms / 1000,
  };
}

export function summarise(
  arms: readonly Arm[],
  trials: readonly TrialResult[],
): Pick<EvalResults, 'arms' | 'scripted'> {
  const of = (arm: Arm | undefined): TrialResult[] => trials.filter((trial) => trial.arm === arm?.name);
  const baseline = arms.find(({ isBaseline }) => isBaseline);
  return {
    arms: arms.map((arm) =>
      summariseArm(arm, of(arm), baseline === undefined || arm === baseline ? undefined : of(baseline)),
    ),
    scripted:
      trials.some(({ players }) => players.some(({ scripted }) => scripted)) ||
      trials.every(({ modelCalls }) => modelCalls === 0),
  };
}
