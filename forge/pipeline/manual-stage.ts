import { applyChanges } from '../git/edit-tree.js';
import { storeBlob } from '../git/hand-work.js';
import { listChanges } from '../git/history.js';
import type { AgentRole } from '../model/roles.js';
import { NO_USAGE } from '../model/usage.js';
import { briefFor } from './briefs.js';
import type { StageContext } from './context.js';
import { makeDraft } from './desk.js';
import { heldOutSections, heldOutWrites } from './held-out/tester.js';
import { instructionsFor } from './instructions.js';
import { judgeWork } from './judge.js';
import type { AgentStage } from './requirements/registry.js';
import { listObjections } from './requirements/ruling.js';
import { sortByScope } from './scope.js';
import { closeStage, type Ending } from './steps.js';
import type { HandIn } from './types.js';

/** Judges and seals the work that was handed in. With none, or none that passes, the run waits for it. */
export async function playByHand(
  context: StageContext,
  stage: AgentStage,
  role: AgentRole,
  handIn: HandIn | undefined,
): Promise<Ending | undefined> {
  if (handIn === undefined) return handOver(context, stage, role, []);
  const { repo, branch, emit } = context;
  emit({ type: 'stage-started', stage, role });
  const files = handIn.files.map(async ({ path, mode, content }) => ({
    path,
    mode,
    objectId: content === undefined ? '' : await storeBlob(repo, content),
  }));
  const tree = await applyChanges(repo, branch.tip, [
    ...(await heldOutWrites(context, role)),
    ...(await Promise.all(files)),
  ]);
  const { allowed, refusals } = await sortByScope(context, role, await listChanges(repo, branch.tip, tree));
  const judged = await judgeWork(context, stage, role, {
    status: handIn.status,
    summary: handIn.summary,
    written: await makeDraft(context, allowed),
    objections: refusals.map((refusal) => `${refusal}. Undo that change.`),
  });
  if ('objections' in judged) {
    const objections = judged.objections.map(context.redact);
    emit({ type: 'stage-rejected', stage, reason: listObjections(objections) });
    return handOver(context, stage, role, objections);
  }
  const player = { engine: 'manual', model: handIn.playedBy, scripted: false };
  return closeStage(context, stage, role, { ...judged, player, usage: NO_USAGE });
}

async function handOver(
  context: StageContext,
  stage: AgentStage,
  role: AgentRole,
  objections: string[],
): Promise<Ending> {
  const instructions = await instructionsFor(context, role);
  const brief = [await briefFor(context, stage), ...(await heldOutSections(context, role))].join('\n\n');
  const reason =
    objections.length > 0
      ? `The ${role} role's work was turned down, and nothing was sealed or undone.`
      : `It is the ${role} role's turn, which is played by hand.`;
  return { outcome: 'needs-input', awaits: 'work', reason, handover: { stage, role, instructions, brief, objections } };
}
