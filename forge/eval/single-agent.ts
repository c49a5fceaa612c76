import { readFile } from 'node:fs/promises';
import type { Session, Submission } from '../agents/engine.js';
import { workspaceTools } from '../agents/tools/workspace.js';
import { brokeBefore, failedBefore } from '../facts/already-failing.js';
import { TestBench } from '../facts/bench.js';
import { brokenSuites, redTests, whyNotGreen } from '../facts/colour.js';
import { chooseTestSetup } from '../facts/test-setups.js';
import { writeCommit } from '../git/history.js';
import { pushBranch } from '../git/remote.js';
import { remoteTip } from '../git/remote-tip.js';
import { Repository } from '../git/repository.js';
import { readFiles } from '../git/trees.js';
import { packageFile } from '../model/assets.js';
import type { Budgets } from '../model/budget.js';
import { LOCAL_REPOSITORY } from '../model/repository.js';
import { AGENT_ROLES, type Outcome } from '../model/roles.js';
import { outOfTime } from '../pipeline/agent-stage.js';
import { announcer } from '../pipeline/announcer.js';
import { classifierAfter } from '../pipeline/baseline.js';
import type { WorkContext } from '../pipeline/context.js';
import { Desk, type Draft, makeDraft } from '../pipeline/desk.js';
import { freezeTask } from '../pipeline/frozen-task.js';
import { fetchBase } from '../pipeline/locate.js';
import { orientation } from '../pipeline/orientation.js';
import { pauser } from '../pipeline/pause.js';
import type { Place } from '../pipeline/place.js';
import { quoted } from '../pipeline/quoting.js';
import { describeProblem, listObjections } from '../pipeline/requirements/ruling.js';
import { runTestsTool } from '../pipeline/run-tests-tool.js';
import type { Policy } from '../policy/schema.js';
import type { Books } from '../runs/books.js';
import { DEFAULT_BUDGETS } from '../runs/budgets.js';
import { redact } from '../sandbox/secrets.js';
import type { TestRun } from '../testrun/types.js';
import { type Answer, type Arm, type ArmMeans, BASE_BRANCH, type Job } from './arm.js';

const NAME = 'single-agent';
/** Whose engine and model it takes. */
const ROLE = 'implementer';
const AUTHOR = { name: 'Single agent', email: 'single-agent@forgegate.invalid' };

interface Context extends WorkContext {
  job: Job;
  policy: Policy;
  books: Books;
  baseline: TestRun;
}

interface Ending {
  outcome: Outcome;
  reason: string;
  draft: Draft;
}

/** The one agent does the work of every role, so it may use what their stages could together. */
function forOneAgent(budgets: Budgets): Budgets {
  const stage = Object.entries(budgets.stage ?? {}).map(([unit, limit]) => [unit, limit * AGENT_ROLES.length]);
  return { ...budgets, stage: Object.fromEntries(stage) };
}

/** The baseline: one session with a role's tools and orientation, held only to the project's tests, as by plain CI. */
export function singleAgentArm({ keyring, budgets, bookkeeperWith }: ArmMeans): Arm {
  const bookkeeper = bookkeeperWith(forOneAgent({ ...budgets, stage: { ...DEFAULT_BUDGETS.stage, ...budgets.stage } }));
  return {
    name: NAME,
    isBaseline: true,
    async answer(job): Promise<Answer> {
      const { id, issue, remote } = job;
      const repo = await Repository.create();
      let books: Books | undefined;
      try {
        const repository = LOCAL_REPOSITORY;
        const place = await fetchBase(repo, { remote, baseBranch: BASE_BRANCH, repository, keyring });
        await job.engine.vet?.(ROLE, place.policy.roles[ROLE]?.model);
        const run = { id, name: NAME, branch: NAME, pipeline: NAME, title: issue.title, repository, place: remote.url };
        books = await bookkeeper.open({ ...run, sealed: [], budgets: forOneAgent(place.policy.budgets) });
        const context = await openContext(place, job, books);
        const { outcome, draft, ...ending } = await work(context);
        const reason = context.redact(ending.reason);
        context.emit({ type: 'run-ended', outcome, reason });

        const message = `${outcome}: ${reason}`;
        const commit = await writeCommit(repo, { tree: draft.tree, parents: [place.baseTip], message, author: AUTHOR });
        const expected = await remoteTip(repo, remote, NAME);
        const head = await pushBranch(repo, remote, { branch: NAME, commit, expected });
        return { outcome, reason, head, costs: await books.costs() };
      } finally {
        await books?.close();
        await repo.close();
      }
    },
  };
}

