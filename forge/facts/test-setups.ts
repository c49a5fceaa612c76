import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { listSome } from '../model/words.js';
import { POLICY_PATH, type Policy } from '../policy/schema.js';
import { planTests } from '../testrun/plan.js';
import type { TestSetup } from './bench.js';
import { type Change, readPolicy } from './change.js';

/** The base's way of testing, and the change's own where that differs. At least one is there. */
export interface TestSetups {
  base?: TestSetup;
  own?: TestSetup;
  /** The change leaves the project with no test command that gives a report. */
  removed?: true;
  /** The base has changed its command since the branch began, and the change has not. */
  behind?: true;
}

export async function chooseTestSetup(files: FileTree, policy: Policy): Promise<TestSetup> {
  const plan = await planTests(files, policy.test);
  if (plan !== undefined) return { plan, settings: policy.test, coverage: policy.coverage.report };
  const below = files.paths.filter((path) => /^[^/]+\/package\.json$/.test(path));
  throw new ForgeError(
    `This project has no test command${below.length > 0 ? ` at its root; ${listSome(below, 2)} is not looked at` : ''}.`,
    `Add a "test" script to package.json, or tests for pytest, Go, Cargo or Maven at the root; or set \`test.packages\`, or \`test.command\` and \`test.report\`, in ${POLICY_PATH}.`,
  );
}

async function attempt(files: FileTree, policy: Policy | Promise<Policy>): Promise<TestSetup | ForgeError> {
  try {
    return await chooseTestSetup(files, await policy);
  } catch (error) {
    if (error instanceof ForgeError) return error;
    throw error;
  }
}

function identity(setup: TestSetup | ForgeError): string | undefined {
  return setup instanceof ForgeError ? undefined : setup.plan.fingerprint;
}

export async function chooseTestSetups(change: Change): Promise<TestSetups> {
  const base = await attempt(change.baseFiles, change.policy);
  const own = await attempt(change.headFiles, { ...change.policy, test: change.proposedPolicy.test });
  if (base instanceof ForgeError) {
    if (own instanceof ForgeError) throw own;
    return { own };
  }
  if (identity(own) === identity(base)) return { base };
  if (change.mergeBase !== change.base) {
    const edited = change.files.some(({ path }) => path === POLICY_PATH);
    const began = await attempt(change.mergeBaseFiles, edited ? readPolicy(change.mergeBaseFiles) : change.policy);
    if (identity(began) === identity(own)) return { base, behind: true };
  }
  return own instanceof ForgeError ? { base, removed: true } : { base, own };
}
