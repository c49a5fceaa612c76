import { TestBench } from '../facts/bench.js';
import { listChanges } from '../git/history.js';
import { Repository } from '../git/repository.js';
import { isWithheld } from '../ledger/course.js';
import { sealedCosts } from '../ledger/spend.js';
import { RUNS_FOLDER } from '../model/run-folder.js';
import { addUsage, NO_USAGE } from '../model/usage.js';
import { TYPE_OF } from '../policy/templates.js';
import { memoryBookkeeper } from '../runs/bookkeeper.js';
import { redact } from '../sandbox/secrets.js';
import type { RunContext } from '../testrun/types.js';
import { announcer } from './announcer.js';
import type { RunBranch } from './branch.js';
import type { RunBasis } from './context.js';
import { drive, type Errand, vetRoles } from './drive.js';
import { freezeTask } from './frozen-task.js';
import { fetchBase, runForTask, runOnBranch } from './locate.js';
import type { Place } from './place.js';
import { redactDeep } from './redact-deep.js';
import { cancelledMeanwhile, watchBranch } from './takeover.js';
import { hasHeldOutTests, testedEvent } from './test-event.js';
import type { ContinueRequest, RunMeans, RunRequest, RunResult } from './types.js';
import { vetBranch } from './vet-branch.js';

/**
 * Takes a task through the pipeline, in a clone of its own. Throws a ForgeError when the set-up is at fault;
 * every step sealed until then is on the branch, and the next call resumes from there.
 */
export async function runPipeline(request: RunRequest): Promise<RunResult> {
  // First of all, because the title becomes the branch's name.
  const { task, notices } = freezeTask(request.task, request.secrets ?? []);
  return work(request, (place) => runForTask(place, { ...request, task }), { task, askedAt: request.askedAt, notices });
}

/** As `runPipeline`, for a run that exists: after a decision, a crash, or work by hand. */
export function continueRun(request: ContinueRequest): Promise<RunResult> {
  return work(request, (place) => runOnBranch(place, request.branch), { handIn: request.handIn, notices: [] });
}

async function work(
  means: RunMeans,
  find: (place: Place) => Promise<RunBranch>,
  errand: Errand & { notices: string[] },
): Promise<RunResult> {
  const repo = await Repository.create();
  const shutOut = new AbortController();
  const signal = means.signal === undefined ? shutOut.signal : AbortSignal.any([means.signal, shutOut.signal]);
  let basis: RunBasis | undefined;
  let stopWatching: (() => Promise<void>) | undefined;
  try {
    const place = await fetchBase(repo, means);
    let branch = await find(place);
    await vetRoles(branch, place.policy, means.engine, errand);
    await vetBranch(place, branch, errand);
    basis = await openBooks(place, branch, { ...means, signal }, errand.task?.title);
    const { books, emit } = basis;
    const name = branch.header.run.name;
    emit({ type: 'run-started', run: name, branch: branch.name, resumed: branch.steps.length > 0 });
    for (const text of [...errand.notices, ...(books.notices ?? [])]) emit({ type: 'notice', text });
    stopWatching = watchBranch(branch, means.remote, shutOut);
    const ending = await drive(basis, errand).catch(async (error: unknown) => {
      const cancelled = means.signal?.aborted ? undefined : await cancelledMeanwhile(place, branch);
      if (cancelled === undefined) throw error;
      branch = cancelled.branch;
      // Whoever cancelled has told the journal.
      means.onEvent(cancelled.event);
      return cancelled.ending;
    });
    const end = redactDeep(ending, means.secrets ?? []);
    if (end.verdict !== undefined) emit({ type: 'judged', verdict: end.verdict });
    emit({ type: 'run-ended', outcome: end.outcome, reason: end.reason, awaits: end.awaits });
    const changes = await listChanges(repo, branch.header.base, branch.tip);
    const files = changes.map(({ path }) => path).filter((path) => !path.startsWith(`${RUNS_FOLDER}/`));
    const costs = await books.costs();
    return {
      ...end,
      name,
      branch: branch.name,
      pipeline: branch.header.pipeline,
      head: branch.tip,
      withheld: isWithheld(branch.pipeline, branch.steps),
      pullRequest: { ...place.policy.pullRequest, type: TYPE_OF[branch.pipeline.change] },
      files,
      changesCode: files.length > 0,
      costs,
      usage: costs.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    };
  } finally {
    await stopWatching?.();
    await basis?.books.close();
    await repo.close();
  }
}

async function openBooks(
  { repo, policy, baseTip }: Place,
  branch: RunBranch,
  request: RunMeans,
  title: string | undefined,
): Promise<RunBasis> {
  const { runner, signal, secrets = [] } = request;
  const [first] = branch.steps;
  const books = await (request.bookkeeper ?? memoryBookkeeper()).open({
    ...branch.header.run,
    branch: branch.name,
    title: title ?? (first?.kind === 'decision' ? first.reason : ''),
    pipeline: branch.header.pipeline,
    repository: request.repository,
    place: request.remote.url,
    sealed: sealedCosts(branch.steps),
    budgets: policy.budgets,
  });
  const emit = announcer(books, request.onEvent, secrets);
  const hide = (text: string): string => redact(text, secrets);
  const onTested: RunContext['onTested'] = async (run, commit) =>
    emit(testedEvent(run, hide, { isHeldOut: await hasHeldOutTests(repo, commit, branch.tip) }));
  const context: RunContext = { runner, signal, onEvent: emit, onTested };
  const bench = new TestBench(repo, context, request.installedAt);
  return { request, repo, bench, branch, books, policy, baseTip, emit, redact: hide };
}
