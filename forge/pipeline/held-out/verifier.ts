import { passesByKey } from '../../facts/colour.js';
import { editTree } from '../../git/edit-tree.js';
import { writeScratchCommit } from '../../git/history.js';
import { treeOf } from '../../git/trees.js';
import { ForgeError } from '../../model/errors.js';
import { NO_USAGE } from '../../model/usage.js';
import type { StageContext } from '../context.js';
import { NO_TESTS } from '../requirements/ruling.js';
import { sealStage } from '../steps.js';
import { type HeldOut, openVault, vaultPath } from './vault.js';

/** The run's tip with its held-out tests in place, as a commit that no branch holds. */
export async function reveal(context: StageContext): Promise<{ commit: string; tests: HeldOut['tests'] } | undefined> {
  const { repo, branch } = context;
  const heldOut = await openVault(context);
  if (heldOut === undefined) return undefined;
  const tree = await editTree(repo, branch.tip, { ...heldOut.files, [vaultPath(context)]: null });
  const commit = await writeScratchCommit(repo, tree, [branch.tip]);
  return { commit, tests: heldOut.tests };
}

/**
 * Runs the held-out tests, and says whether they pass. A failure is sealed as the criteria that are unmet. No title,
 * value or output is kept, since the implementer would fit its code to those.
 */
export async function tryHeldOut(context: StageContext): Promise<boolean> {
  const { repo, bench, branch, setup, emit } = context;
  const revealed = await reveal(context);
  if (revealed === undefined) return true;
  emit({ type: 'notice', text: 'Running the held-out tests.' });
  const run = await bench.test(revealed.commit, setup);
  if (run.step !== 'test') {
    // Its output could quote them.
    throw new ForgeError(
      `The ${run.step} step failed, so the held-out tests did not run.`,
      'Start the run again; it resumes from its last step.',
    );
  }
  const passes = passesByKey(run);
  const failed = revealed.tests.filter(({ key }) => {
    const left = passes.get(key) ?? 0;
    passes.set(key, left - 1);
    return left <= 0;
  });
  if (failed.length === 0) {
    emit({ type: 'notice', text: 'The held-out tests pass.' });
    return true;
  }

  const unmet = [...new Set(failed.flatMap(({ criteria }) => criteria))].sort((a, b) =>
    a.localeCompare(b, 'en', { numeric: true }),
  );
  emit({ type: 'stage-started', stage: 'verify', role: 'verifier' });
  await sealStage(
    context,
    { kind: 'stage', role: 'verifier', stage: 'verify', result: 'fail', unmet, tests: NO_TESTS, usage: NO_USAGE },
    (await treeOf(repo, branch.tip)) as string,
    `held-out tests fail for ${unmet.join(', ')}`,
  );
  return false;
}
