import { fullTitle, testKey } from '../../model/tests.js';
import { keepsBehaviour } from '../../spec/ears.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';
import type { HeldOut } from '../held-out/vault.js';
import { isImplemented } from '../next.js';
import { observe } from '../observe.js';
import { objectionsToNewTests } from './red-tests.js';

/** What the held-out files add to the `open` draft must be tests that ran, each of a criterion. */
export async function requireHeldOutTests(
  context: StageContext,
  open: Draft,
  whole: Draft,
): Promise<{ objections: string[]; tests: HeldOut['tests'] }> {
  const { bench, setup, branch } = context;
  const isFirstTime = !isImplemented(branch.steps);
  const isRequired = branch.pipeline.heldOut === 'required' && isFirstTime;
  const demand = 'This pipeline requires a held-out test that fails now, in a new file with `held-out` in its name.';
  if (open === whole) return { objections: isRequired ? [demand] : [], tests: [] };

  const seen = await observe(context, whole);
  const objections = await objectionsToNewTests(context, whole, seen);
  if (objections.length > 0) return { objections, tests: [] };
  const openKeys = new Set((await bench.test(open.commit, setup)).report?.tests.map(testKey));
  const hidden = seen.tests.filter((test) => !openKeys.has(testKey(test)));
  if (hidden.length === 0)
    objections.push('The held-out files add no test that runs under a title of its own. Mend or delete them.');
  if (isRequired && !hidden.some((test) => seen.red.includes(test))) objections.push(demand);
  const tests = hidden.map((test) => {
    const criteria = seen.proofs.filter(({ tests }) => tests.includes(test)).map(({ criterion }) => criterion);
    if (criteria.length === 0)
      objections.push(
        `The held-out test "${fullTitle(test)}" needs a criterion's tag, which is all that its failure will tell.`,
      );
    if (isFirstTime && test.status === 'failed' && criteria.some(({ text }) => keepsBehaviour(text)))
      objections.push(`The held-out test "${fullTitle(test)}" is of behaviour that is kept, so it must pass now.`);
    return { key: testKey(test), criteria: criteria.map(({ id }) => id) };
  });
  return { objections, tests };
}
