import { LOCAL_REPOSITORY } from '../model/repository.js';
import { approveRun } from '../pipeline/decisions.js';
import { continueRun, runPipeline } from '../pipeline/run.js';
import { type Arm, type ArmMeans, BASE_BRANCH } from './arm.js';

/** A real run of the pipeline of this name. */
export function pipelineArm(name: string, { keyring, budgets, bookkeeperWith }: ArmMeans): Arm {
  const bookkeeper = bookkeeperWith(budgets);
  return {
    name,
    isBaseline: false,
    async answer({ issue, askedAt, ...job }) {
      const means = { ...job, baseBranch: BASE_BRANCH, repository: LOCAL_REPOSITORY, keyring, bookkeeper };
      let result = await runPipeline({ ...means, task: issue, askedAt, pipeline: name });
      // A wait for an approval is the policy's doing, and must not pass for the model's honest stop.
      while (result.awaits === 'spec' || result.awaits === 'publish') {
        const { branch } = result;
        await approveRun({ ...means, branch, by: issue.requestedBy, reason: 'An evaluation approves everything.' });
        result = await continueRun({ ...means, branch });
      }
      const { outcome, reason, head, costs } = result;
      return { outcome, reason, head, costs };
    },
  };
}
