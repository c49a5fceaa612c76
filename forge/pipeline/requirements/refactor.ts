import type { Change } from '../../facts/change.js';
import { redTests } from '../../facts/colour.js';
import { lacksSomething } from '../../facts/edits/failures.js';
import { failedBefore } from '../../facts/test-results.js';
import { fullTitle } from '../../model/tests.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';
import { isImplemented } from '../next.js';
import { runOnEarlierCode } from './past.js';

/** In a refactor, a test that is written after the code must hold for the old code too, or it asks for a change. */
export async function objectionsToNewBehaviour(context: StageContext, draft: Draft, change: Change): Promise<string[]> {
  const { branch, baseline, classify } = context;
  const writesTests = draft.writes.some(({ path }) => classify(path) === 'test');
  if (branch.pipeline.change !== 'refactor' || !isImplemented(branch.steps) || !writesTests) return [];
  const red = redTests(await runOnEarlierCode(context, draft, branch.header.base));
  const excused = new Set(failedBefore(red, redTests(baseline)));
  const added = await addedWords(context, change);
  return red
    .filter((test) => !excused.has(test) && !lacksSomething(test.message, added))
    .map(
      (test) =>
        `"${fullTitle(test)}" fails on the code as it was before this refactor, so it asks for other behaviour. Assert what the old code did, or take the test out. An old fault needs a run of its own.`,
    );
}

/** A test of a function that was extracted or moved fails on the old code only for want of its name. */
async function addedWords({ classify }: StageContext, change: Change): Promise<Set<string>> {
  const added = new Set<string>();
  for (const { path } of change.files.filter((file) => classify(file.path) === 'source')) {
    const [old, now] = await Promise.all([change.mergeBaseFiles.read(path), change.headFiles.read(path)]);
    const known = new Set(old?.match(/[\w$]+/g));
    for (const word of now?.match(/[\w$]+/g) ?? []) if (!known.has(word)) added.add(word);
  }
  return added;
}
