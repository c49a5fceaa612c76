import type { FileChange } from '../git/history.js';
import { SUBMODULE_MODE } from '../git/trees.js';
import { describeWrites } from '../git/writes.js';
import type { Role } from '../model/roles.js';
import { HELD_OUT_FILE, runFile } from '../model/run-folder.js';
import { scopeViolation, type Write } from '../policy/scopes.js';
import type { StageContext } from './context.js';

export function refuseWrite({ branch, policy, classify }: StageContext, role: Role, write: Write): string | undefined {
  const run = branch.header.run.name;
  if (write.path === runFile(run, HELD_OUT_FILE)) return `${write.path} is written by the controller alone`;
  return scopeViolation(role, write, { run, pipeline: branch.pipeline, policy, classify });
}

/** Scopes are held against the diff, so they bind a shell command or another engine as they bind the file tools. */
export async function sortByScope(
  context: StageContext,
  role: Role,
  changes: readonly FileChange[],
): Promise<{ allowed: FileChange[]; refusals: string[] }> {
  const verdicts = (await describeWrites(context.repo, context.branch.tip, changes)).map((change) => ({
    change,
    refusal:
      change.mode === SUBMODULE_MODE
        ? `${change.path} is a submodule, which no role may change`
        : refuseWrite(context, role, change),
  }));
  return {
    allowed: verdicts.flatMap(({ change, refusal }) => (refusal === undefined ? [change] : [])),
    refusals: verdicts.flatMap(({ refusal }) => refusal ?? []),
  };
}
