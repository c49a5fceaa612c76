import { TestBench } from '../facts/bench.js';
import { readPolicy } from '../facts/change.js';
import { listChanges, resolveCommit } from '../git/history.js';
import { fetchBranches, listBranches } from '../git/remote.js';
import { Repository } from '../git/repository.js';
import { readFiles } from '../git/trees.js';
import { ForgeError } from '../model/errors.js';
import { type RunEvent, withoutRepeats } from '../model/events.js';
import { AGENT_ROLES } from '../model/roles.js';
import { RUNS_FOLDER } from '../model/run-folder.js';
import { addUsage, NO_USAGE } from '../model/usage.js';
import type { Verdict } from '../model/verdict.js';
import { plural } from '../model/words.js';
import { POLICY_PATH } from '../policy/schema.js';
import { memoryBookkeeper } from '../runs/bookkeeper.js';
import { redact } from '../sandbox/secrets.js';
import { requireUsableKeys, takeBaseline } from './baseline.js';
import { RunBranch } from './branch.js';
import type { RunBasis, StageContext } from './context.js';
import { freezeTask } from './frozen-task.js';
import { chooseRunName, numberOf } from './naming.js';
import { nextStep, reviewsSoFar } from './next.js';
import { redactDeep } from './redact-deep.js';
import { runStage, startRun, stopRun } from './steps.js';
import type { RunRequest, RunResult } from './types.js';
import { checkTip, whyVerifyFailed } from './verify-stage.js';

type End = Pick<RunResult, 'outcome' | 'reason' | 'verdict'>;

/**
 * Takes a task through the pipeline, in a clone of its own. Throws a ForgeError when the set-up is at fault;
 * every step sealed until then is on the branch, and the next call resumes from there.
 */
export async function runPipeline(asked: RunRequest): Promise<RunResult> {
  // First of all, because the title becomes the branch's name.
  const { task, notices } = freezeTask(asked.task, asked.secrets ?? []);
  const request = { ...asked, task };
  const repo = await Repository.create();
  let books: RunBasis['books'] | undefined;
  try {
    const basis = await openRun(repo, request);
    const { branch, emit } = basis;
    books = basis.books;
    const name = branch.header.run.name;
    emit({ type: 'run-started', run: name, branch: branch.name, resumed: branch.steps.length > 0 });
    for (const text of notices) emit({ type: 'notice', text });
    const end = redactDeep(await drive(basis), request.secrets ?? []);
    emit({ type: 'run-ended', outcome: end.outcome, reason: end.reason });
    const changes = await listChanges(repo, branch.header.base, branch.tip);
    const files = changes.map(({ path }) => path).filter((path) => !path.startsWith(`${RUNS_FOLDER}/`));
    return {
      ...end,
      name,
      branch: branch.name,
      head: branch.tip,
      files,
      changesCode: files.length > 0,
      costs: await books.costs(),
      usage: branch.steps.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    };
  } finally {
    await books?.close();
    await repo.close();
  }
}

async function openRun(repo: Repository, request: RunRequest): Promise<RunBasis> {
  const { remote, baseBranch, task, runner, signal, secrets = [] } = request;
  await fetchBranches(repo, remote, [baseBranch]);
  const baseTip = (await resolveCommit(repo, `refs/heads/${baseBranch}`)) as string;
  const files = await readFiles(repo, baseTip);
  const policy = await readPolicy(files, `${POLICY_PATH} on ${baseBranch}`);
  requireUsableKeys(request.keyring, policy);

  const prefix = policy.pipeline.branchPrefix;
  if (
    request.resume !== undefined &&
    !(request.resume.startsWith(prefix) && /^\d+-[a-z0-9-]+$/.test(request.resume.slice(prefix.length)))
  ) {
    throw new ForgeError(`${request.resume} is not a run's branch.`, `Give a name such as ${prefix}42-some-title.`);
  }
  await fetchBranches(repo, remote, [request.resume ?? `${prefix}${numberOf(task)}-*`]);
  const existing = (await listBranches(repo)).flatMap((name) =>
    name.startsWith(prefix) ? [name.slice(prefix.length)] : [],
  );
  const run = request.resume?.slice(prefix.length) ?? chooseRunName(task, existing, files.paths);
  const branch = await RunBranch.open({
    repo,
    request,
    policy,
    baseTip,
    run,
  });

  for (const role of AGENT_ROLES) await request.engine.vet?.(role, policy.roles[role]?.model);
  const books = await (request.bookkeeper ?? memoryBookkeeper()).open({
    ...branch.header.run,
    branch: branch.name,
    title: task.title,
    pipeline: branch.header.pipeline,
    repository: request.repository,
    place: remote.url,
    sealed: branch.steps.flatMap(({ player, usage, ...step }) => {
      const role = AGENT_ROLES.find((name) => name === (step.kind === 'stage' ? step.role : step.by));
      return role === undefined || player === undefined ? [] : [{ role, player, usage }];
    }),
    budgets: policy.budgets,
  });
  const emit = withoutRepeats((event: RunEvent) => {
    const redacted = redactDeep(event, secrets);
    books.record(redacted);
    request.onEvent(redacted);
  });
  const bench = new TestBench(repo, { runner, signal, onEvent: emit }, request.installedAt);
  return { request, repo, bench, branch, books, policy, baseTip, emit, redact: (text) => redact(text, secrets) };
}

async function drive(basis: RunBasis): Promise<End> {
  const { branch, policy } = basis;
  let context: StageContext | undefined;
  let verdict: Verdict | undefined;
  for (;;) {
    basis.request.signal?.throwIfAborted();
    const next = nextStep(branch.steps, branch.pipeline, policy.pipeline.reviewRounds);
    if (next.do === 'finish') return finish(basis);
    context ??= await takeBaseline(basis);
    if (next.do === 'start') {
      await startRun(context);
    } else if (next.do === 'stage') {
      const result = await runStage(context, next.stage);
      if (result.ending !== undefined) return result.ending;
      verdict = result.verdict;
    } else {
      const why =
        next.why === 'verify-failed'
          ? `Verify failed.\n${verdict === undefined ? 'See verify.md.' : whyVerifyFailed(verdict)}`
          : `After ${plural(reviewsSoFar(branch.steps), 'review')} the reviewer still proves faults, and \`pipeline.reviewRounds\` allows no further fix.`;
      return { ...(await stopRun(context, 'blocked', why)), verdict };
    }
  }
}

/** The verifier's own commit is part of what gets merged, so the verdict that people read is taken after it. */
async function finish(basis: RunBasis): Promise<End> {
  const verdict = await checkTip(basis, { sealed: true });
  if (verdict.verdict === 'pass')
    return { outcome: 'ready', reason: 'Verify passed. The branch is ready for review.', verdict };
  const reason = `Verify passed, but the branch fails as it stands now.\n${whyVerifyFailed(verdict)}\nStart the run again to check it once more, or delete its branch first to begin afresh.`;
  return { outcome: 'blocked', reason, verdict };
}
