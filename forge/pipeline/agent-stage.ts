import type { Session, Submission, Tool } from '../agents/engine.js';
import { workspaceTools } from '../agents/tools/workspace.js';
import { readFiles } from '../git/trees.js';
import { CAPABILITIES_FOLDER, fileIn } from '../model/memory-folders.js';
import type { AgentRole } from '../model/roles.js';
import { plural } from '../model/words.js';
import { OverBudget } from '../runs/allowance.js';
import { needsStubs } from '../syntax/stubs.js';
import { briefFor } from './briefs.js';
import type { StageContext } from './context.js';
import { Desk, makeDraft } from './desk.js';
import { draftForTests } from './finish-draft.js';
import { heldOutWrites, holdsOut } from './held-out/tester.js';
import { instructionsFor } from './instructions.js';
import { judgeWork } from './judge.js';
import { tryBeganAfter } from './next.js';
import { pauser, recordWait } from './pause.js';
import type { AgentStage } from './requirements/registry.js';
import { listObjections } from './requirements/ruling.js';
import { runTestsTool } from './run-tests-tool.js';
import { refuseWrite, sortByScope } from './scope.js';
import type { StageEnd, Turn } from './steps.js';

/** Lets a role work until the controller accepts its files, it stops, or its repairs run out. */
export async function playStage(context: StageContext, stage: AgentStage, role: AgentRole): Promise<StageEnd> {
  const { request, repo, branch, emit } = context;
  emit({ type: 'stage-started', stage, role });
  const desk = await Desk.open(context, branch.tip);
  const allowance = await context.books.allowance({ stage, role, after: tryBeganAfter(branch.steps) });
  try {
    const own = await heldOutWrites(context, role);
    if (own.length > 0) await desk.keepOnly(own);
    const existing = (await readFiles(repo, branch.tip)).entries;
    const signal = AbortSignal.any([allowance.signal, ...(request.signal === undefined ? [] : [request.signal])]);
    const workspace = desk.workspace({
      runner: request.runner,
      refuseWrite(path: string): string | undefined {
        // How a file is changed shows only in the diff, so a tool gets the benefit of the doubt.
        const how = existing.has(path) ? 'appended' : 'added';
        const refusal = refuseWrite(context, role, { path, how, addsStubs: needsStubs(path) || undefined });
        if (refusal === undefined) desk.meant.add(path);
        return refusal;
      },
      signal,
    });
    const tested = async (): ReturnType<typeof draftForTests> => draftForTests(context, role, await desk.changes());
    const session = request.engine.open({
      role,
      instructions: await instructionsFor(context, role),
      brief: await briefFor(context, stage),
      tools: [...workspaceTools(workspace), runTestsTool(context, tested), ...(await memoryTools(context))],
      workspace,
      model: context.policy.roles[role]?.model,
      allowance,
      pause: pauser(request, allowance, (wait) => recordWait(context, wait)),
      onEvent: emit,
      signal,
    });
    return {
      ...(await supervise(context, { stage, role }, desk, session).finally(() => session.close?.())),
      player: session.player,
      usage: session.usage(),
    };
  } finally {
    await allowance.close();
    await desk.close();
  }
}

async function memoryTools({ repo, baseTip, policy }: StageContext): Promise<Tool[]> {
  const base = await readFiles(repo, baseTip);
  if (!base.paths.some((path) => fileIn(CAPABILITIES_FOLDER, path) !== undefined)) return [];
  return [(await import('../memory/capability-tool.js')).capabilityTool(base, policy)];
}

async function supervise(
  context: StageContext,
  { stage, role }: { stage: AgentStage; role: AgentRole },
  desk: Desk,
  session: Session,
): Promise<Turn> {
  const { repairs } = context.policy.pipeline;
  let feedback: string | undefined;
  for (let attempt = 0; ; attempt += 1) {
    const submission = await context.bench.meanwhile(session.work(feedback)).catch(outOfTime);
    const { allowed, refusals } = await sortByScope(context, role, await desk.changes());
    const written = await makeDraft(context, allowed);
    const objections = [
      ...refusals.map((refusal) => `${refusal}. That change has been undone.`),
      ...(await desk.ignored(written.tree)).map(
        (path) => `Git ignores ${path}, so it would be lost. Give it another name, or delete it.`,
      ),
    ];
    const judged = await judgeWork(context, stage, role, { ...submission, written, objections });
    if (!('objections' in judged)) return judged;

    const { draft } = judged;
    const reason = listObjections(judged.objections.map(context.redact));
    context.emit({ type: 'stage-rejected', stage, reason });
    if (attempt >= repairs) {
      // The ledger is open to the implementer.
      const why = holdsOut(context, role, draft)
        ? ". The reasons may quote held-out tests, so only the run's events have them."
        : `, last because:\n${reason}`;
      return {
        draft,
        stop: 'blocked',
        summary: `The ${stage} stage's work was turned down ${plural(attempt + 1, 'time')}${why}`,
      };
    }
    await desk.keepOnly(draft.writes);
    feedback =
      `The controller ran its checks and turned your work down:\n\n${reason}\n\n` +
      `Your files may have been reformatted. Mend this and submit again (${plural(repairs - attempt, 'attempt')} left), or stop honestly.`;
  }
}

export function outOfTime(error: unknown): Submission {
  if (error instanceof OverBudget) return { status: 'over-budget', summary: error.message };
  throw error;
}
