import type { Session } from '../agents/engine.js';
import { workspaceTools } from '../agents/tools/workspace.js';
import { readBlob, readFiles } from '../git/trees.js';
import type { AgentRole, Stop } from '../model/roles.js';
import type { Player, Usage } from '../model/usage.js';
import { plural } from '../model/words.js';
import { redactValues } from '../sandbox/secrets.js';
import { briefFor } from './briefs.js';
import type { StageContext } from './context.js';
import { Desk, type Draft, makeDraft } from './desk.js';
import { finishDraft } from './finish-draft.js';
import { instructionsFor } from './instructions.js';
import { redSoFar } from './next.js';
import { type AgentStage, REQUIREMENTS } from './requirements/registry.js';
import type { Ruling } from './requirements/ruling.js';
import { runTestsTool } from './run-tests-tool.js';
import { refuseWrite, sortByScope } from './scope.js';

const MOST_OBJECTIONS = 12;

export type StageEnd = { draft: Draft; summary: string; player: Player; usage: Usage } & (
  | { accepted: Ruling['seen'] }
  | { stop: Stop }
);

/** Lets a role work until the controller accepts its files, it stops, or its repairs run out. */
export async function playStage(context: StageContext, stage: AgentStage, role: AgentRole): Promise<StageEnd> {
  const { request, repo, branch, emit } = context;
  const desk = await Desk.open(context, branch.tip);
  const allowance = await context.books.allowance({ stage, role, after: branch.steps.length });
  try {
    const { checkout, install } = desk.prepared;
    const existing = (await readFiles(repo, branch.tip)).entries;
    const workspace = {
      dir: checkout.dir,
      writable: checkout.root,
      readable: install.readable,
      toolkit: install.toolkits?.['.'],
      runner: request.runner,
      refuseWrite(path: string): string | undefined {
        // How a file is changed shows only in the diff, so a tool gets the benefit of the doubt.
        const refusal = refuseWrite(context, role, { path, how: existing.has(path) ? 'appended' : 'added' });
        if (refusal === undefined) desk.meant.add(path);
        return refusal;
      },
      signal: request.signal,
    };
    const session = request.engine.open({
      role,
      instructions: await instructionsFor(context, role),
      brief: await briefFor(context, stage),
      tools: [...workspaceTools(workspace), runTestsTool(context, role, desk)],
      workspace,
      model: context.policy.roles[role]?.model,
      allowance,
      pause: async () => false,
      onEvent: emit,
      signal: request.signal,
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

async function supervise(
  context: StageContext,
  { stage, role }: { stage: AgentStage; role: AgentRole },
  desk: Desk,
  session: Session,
): Promise<{ draft: Draft; summary: string } & ({ accepted: Ruling['seen'] } | { stop: Stop })> {
  const { repairs } = context.policy.pipeline;
  let feedback: string | undefined;
  for (let attempt = 0; ; attempt += 1) {
    const { status, summary } = await session.work(feedback);
    const { allowed, refusals } = await sortByScope(context, role, await desk.changes());
    const written = await makeDraft(context, allowed);
    // The controller has seen this run's tests fail, and no role's word undoes that.
    const disproved = status === 'no-change-needed' && redSoFar(context.branch.steps).length > 0;
    if (status === 'dispute') return { draft: written, summary, stop: 'blocked' };
    if (status !== 'done' && !disproved) return { draft: written, summary, stop: status };

    const early = [
      ...(disproved
        ? ['`no-change-needed` cannot be so: this run has shown failing tests. Submit `done` or `blocked`.']
        : []),
      ...refusals.map((refusal) => `${refusal}. That change has been undone.`),
      ...(await desk.ignored(written.tree)).map(
        (path) => `Git ignores ${path}, so it would be lost. Give it another name, or delete it.`,
      ),
      ...(await leakedSecrets(context, written)),
    ];
    const { draft, objections, seen } =
      early.length > 0 ? { draft: written, objections: early } : await examine(context, { stage, role }, written);
    if (objections.length === 0 && seen !== undefined) return { draft, summary, accepted: seen };

    const shown = objections.slice(0, MOST_OBJECTIONS).map((objection) => `- ${objection}`);
    const reason = context.redact(
      [...shown, ...(objections.length > shown.length ? [`- And ${objections.length - shown.length} more.`] : [])].join(
        '\n',
      ),
    );
    context.emit({ type: 'stage-rejected', stage, reason });
    if (attempt >= repairs) {
      return {
        draft,
        stop: 'blocked',
        summary: `The ${stage} stage's work was turned down ${plural(attempt + 1, 'time')}, last because:\n${reason}`,
      };
    }
    await desk.keepOnly(draft.writes);
    feedback =
      `The controller ran its checks and turned your work down:\n\n${reason}\n\n` +
      `Your files may have been reformatted. Mend this and submit again (${plural(repairs - attempt, 'attempt')} left), or stop honestly.`;
  }
}

async function examine(
  context: StageContext,
  { stage, role }: { stage: AgentStage; role: AgentRole },
  written: Draft,
): Promise<{ draft: Draft; objections: string[]; seen?: Ruling['seen'] }> {
  const { draft, objections } = await finishDraft(context, role, written);
  if (objections.length > 0) return { draft, objections };
  return { draft, ...(await REQUIREMENTS[stage](context, draft)) };
}

/** The sandbox keeps secrets from a role. This is for runs without one. */
async function leakedSecrets({ repo, request }: StageContext, draft: Draft): Promise<string[]> {
  const leaks: string[] = [];
  for (const { path, objectId } of draft.writes.filter(({ status }) => status !== 'deleted')) {
    const text = (await readBlob(repo, objectId)).toString();
    if (redactValues(text, request.secrets ?? []) !== text)
      leaks.push(`${path} holds one of the operator's secrets. Remove it.`);
  }
  return leaks;
}
