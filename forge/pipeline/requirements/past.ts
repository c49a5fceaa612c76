import { applyChanges } from '../../git/edit-tree.js';
import { listChanges, resolveCommit, writeScratchCommit } from '../../git/history.js';
import type { Step } from '../../ledger/statement.js';
import type { Stage } from '../../model/roles.js';
import type { TestRun } from '../../testrun/types.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';

export function isStage(step: Step | undefined, ...stages: Stage[]): boolean {
  return step?.kind === 'stage' && stages.includes(step.stage);
}

/** The commit that sealed `steps[index]`. Each step is one commit, and a branch that holds any other is not resumed. */
export async function commitOfStep({ repo, branch }: StageContext, index: number): Promise<string> {
  return (await resolveCommit(repo, `${branch.tip}~${branch.steps.length - 1 - index}`)) as string;
}

/** Runs a draft's tests on the code of an earlier commit. */
export async function runOnEarlierCode(context: StageContext, draft: Draft, commit: string): Promise<TestRun> {
  const { repo, bench, setup, classify } = context;
  const tests = (await listChanges(repo, commit, draft.tree)).filter(({ path }) => classify(path) === 'test');
  return bench.test(await writeScratchCommit(repo, await applyChanges(repo, commit, tests), [commit]), setup);
}
