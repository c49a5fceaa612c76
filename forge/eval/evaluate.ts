import { join, relative } from 'node:path';
import { packageVersion } from '../model/assets.js';
import { describeError, ForgeError } from '../model/errors.js';
import type { RunEvent } from '../model/events.js';
import { AGENT_ROLES } from '../model/roles.js';
import { choosePipeline } from '../policy/choose-pipeline.js';
import { ROLE_OF } from '../policy/pipelines.js';
import { redact } from '../sandbox/secrets.js';
import type { Arm } from './arm.js';
import { Labs, type StagedTask } from './lab.js';
import { type ProvenTask, proveTask } from './proof.js';
import { type EvalResults, summarise, type TrialName, type TrialResult, trialResult } from './results.js';
import { claimFolder, type Progress, readProgress, type Setup } from './store.js';
import type { EvalTask } from './task.js';
import { DayIsSpent, runTrial, storeStart, type TrialMeans } from './trial.js';

/** One trial may fail to run by chance. So many in a row mean that the set-up is at fault. */
const MOST_ERRORS_IN_A_ROW = 3;

export type EvalEvent =
  | { type: 'planned'; trials: number; finished: number }
  | { type: 'proving'; task: string }
  | { type: 'trial-event'; trial: TrialName; event: RunEvent }
  | { type: 'trial-ended'; trial: TrialName; result: TrialResult | string };

export interface EvalRequest extends Omit<TrialMeans, 'onEvent'> {
  tasks: readonly EvalTask[];
  arms: readonly Arm[];
  repeats: number;
  /** How many trials run at once. */
  jobs: number;
  /** Goes on with the trials that ended as `failed`, as in an outage. */
  retryFailed: boolean;
  /** The folder of the results. */
  out: string;
  setup: Setup;
  onEvent(event: EvalEvent): void;
  /** Called after every trial, and at the end. */
  onResults(results: EvalResults): void;
}

interface Slot {
  name: TrialName;
  staged: StagedTask;
  arm: Arm;
  dir: string;
  progress: Progress;
  error?: string;
}

/** Runs every trial that the folder does not hold yet. */
export async function evaluate(request: EvalRequest): Promise<EvalResults> {
  const { runner, signal } = request;
  const release = claimFolder(request.out, request.setup);
  const labs = new Labs({ runner, signal, onEvent: () => undefined });
  try {
    const staged: StagedTask[] = [];
    for (const task of request.tasks) staged.push(await labs.stage(task));
    const slots = planTrials(staged, request);
    const pending = slots.filter(({ progress }) => progress.marks === undefined);
    request.onEvent({ type: 'planned', trials: slots.length, finished: slots.length - pending.length });

    const proofs = await proveAll([...new Set(pending.map((slot) => slot.staged))], request);
    const publish = (): EvalResults => {
      const results = resultsOf(slots, staged, request);
      request.onResults(results);
      return results;
    };
    await runAll(pending, proofs, request, publish);
    return publish();
  } finally {
    await labs.close();
    release();
  }
}

function taskFolder(out: string, { task, digest }: StagedTask): string {
  return join(out, 'trials', `${task.id}-${digest}`);
}

/** The arms take turns, so that an evaluation that is cut short still compares like with like. */
function planTrials(tasks: readonly StagedTask[], { arms, repeats, out, retryFailed }: EvalRequest): Slot[] {
  return Array.from({ length: repeats }, (_, index) => index + 1).flatMap((repeat) =>
    tasks.flatMap((staged) =>
      arms.map((arm): Slot => {
        const dir = join(taskFolder(out, staged), `${arm.name}.${repeat}`);
        const saved = readProgress(dir);
        const again = { answer: undefined, marks: undefined, askedAt: new Date().toISOString() };
        const progress = retryFailed && saved.answer?.outcome === 'failed' ? { ...saved, ...again } : saved;
        return { name: { task: staged.task.id, arm: arm.name, repeat }, staged, arm, dir, progress };
      }),
    ),
  );
}

