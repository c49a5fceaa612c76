import type { Submission } from '../agents/engine.js';
import { readBlob } from '../git/trees.js';
import type { AgentRole } from '../model/roles.js';
import { redactValues } from '../sandbox/secrets.js';
import type { StageContext } from './context.js';
import type { Draft } from './desk.js';
import { finishApart, judgeWithHeldOut, takenNames } from './held-out/tester.js';
import { isImplemented, stagesOf } from './next.js';
import { withDerivedTasks } from './requirements/documents.js';
import { type AgentStage, REQUIREMENTS } from './requirements/registry.js';
import type { Turn } from './steps.js';

/** What a role hands to the controller. */
interface Work extends Submission {
  /** Its changes that are within its scope. */
  written: Draft;
  /** What is known to be wrong with it already. */
  objections: string[];
}

/** Decides on a role's work in the same way whoever did it. A draft that is turned down comes back formatted. */
export async function judgeWork(
  context: StageContext,
  stage: AgentStage,
  role: AgentRole,
  { status, summary, written, objections: known }: Work,
): Promise<Turn | { draft: Draft; objections: string[] }> {
  const misplaced = whyNotThatStatus(context, stage, status);
  if (status !== 'done' && misplaced === undefined) return { draft: written, summary, stop: status };

  const early = [
    ...(misplaced === undefined ? [] : [misplaced]),
    ...known,
    ...(await leakedSecrets(context, written)),
    ...(await takenNames(context, role, written)),
  ];
  if (early.length > 0) return { draft: written, objections: early };
  const finished = await finishApart(
    context,
    role,
    stage === 'spec' ? await withDerivedTasks(context, written) : written,
  );
  if (finished.objections.length > 0) return finished;

  const {
    objections,
    seen,
    sealed = finished.draft,
  } = await judgeWithHeldOut(context, role, finished.draft, REQUIREMENTS[stage]);
  return objections.length > 0 ? { draft: finished.draft, objections } : { draft: sealed, summary, accepted: seen };
}

function whyNotThatStatus({ branch }: StageContext, stage: AgentStage, status: Work['status']): string | undefined {
  const { steps, pipeline } = branch;
  // The controller has seen this run's tests fail, and no role's word undoes that.
  if (status === 'no-change-needed' && stagesOf(steps).some(({ tests }) => tests.red.length > 0))
    return '`no-change-needed` cannot be so: this run has shown failing tests. Submit `done` or `blocked`.';
  if (status === 'no-change-needed' && isImplemented(steps))
    return '`no-change-needed` would end a run that has already changed the code. Submit `done` or `blocked`.';
  if (status === 'dispute' && !(stage === 'implement' && pipeline.stages.includes('tests')))
    return "Only the implementer can dispute a test, and only a tester's. Submit `done` or `blocked`.";
  return undefined;
}

/** The sandbox keeps secrets from a role. This is for runs without one. */
async function leakedSecrets({ repo, request }: StageContext, draft: Draft): Promise<string[]> {
  const leaks: string[] = [];
  for (const { path, objectId } of draft.writes.filter(({ status }) => status !== 'deleted')) {
    const text = `${path}\n${await readBlob(repo, objectId)}`;
    if (redactValues(text, request.secrets ?? []) !== text)
      leaks.push(`${path} holds one of the operator's secrets. Remove it.`);
  }
  return leaks;
}
