import { dirname, join } from 'node:path';
import { createBareRepository } from '../git/create.js';
import { fetchCommits, pushBranch } from '../git/remote.js';
import { remoteTip } from '../git/remote-tip.js';
import { ForgeError } from '../model/errors.js';
import type { RunEvent } from '../model/events.js';
import { blamesDailyCap } from '../runs/caps.js';
import { type Answer, type Arm, BASE_BRANCH, type Job } from './arm.js';
import { rootCommit } from './lab.js';
import { type ProvenTask, unmetBy } from './proof.js';
import { type Progress, writeProgress } from './store.js';

const SAVE_EVERY_MS = 5000;

/** A cap that all runs share is used up, so the trials that follow could only end the same way. */
export class DayIsSpent extends ForgeError {}

export interface TrialPlace {
  proven: ProvenTask;
  arm: Arm;
  /** Its own folder, inside the task's. */
  dir: string;
  progress: Progress;
}

export type TrialMeans = Omit<Job, 'id' | 'issue' | 'remote' | 'askedAt' | 'installedAt'>;

/** Takes a trial from wherever it stands to its marks, and keeps `progress` and its file up to date. */
export async function runTrial(trial: TrialPlace, means: TrialMeans): Promise<void> {
  const { proven, dir, progress } = trial;
  const remote = { url: join(dir, 'repository.git') };
  if (progress.answer === undefined) {
    await createBareRepository(remote.url, startRepository(dirname(dir)));
    await ensureBase(proven, remote.url, async () => {
      const start = { url: startRepository(dirname(dir)) };
      return (await fetchCommits(proven.repo, start, [`refs/heads/${BASE_BRANCH}`]))[0] as string;
    });
    const answer = await timed(trial, means, remote);
    const excuse = whyItDoesNotCount(answer, progress);
    if (excuse === undefined) progress.answer = answer;
    else progress.askedAt = new Date().toISOString();
    writeProgress(dir, progress);
    if (excuse !== undefined) throw excuse;
  }

  const { outcome, head } = progress.answer as Answer;
  const unmetAt = async (commit: string): Promise<string[]> =>
    unmetBy(proven, (await fetchCommits(proven.repo, remote, [commit]))[0] as string);
  progress.marks = {
    unmet: outcome === 'ready' ? await unmetAt(head) : [],
    unmetAtReview: progress.faultedAt === undefined ? undefined : (await unmetAt(progress.faultedAt)).length,
  };
  writeProgress(dir, progress);
}

function startRepository(taskDir: string): string {
  return join(taskDir, 'start.git');
}

/** The project is stored once for all of a task's trials. */
export async function storeStart(proven: ProvenTask, taskDir: string): Promise<void> {
  await createBareRepository(startRepository(taskDir));
  await ensureBase(proven, startRepository(taskDir), () => rootCommit(proven, proven.start));
}

async function ensureBase({ repo }: ProvenTask, url: string, commit: () => Promise<string>): Promise<void> {
  if (await remoteTip(repo, { url }, BASE_BRANCH)) return;
  await pushBranch(repo, { url }, { branch: BASE_BRANCH, commit: await commit(), expected: undefined });
}

async function timed(
  { proven, arm, dir, progress }: TrialPlace,
  means: TrialMeans,
  remote: Job['remote'],
): Promise<Answer> {
  const { task, bench, setup } = proven;
  // Installed beforehand, so that neither arm's time is that of a download.
  const installed = await bench.prepare(await rootCommit(proven, proven.start), setup.settings);
  let since = Date.now();
  const save = (): void => {
    const now = Date.now();
    progress.ms += Math.max(now - since, 0);
    since = Math.max(now, since);
    writeProgress(dir, progress);
  };
  const onEvent = (event: RunEvent): void => {
    const isFault = event.type === 'stage-sealed' && event.stage === 'review' && event.result === 'red';
    if (isFault) progress.faultedAt ??= event.commit;
    if (event.type === 'model-step') progress.modelCalls += 1;
    if (isFault || event.type === 'decided' || Date.now() - since > SAVE_EVERY_MS) save();
    if (event.type === 'decided' && event.until !== undefined) since = Math.max(Date.parse(event.until), since);
    means.onEvent(event);
  };
  save();
  try {
    const issue = { title: task.title, body: task.body, requestedBy: 'forgegate eval' };
    const job = { id: progress.id, askedAt: new Date(progress.askedAt), installedAt: installed.checkout.dir };
    return await arm.answer({ ...means, ...job, issue, remote, onEvent });
  } finally {
    save();
    await installed.release();
  }
}

/** These endings are the set-up's and not the model's. Counted, they would make the arm look worse than it is. */
function whyItDoesNotCount({ outcome, reason }: Answer, { modelCalls }: Progress): ForgeError | undefined {
  const fix = 'Give the same command again to go on.';
  if (outcome === 'over-budget' && blamesDailyCap(reason)) return new DayIsSpent(reason, fix);
  return outcome === 'failed' && modelCalls === 0 ? new ForgeError(reason, fix) : undefined;
}