/** Before anything is spent, so that no model is marked by a task that is broken on this machine. */
async function proveAll(tasks: readonly StagedTask[], request: EvalRequest): Promise<Map<StagedTask, ProvenTask>> {
  const proofs = new Map<StagedTask, ProvenTask>();
  for (const staged of tasks) {
    const { id } = staged.task;
    request.onEvent({ type: 'proving', task: id });
    const proven = await proveTask(staged).catch((error: unknown) => {
      if (!(error instanceof ForgeError)) throw error;
      const fix = `${error.fix} Or leave it out with --skip ${id}.`;
      throw new ForgeError(`The task ${id} cannot be used, so no model was called. ${error.message}`, fix);
    });
    await vetArms(proven, request);
    proofs.set(staged, proven);
  }
  for (const [staged, proven] of proofs) await storeStart(proven, taskFolder(request.out, staged));
  return proofs;
}

async function vetArms({ policy }: ProvenTask, { arms, engine }: EvalRequest): Promise<void> {
  const needed = arms.flatMap(({ name, isBaseline }) =>
    isBaseline ? ['implementer'] : choosePipeline(policy, name).plan.stages.map((stage) => ROLE_OF[stage]),
  );
  for (const role of AGENT_ROLES) if (needed.includes(role)) await engine.vet?.(role, policy.roles[role]?.model);
}

async function runAll(
  pending: readonly Slot[],
  proofs: ReadonlyMap<StagedTask, ProvenTask>,
  request: EvalRequest,
  publish: () => void,
): Promise<void> {
  const queue = [...pending];
  let errorsInARow = 0;
  const work = async (): Promise<void> => {
    for (let slot = queue.shift(); slot !== undefined; slot = queue.shift()) {
      const trial = slot.name;
      const onEvent = (event: RunEvent): void => request.onEvent({ type: 'trial-event', trial, event });
      const { engine, runner, secrets, signal } = request;
      try {
        await runTrial(
          { ...slot, proven: proofs.get(slot.staged) as ProvenTask },
          { engine, runner, secrets, signal, onEvent },
        );
        errorsInARow = 0;
      } catch (error) {
        signal.throwIfAborted();
        slot.error = redact(describeError(error), secrets);
        errorsInARow += 1;
        if (error instanceof DayIsSpent || errorsInARow >= MOST_ERRORS_IN_A_ROW) queue.length = 0;
      }
      request.onEvent({
        type: 'trial-ended',
        trial,
        result: slot.error ?? (resultOf(slot, request.out) as TrialResult),
      });
      publish();
    }
  };
  // Every worker must have ended before the labs are closed under it.
  const ended = await Promise.allSettled(Array.from({ length: request.jobs }, work));
  for (const worker of ended) if (worker.status === 'rejected') throw worker.reason;
}

function resultOf({ name, staged, dir, progress }: Slot, out: string): TrialResult | undefined {
  return trialResult(
    { ...name, kind: staged.task.kind, repository: relative(out, join(dir, 'repository.git')) },
    progress,
  );
}

function resultsOf(slots: readonly Slot[], tasks: readonly StagedTask[], request: EvalRequest): EvalResults {
  const trials = slots.flatMap((slot) => resultOf(slot, request.out) ?? []);
  const { arms, scripted } = summarise(request.arms, trials);
  return {
    version: 1,
    forgegate: packageVersion(),
    setup: request.setup,
    scripted,
    sandboxed: request.runner.sandboxed,
    repeats: request.repeats,
    planned: slots.length,
    tasks: tasks.map(({ task: { id, kind, title }, digest }) => ({ id, kind, title, digest })),
    arms,
    trials,
    errors: slots.flatMap(({ name, error }) => (error === undefined ? [] : [{ ...name, message: error }])),
  };
}
