import { describeError } from '../forge/model/errors.js';
import type { RunEvent } from '../forge/model/events.js';
import type { Outcome } from '../forge/model/roles.js';
import { freezeTask } from '../forge/pipeline/frozen-task.js';
import type { RunRequest, RunResult, Task } from '../forge/pipeline/types.js';
import { redact } from '../forge/sandbox/secrets.js';
import type { RepositoryClient } from './client.js';
import { type PublishedPull, publishRun } from './publish.js';
import { StatusComment, type StatusOptions } from './status-comment.js';
import { readBranchWaivers } from './waivers.js';

export type Pipeline = (request: RunRequest) => Promise<RunResult>;

export interface IssueRun extends Pick<StatusOptions, 'author' | 'label' | 'onCommentError'> {
  client: RepositoryClient;
  pipeline: Pipeline;
  request: RunRequest & { task: Task & { issue: number } };
}

export interface IssueEnding {
  outcome: Outcome;
  /** Redacted. */
  reason: string;
  pull?: PublishedPull;
}

/**
 * Takes an issue through the pipeline to its pull request, and tells the issue how it went. Whatever goes wrong is
 * an ending like any other. It rejects only when the request's signal aborts, and can then be called again.
 */
export async function runIssue(run: IssueRun): Promise<IssueEnding> {
  const { client, request, author, label, onCommentError } = run;
  const { task, baseBranch, secrets = [] } = request;
  const status = await StatusComment.open(client, { issue: task.issue, author, label, secrets, onCommentError });
  await status.show({ type: 'working' });

  const onEvent = (event: RunEvent): void => {
    status.record(event);
    request.onEvent(event);
  };
  let result: RunResult | undefined;
  let ending: IssueEnding;
  try {
    result = await run.pipeline({ ...request, onEvent, waivers: (branch) => readBranchWaivers(client, branch) });
    const { title } = freezeTask(task, secrets).task;
    const pull = await publishRun(client, { issue: task.issue, title, label, baseBranch, result }, secrets);
    ending = { outcome: result.outcome, reason: result.reason, pull };
  } catch (error) {
    if (request.signal?.aborted) {
      await status.show({ type: 'interrupted' });
      throw error;
    }
    ending = { outcome: 'failed', reason: describeError(error) };
  }

  await status.show({ type: 'ended', ...ending, awaits: result?.awaits, pull: ending.pull?.number }, result);
  return { ...ending, reason: redact(ending.reason, secrets) };
}
