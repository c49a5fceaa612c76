import { editsRunnerPart } from '../facts/old-tests/runner-config.js';
import { roleWrites } from '../facts/role-writes.js';
import type { FileChange } from '../git/history.js';
import { readBlob, readFileAt, SUBMODULE_MODE } from '../git/trees.js';
import type { Role } from '../model/roles.js';
import { whyRefused } from '../policy/refusals.js';
import { regeneratorOf } from '../policy/regenerated.js';
import { pathClassifier, type Write } from '../policy/scopes.js';
import type { StageContext } from './context.js';

/** Why `role` may not make this write by hand, or `undefined` when it may. */
export function refuseWrite(context: StageContext, role: Role, write: Write): string | undefined {
  const { branch, policy, classify } = context;
  const scope = { run: branch.header.run.name, pipeline: branch.pipeline, policy, classify };
  return whyRefused(role, write, scope) ?? whyUnlisted(context, write.path);
}

/** The gate runs no test before it judges scopes. It would take such a file for source, and fail the finished run. */
export function whyUnlisted({ policy, classify }: StageContext, path: string): string | undefined {
  if (classify(path) !== 'test' || pathClassifier(policy)(path) === 'test') return undefined;
  return `${path} holds tests, but no run may write it until the policy lists it under \`paths.tests\``;
}

/**
 * Scopes are held against the diff, so they bind a shell command or another engine as they bind the file tools.
 * Regenerated paths are dropped without a refusal: the role's folder holds the controller's own output after a repair,
 * and a role may run the generator to see what it gives.
 */
export async function sortByScope(
  context: StageContext,
  role: Role,
  changes: readonly FileChange[],
): Promise<{ allowed: FileChange[]; refusals: string[] }> {
  const byHand = changes.filter(({ path }) => regeneratorOf(context.policy, path) === undefined);
  const verdicts = await Promise.all(
    (await roleWrites(context.repo, context.branch.tip, byHand, role)).map(async (change) => ({
      change,
      refusal:
        change.mode === SUBMODULE_MODE
          ? `${change.path} is a submodule, which no role may change`
          : (refuseWrite(context, role, change) ?? (await whyRunnerChanged(context, role, change))),
    })),
  );
  return {
    allowed: verdicts.flatMap(({ change, refusal }) => (refusal === undefined ? [change] : [])),
    refusals: verdicts.flatMap(({ refusal }) => refusal ?? []),
  };
}

/** A manifest that the implementer has gained could otherwise map a red test's helper to a file of its own. */
async function whyRunnerChanged(
  { repo, branch, classify }: StageContext,
  role: Role,
  { path, status, mode, objectId }: FileChange,
): Promise<string | undefined> {
  if (role !== 'implementer' || classify(path) !== 'harness') return undefined;
  if (status !== 'deleted' && !mode.startsWith('100')) return `${path} is part of the harness, and may not be a link`;
  const old = (await readFileAt(repo, branch.tip, path)) ?? '';
  const now = status === 'deleted' ? '{}' : (await readBlob(repo, objectId)).toString();
  return editsRunnerPart(path, old, now)
    ? `${path} holds the test runner's settings, and the implementer role may change only the rest of it`
    : undefined;
}
