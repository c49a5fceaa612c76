import type { FileChange } from '../git/history.js';
import type { AgentRole, Role } from '../model/roles.js';
import { listSome } from '../model/words.js';
import { belongsToTests } from '../policy/path-kinds.js';
import { regeneratorOf } from '../policy/regenerated.js';
import type { StageContext } from './context.js';
import { type Draft, makeDraft } from './desk.js';
import { regenerateDraft } from './regenerate.js';
import { sortByScope } from './scope.js';
import { tidyDraft } from './tidy.js';

/** A role's files as they would be sealed, after the commands that the controller runs on them. */
export async function finishDraft(
  context: StageContext,
  role: AgentRole,
  written: Draft,
): Promise<{ draft: Draft; objections: string[] }> {
  // First, since the linter needs an install that works, and may read generated code.
  const regenerated = await regenerateDraft(context, role, written);
  if (regenerated.objections.length > 0) return regenerated;
  const { draft, complaint } = await tidyDraft(context, regenerated.draft);
  if (complaint !== undefined) return { draft, objections: [complaint] };
  const { allowed, refusals } = await sortByScope(context, role, draft.writes);
  const objections = refusals.map((refusal) => `The formatter rewrites more than your part: ${refusal}.`);
  if (objections.length > 0) return { draft: written, objections };
  if (draft.tree === regenerated.draft.tree || context.policy.regenerate.length === 0) return { draft, objections };
  // The formatter has changed what the commands read.
  return regenerateDraft(context, role, await makeDraft(context, allowed));
}

/** What `run_tests` must test, given the changes in a role's folder, and what it must say before the results. */
export async function draftForTests(
  context: StageContext,
  role: Role,
  changes: readonly FileChange[],
): Promise<{ draft: Draft; notes: string[] }> {
  const { policy, classify } = context;
  const { allowed, refusals } = await sortByScope(context, role, changes);
  const { draft, objections } = await regenerateDraft(context, role, await makeDraft(context, allowed));
  const outputs = (writes: readonly FileChange[]): FileChange[] =>
    writes.filter(({ path }) => regeneratorOf(policy, path));
  const made = new Map(outputs(draft.writes).map(({ path, objectId }) => [path, objectId]));
  const dropped = outputs(changes).flatMap(({ path, objectId }) => (made.get(path) === objectId ? [] : [path]));
  const fixtures = [...made.keys()].filter((path) => belongsToTests(policy, path, classify(path)));
  const notes = [
    ...refusals.map((refusal) => `Left out of this run, and to be undone before you submit: ${refusal}.`),
    ...objections.map(
      (objection) => `Nothing was regenerated for this run, and a submit would be turned down. ${objection}`,
    ),
    dropped.length > 0 && `Only the controller writes ${listSome(dropped)}. What your folder has there was not used.`,
    made.size > 0 && `Regenerated from your files for this run: ${listSome([...made.keys()])}.`,
    fixtures.length > 0 &&
      `A test that compares with ${listSome(fixtures)} now agrees with the code, right or wrong. Check that output against the spec yourself.`,
  ];
  return { draft, notes: notes.filter((note) => note !== false) };
}
