import { readPolicy } from '../facts/change.js';
import { resolveCommit } from '../git/history.js';
import { fetchBranches, listBranches } from '../git/remote.js';
import { remoteTip } from '../git/remote-tip.js';
import { Repository } from '../git/repository.js';
import { readFiles } from '../git/trees.js';
import { courseOf } from '../ledger/course.js';
import { ForgeError } from '../model/errors.js';
import type { Stage } from '../model/roles.js';
import { choosePipeline } from '../policy/choose-pipeline.js';
import { POLICY_PATH } from '../policy/schema.js';
import { requireUsableKeys } from './baseline.js';
import { RunBranch } from './branch.js';
import { chooseRunName, numberOf } from './naming.js';
import { isDecision, type Next, nextStep } from './next.js';
import type { Place } from './place.js';
import { NoSuchRun } from './refusals.js';
import type { RunHome, RunRequest } from './types.js';

export async function fetchBase(repo: Repository, home: RunHome): Promise<Place> {
  await fetchBranches(repo, home.remote, [home.baseBranch]);
  const baseTip = (await resolveCommit(repo, `refs/heads/${home.baseBranch}`)) as string;
  const policy = await readPolicy(await readFiles(repo, baseTip), `${POLICY_PATH} on ${home.baseBranch}`);
  requireUsableKeys(home.keyring, policy);
  return { repo, home, policy, baseTip };
}

export async function runOnBranch(place: Place, branch: string): Promise<RunBranch> {
  const prefix = place.policy.pipeline.branchPrefix;
  const name = branch.slice(prefix.length);
  if (!branch.startsWith(prefix) || !/^\d+-[a-z0-9-]+$/.test(name))
    throw new NoSuchRun(`${branch} is not a run's branch.`, `Give a name such as ${prefix}42-some-title.`);
  await fetchBranches(place.repo, place.home.remote, [branch]).catch(async (error: unknown) => {
    if ((await remoteTip(place.repo, place.home.remote, branch)) !== '') throw error;
    throw new NoSuchRun(`There is no branch ${branch}.`, 'Check its name, or start a new run.');
  });
  return (await RunBranch.takeUp(place, name)) as RunBranch;
}

export interface FoundRun {
  id: string;
  branch: string;
  name: string;
  next: Next;
  /** Of the last link, when that is a decision. */
  reason: string;
  /** As it was frozen. */
  title: string;
  requestedBy: string;
  /** The stage that the pipeline asks for, whatever holds it up. */
  due: Stage | 'end';
}

/** The unmerged run of an issue. */
export async function findRun(home: RunHome, issue: number): Promise<FoundRun | undefined> {
  const repo = await Repository.create();
  try {
    const place = await fetchBase(repo, home);
    const run = await RunBranch.takeUp(place, await nameFor(place, { issue, title: '', body: '', requestedBy: '' }));
    if (run === undefined) return undefined;
    const start = run.steps.findLast((step) => isDecision(step, 'start'));
    const last = run.steps.at(-1);
    return {
      id: run.header.run.id,
      branch: run.name,
      name: run.header.run.name,
      next: nextStep(run.steps, run.pipeline, place.policy.pipeline.reviewRounds),
      reason: last?.kind === 'decision' ? last.reason : '',
      title: start?.kind === 'decision' ? start.reason : '',
      requestedBy: start?.kind === 'decision' ? start.by : '',
      due: courseOf(run.pipeline, run.steps).due,
    };
  } finally {
    await repo.close();
  }
}

/** The run that the task already has, or else a new one. */
export async function runForTask(
  place: Place,
  { task, resume, pipeline }: Pick<RunRequest, 'task' | 'resume' | 'pipeline'>,
): Promise<RunBranch> {
  const branch = resume === undefined ? await runByNumber(place, task, pipeline) : await runOnBranch(place, resume);
  if (pipeline === undefined || pipeline === branch.header.pipeline) return branch;
  throw new ForgeError(
    `${branch.name} follows the pipeline ${branch.header.pipeline}, and a run cannot change to ${pipeline}.`,
    'Ask for no pipeline to go on with it, or delete that branch to start afresh.',
  );
}

async function runByNumber(place: Place, task: RunRequest['task'], pipeline: string | undefined): Promise<RunBranch> {
  const name = await nameFor(place, task);
  return (await RunBranch.takeUp(place, name)) ?? RunBranch.begin(place, name, choosePipeline(place.policy, pipeline));
}

/** Fetches the branches that carry the task's number. */
async function nameFor({ repo, home, policy, baseTip }: Place, task: RunRequest['task']): Promise<string> {
  const prefix = policy.pipeline.branchPrefix;
  await fetchBranches(repo, home.remote, [`${prefix}${numberOf(task)}-*`]);
  const existing = (await listBranches(repo)).flatMap((name) =>
    name.startsWith(prefix) ? [name.slice(prefix.length)] : [],
  );
  return chooseRunName(task, existing, (await readFiles(repo, baseTip)).paths);
}
