import { readPolicy } from '../facts/change.js';
import { resolveCommit } from '../git/history.js';
import { fetchBranches, listBranches } from '../git/remote.js';
import type { Repository } from '../git/repository.js';
import { readFiles } from '../git/trees.js';
import { ForgeError } from '../model/errors.js';
import { choosePipeline } from '../policy/choose-pipeline.js';
import { POLICY_PATH } from '../policy/schema.js';
import { requireUsableKeys } from './baseline.js';
import { type Place, RunBranch } from './branch.js';
import { chooseRunName, numberOf } from './naming.js';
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
    throw new ForgeError(`${branch} is not a run's branch.`, `Give a name such as ${prefix}42-some-title.`);
  await fetchBranches(place.repo, place.home.remote, [branch]);
  return (await RunBranch.takeUp(place, name)) as RunBranch;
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
  const { repo, home, policy, baseTip } = place;
  const prefix = policy.pipeline.branchPrefix;
  await fetchBranches(repo, home.remote, [`${prefix}${numberOf(task)}-*`]);
  const existing = (await listBranches(repo)).flatMap((name) =>
    name.startsWith(prefix) ? [name.slice(prefix.length)] : [],
  );
  const name = chooseRunName(task, existing, (await readFiles(repo, baseTip)).paths);
  return (await RunBranch.takeUp(place, name)) ?? RunBranch.begin(place, name, choosePipeline(policy, pipeline));
}
