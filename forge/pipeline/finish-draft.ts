import type { AgentRole } from '../model/roles.js';
import type { StageContext } from './context.js';
import type { Draft } from './desk.js';
import { sortByScope } from './scope.js';
import { tidyDraft } from './tidy.js';

/** A role's files as they would be sealed, after the commands that the controller runs on them. */
export async function finishDraft(
  context: StageContext,
  role: AgentRole,
  written: Draft,
): Promise<{ draft: Draft; objections: string[] }> {
  const { draft, complaint } = await tidyDraft(context, written);
  if (complaint !== undefined) return { draft, objections: [complaint] };
  const { refusals } = await sortByScope(context, role, draft.writes);
  const objections = refusals.map((refusal) => `The formatter rewrites more than your part: ${refusal}.`);
  return { draft: objections.length > 0 ? written : draft, objections };
}
