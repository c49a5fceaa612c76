import { passesByKey } from '../../facts/colour.js';
import { editTree } from '../../git/edit-tree.js';
import type { Step } from '../../ledger/statement.js';
import { type TestCase, testKey } from '../../model/tests.js';
import type { StageContext } from '../context.js';
import { type Draft, draftOf } from '../desk.js';
import { isDecision, isImplemented } from '../next.js';
import { observe } from '../observe.js';
import { implementedCriteria } from '../requirements/documents.js';
import { isStage } from '../requirements/past.js';
import { unproven } from '../requirements/still-red.js';
import { type HeldOut, openVault } from './vault.js';

const NEEDS_LEAVE =
  'The implementer has not seen the held-out tests, so its word is no reason to alter them, and only a maintainer can let you change one. Restore them and what they use. If one is wrong, submit `needs-input`, name its criterion, and ask for leave to mend it.';

/** Whether a person has set the run going since the tests and the code were last worked on. */
export function hasLeave(steps: readonly Step[]): boolean {
  const lastWork = steps.findLastIndex((step) => isStage(step, 'tests', 'implement') || isDecision(step, 'dispute'));
  return steps.slice(lastWork + 1).some((step) => isDecision(step, 'start', 'retry', 'revise'));
}

/** Once there is code, a tester who gives way could fit the held-out tests to it, and nobody would see the old ones. */
export async function objectionsToGivingWay(context: StageContext, whole: Draft, now: HeldOut): Promise<string[]> {
  const { steps } = context.branch;
  const before = isImplemented(steps) ? await openVault(context) : undefined;
  if (before === undefined) return [];
  const isUnchanged = Object.entries(before.files).every(([path, text]) => now.files[path] === text);
  if (isUnchanged && !(await passesMore(context, whole, before))) return [];
  if (!hasLeave(steps)) return [NEEDS_LEAVE];

  const isHidden = (test: TestCase): boolean => now.tests.some(({ key }) => key === testKey(test));
  const proofs = (await observe(context, whole)).proofs.map(({ criterion, tests }) => ({
    criterion,
    tests: tests.filter(isHidden),
  }));
  const wasImplemented = await implementedCriteria(context);
  const covered = proofs.filter(
    ({ criterion }) =>
      wasImplemented(criterion) && before.tests.some(({ criteria }) => criteria.includes(criterion.id)),
  );
  return (await unproven(context, whole, covered)).map(
    ({ id }) => `${id} must keep a held-out test that fails without its code.`,
  );
}

/** An open helper or fixture can bend a test whose own file stays as it was. */
async function passesMore(context: StageContext, whole: Draft, { files, tests }: HeldOut): Promise<boolean> {
  const { repo, bench, branch, setup } = context;
  const asItWas = await draftOf(repo, branch.tip, await editTree(repo, branch.tip, files));
  const then = passesByKey(await bench.test(asItWas.commit, setup));
  const now = passesByKey(await bench.test(whole.commit, setup));
  return tests.some(({ key }) => (now.get(key) ?? 0) > (then.get(key) ?? 0));
}
