import { isUtf8 } from 'node:buffer';
import { editTree } from '../../git/edit-tree.js';
import { type FileChange, listChanges } from '../../git/history.js';
import { readBlob } from '../../git/trees.js';
import { sha256Hex } from '../../ledger/envelope.js';
import { heldOutDigest } from '../../ledger/held-out.js';
import { ForgeError } from '../../model/errors.js';
import type { AgentRole } from '../../model/roles.js';
import { addsHeldOutFile, HELD_OUT_NAME } from '../../model/run-folder.js';
import { regeneratorOf } from '../../policy/regenerated.js';
import type { StageContext } from '../context.js';
import { type Draft, draftOf, makeDraft } from '../desk.js';
import { finishDraft } from '../finish-draft.js';
import { quoted } from '../quoting.js';
import { requireHeldOutTests } from '../requirements/held-out.js';
import type { Requirement, Ruling } from '../requirements/ruling.js';
import { tidyDraft } from '../tidy.js';
import { objectionsToGivingWay } from './called-back.js';
import { type HeldOut, lockUp, openVault, vaultPath } from './vault.js';

function heldOutIn({ branch, policy }: StageContext, role: AgentRole, { writes }: Draft): FileChange[] {
  if (role !== 'tester' || branch.pipeline.heldOut === 'none') return [];
  return writes.filter((write) => addsHeldOutFile(write) && !regeneratorOf(policy, write.path));
}

export function holdsOut(context: StageContext, role: AgentRole, draft: Draft): boolean {
  return heldOutIn(context, role, draft).length > 0;
}

export async function withoutHeldOut(context: StageContext, role: AgentRole, draft: Draft): Promise<Draft> {
  const held = heldOutIn(context, role, draft);
  return held.length === 0
    ? draft
    : makeDraft(
        context,
        draft.writes.filter((write) => !held.includes(write)),
      );
}

/** As `finishDraft`. No regenerate command sees a held-out file, since what such a command writes is committed openly. */
export async function finishApart(
  context: StageContext,
  role: AgentRole,
  written: Draft,
): Promise<{ draft: Draft; objections: string[] }> {
  const held = context.policy.regenerate.length === 0 ? [] : heldOutIn(context, role, written);
  if (held.length === 0) return finishDraft(context, role, written);
  const open = await finishDraft(context, role, await withoutHeldOut(context, role, written));
  const whole = await makeDraft(context, [...open.draft.writes, ...held]);
  if (open.objections.length > 0) return { ...open, draft: whole };
  const { draft, complaint } = await tidyDraft(context, whole);
  return { draft, objections: complaint === undefined ? [] : [complaint] };
}

/** A tester who is called back gets its own files again. */
export async function heldOutWrites(context: StageContext, role: AgentRole): Promise<FileChange[]> {
  const { repo, branch } = context;
  const heldOut = role === 'tester' ? await openVault(context) : undefined;
  return heldOut === undefined ? [] : listChanges(repo, branch.tip, await editTree(repo, branch.tip, heldOut.files));
}

/** The same for a tester who works in a checkout of its own. */
export async function heldOutSections(context: StageContext, role: AgentRole): Promise<string[]> {
  const heldOut = role === 'tester' ? await openVault(context) : undefined;
  return Object.entries(heldOut?.files ?? {}).map(([path, text]) =>
    quoted(`Held out as ${path}, which stays unless you write that file`, text),
  );
}

/** Verify would write over another role's file of the same name. */
export async function takenNames(context: StageContext, role: AgentRole, { writes }: Draft): Promise<string[]> {
  const suspects = role === 'tester' ? [] : writes.filter(({ path }) => HELD_OUT_NAME.test(path));
  const { files = {} } = (suspects.length > 0 && (await openVault(context))) || {};
  return suspects.flatMap(({ path }) =>
    Object.hasOwn(files, path) ? [`The name ${path} is taken. Choose another.`] : [],
  );
}

/** Applies a stage's requirement. A tester's open tests must meet it by themselves, and the others are locked up. */
export async function judgeWithHeldOut(
  context: StageContext,
  role: AgentRole,
  draft: Draft,
  requirement: Requirement,
): Promise<Ruling> {
  if (role !== 'tester' || context.branch.pipeline.heldOut === 'none') return requirement(context, draft);
  const open = await withoutHeldOut(context, role, draft);
  const ruling = await requirement(context, open);
  if (ruling.objections.length > 0) {
    const alone = open === draft ? [] : ['The tests that are not held out were run alone, and must do by themselves.'];
    return { ...ruling, objections: [...ruling.objections, ...alone] };
  }
  const files: HeldOut['files'] = {};
  for (const { path, mode, objectId } of heldOutIn(context, role, draft)) {
    const content = await readBlob(context.repo, objectId);
    if (!mode.startsWith('100') || !isUtf8(content))
      return { ...ruling, objections: [`${path} is no UTF-8 text file, so it cannot be held out. Rename it.`] };
    files[path] = content.toString();
  }
  const { objections, tests } = await requireHeldOutTests(context, open, draft);
  if (objections.length === 0) objections.push(...(await objectionsToGivingWay(context, draft, { files, tests })));
  if (objections.length > 0) return { ...ruling, objections };
  const heldOut = Object.entries(files).map(([path, text]) => heldOutDigest(path, sha256Hex(text)));
  const sealed = await makeDraft(context, [...open.writes, ...(await vaultWrites(context, { files, tests }))]);
  return { objections, sealed, seen: heldOut.length > 0 ? { ...ruling.seen, heldOut } : ruling.seen };
}

/** The vault is formatted like any file, or a test command that checks formatting would fail for every later role. */
async function vaultWrites(context: StageContext, heldOut: HeldOut): Promise<FileChange[]> {
  const { repo, branch } = context;
  const path = vaultPath(context);
  const tree = await editTree(repo, branch.tip, { [path]: heldOut.tests.length > 0 ? lockUp(context, heldOut) : null });
  const { draft, complaint } = await tidyDraft(context, await draftOf(repo, branch.tip, tree));
  if (complaint === undefined) return draft.writes;
  throw new ForgeError(
    context.redact(`The repository's formatter or linter refuses ${path}. ${complaint}\n`),
    'Have it ignore .forge/, or use a pipeline with `heldOut: none`.',
  );
}