async function openContext({ repo, policy, baseTip }: Place, job: Job, books: Books): Promise<Context> {
  const { runner, signal, secrets } = job;
  const emit = announcer(books, job.onEvent, secrets);
  emit({ type: 'run-started', run: NAME, branch: NAME, resumed: false });
  const bench = new TestBench(repo, { runner, signal, onEvent: emit }, job.installedAt);
  const setup = await chooseTestSetup(await readFiles(repo, baseTip), policy);
  const baseline = await bench.test(baseTip, setup);
  return {
    ...{ job, policy, books, baseline, repo, bench, setup, baseTip, emit },
    classify: classifierAfter(policy, baseline),
    branch: { tip: baseTip, header: { base: baseTip, run: { name: NAME } } },
    redact: (text) => redact(text, secrets),
  };
}

async function work(context: Context): Promise<Ending> {
  const { job, policy, emit } = context;
  emit({ type: 'stage-started', stage: 'implement', role: ROLE });
  const desk = await Desk.open(context, context.baseTip);
  // An interrupted session is lost, so the next starts with the stage's caps whole. The run's caps count both.
  const allowance = await context.books.allowance({ stage: 'implement', role: ROLE, after: Date.now() });
  try {
    const signal = AbortSignal.any([allowance.signal, job.signal]);
    const workspace = desk.workspace({ runner: job.runner, refuseWrite: () => undefined, signal });
    const workSoFar = async (): Promise<Draft> => makeDraft(context, await desk.changes());
    const session = job.engine.open({
      role: ROLE,
      instructions: await readFile(packageFile('forge/eval/single-agent.md'), 'utf8'),
      brief: await brief(context),
      tools: [
        ...workspaceTools(workspace),
        runTestsTool(context, async () => ({ draft: await workSoFar(), notes: [] })),
      ],
      workspace,
      model: policy.roles[ROLE]?.model,
      allowance,
      pause: pauser(job, allowance, async (wait) => emit({ type: 'decided', ...wait })),
      onEvent: emit,
      signal,
    });
    return await supervise(context, session, workSoFar).finally(() => session.close?.());
  } finally {
    await allowance.close();
    await desk.close();
  }
}

async function brief(context: Context): Promise<string> {
  const { title, body } = freezeTask(context.job.issue, context.job.secrets).task;
  const issue = `${title}\n\n${body}`;
  const task = `# Your task\n\nResolve the issue below.\n\n- \`run_tests\` runs \`${context.setup.plan.display}\`.`;
  return context.redact(
    [task, quoted('issue.md', issue), ...(await orientation(context, 'tester', issue))].join('\n\n'),
  );
}

async function supervise(context: Context, session: Session, workSoFar: () => Promise<Draft>): Promise<Ending> {
  const { baseline, bench, setup } = context;
  let feedback: string | undefined;
  for (let attempt = 0; ; attempt += 1) {
    const { status, summary }: Submission = await session.work(feedback).catch(outOfTime);
    const draft = await workSoFar();
    if (status !== 'done') return { outcome: status === 'dispute' ? 'blocked' : status, reason: summary, draft };
    // Many agents have no way to say this but to finish with nothing changed.
    if (draft.writes.length === 0) return { outcome: 'no-change-needed', reason: summary, draft };

    const run = await bench.test(draft.commit, setup);
    const old = [...failedBefore(redTests(run), redTests(baseline)), ...brokeBefore(brokenSuites(run), baseline)];
    const problems = whyNotGreen(run, new Set(old)).map(describeProblem);
    if (problems.length === 0) return { outcome: 'ready', reason: summary, draft };
    const reason = context.redact(listObjections(problems));
    context.emit({ type: 'stage-rejected', stage: 'implement', reason });
    if (attempt >= context.policy.pipeline.repairs)
      return { outcome: 'blocked', reason: `The tests still fail:\n${reason}`, draft };
    feedback = `The tests do not pass:\n\n${reason}\n\nMend this and submit again, or stop honestly.`;
  }
}
