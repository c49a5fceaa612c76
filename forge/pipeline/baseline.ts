import { brokenSuites, redTests, whyUnsound } from '../facts/colour.js';
import { chooseTestSetup } from '../facts/test-setups.js';
import { readFiles } from '../git/trees.js';
import { type Keyring, sameKey } from '../ledger/keys.js';
import { ForgeError } from '../model/errors.js';
import type { Problem } from '../model/problem.js';
import { ROLES } from '../model/roles.js';
import { listSome, plural } from '../model/words.js';
import { POLICY_PATH, type Policy } from '../policy/schema.js';
import { type Classify, pathClassifier } from '../policy/scopes.js';
import { planTests } from '../testrun/plan.js';
import { planTidy } from '../testrun/tidy.js';
import type { TestRun } from '../testrun/types.js';
import type { RunBasis, StageContext } from './context.js';
import { UnusableKeys } from './refusals.js';
import { brokenOnBase } from './requirements/red-base.js';

/** A run whose links the gate would refuse must not begin. An unlisted personal key is fine: it self-attests. */
export function requireUsableKeys(keyring: Keyring, { keys }: Policy): void {
  const unusable = ROLES.filter((role) => {
    const listed = keys.filter(({ key }) => sameKey(key, keyring.signer(role).publicKey));
    if (listed.length === 0) return keyring.kind === 'operator';
    return (
      listed.some(({ status }) => status !== 'active') || !listed.some((key) => key.role === role || key.role === 'any')
    );
  });
  if (unusable.length === 0) return;
  throw new UnusableKeys(
    `${POLICY_PATH} on the base branch does not list this run's keys as active for: ${listSome(unusable, ROLES.length)}.`,
    keyring.kind === 'operator'
      ? 'Run `forgegate init` with the same FORGEGATE_SECRET, and merge the keys that it gives.'
      : 'List your key with `role: any`, or delete your key file to get a new one.',
  );
}

/** Rust's unit tests and Python's doctests stand in the source, which the implementer must be able to write. */
export function classifierAfter(policy: Policy, { report }: TestRun): Classify {
  const collected = (report?.tests ?? []).flatMap(({ file }) =>
    file === undefined || /\.(rs|py)$/.test(file) ? [] : [file],
  );
  return pathClassifier(policy, collected);
}

/** Why no run can start from a base whose tests went like this. */
export function whyUnfit(policy: Policy, baseline: TestRun): Problem | undefined {
  const broken = brokenOnBase({ baseline, classify: classifierAfter(policy, baseline) }, baseline, []);
  // Where one broken file keeps every test from running, no new one could be seen red or green.
  const hasRun = baseline.report?.tests.some(({ synthetic }) => !synthetic);
  return whyUnsound(baseline, hasRun ? broken : undefined)[0];
}

/** Shows that installing and testing work, before any model is paid. */
export async function takeBaseline(basis: RunBasis): Promise<StageContext> {
  const { repo, bench, branch, policy, baseTip, emit, request } = basis;
  emit({ type: 'stage-started', stage: 'baseline' });
  const files = await readFiles(repo, baseTip);
  const setup = await chooseTestSetup(files, policy);
  if (branch.header.base !== baseTip) {
    const began = await planTests(await readFiles(repo, branch.header.base), policy.test);
    if (began?.fingerprint !== setup.plan.fingerprint) {
      throw new ForgeError(
        'The base branch has changed its test command since this run began.',
        'Rebase the run, with `/forge rebase` or `forgegate rebase`.',
      );
    }
    emit({ type: 'notice', text: 'The base branch has moved on. The run stays where it is until it is rebased.' });
  }
  const key = [branch.header.run.id, branch.header.base, setup.plan.fingerprint, request.runner.sandboxed].join(' ');
  const baseline = request.baselines?.recall(key) ?? (await bench.test(branch.header.base, setup));
  const problem = whyUnfit(policy, baseline);
  if (problem !== undefined) {
    const output = problem.detail ? `\n${problem.detail}\n` : '';
    throw new ForgeError(
      basis.redact(`The tests do not work on the base branch, so no model was called. ${problem.message}${output}`),
      problem.fix,
    );
  }
  request.baselines?.keep(key, baseline);
  const failing = redTests(baseline).length;
  if (failing > 0) emit({ type: 'notice', text: `${plural(failing, 'test')} already failing on the base.` });
  const broken = brokenSuites(baseline).length;
  if (broken > 0) emit({ type: 'notice', text: `${plural(broken, 'test file')} already broken on the base.` });
  const classify = classifierAfter(policy, baseline);
  return { ...basis, setup, baseline, classify, tidy: await planTidy(files, policy.pipeline) };
}
