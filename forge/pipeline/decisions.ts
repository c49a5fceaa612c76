import { Repository } from '../git/repository.js';
import { treeOf } from '../git/trees.js';
import { isWithheld } from '../ledger/course.js';
import type { DecisionStep } from '../ledger/statement.js';
import { ForgeError } from '../model/errors.js';
import { NO_USAGE } from '../model/usage.js';
import { grouped } from '../model/words.js';
import { freezeTask } from './frozen-task.js';
import { fetchBase, runOnBranch } from './locate.js';
import { type Next, nextStep } from './next.js';
import type { RunHome } from './types.js';

const LONGEST_REASON = 20_000;

/** The caller has made sure that `by` may decide. */
export interface DecisionRequest extends RunHome {
  branch: string;
  by: string;
  reason: string;
}

/** What was sealed. Nothing more happens until `continueRun` is called. */
export interface Decided extends Pick<DecisionStep, 'decision' | 'about' | 'by' | 'reason'> {
  branch: string;
  head: string;
  /** As in a run's result. */
  withheld: boolean;
}

type Choice = Pick<DecisionStep, 'decision' | 'about'>;

/** Approves the spec, or publishing: whichever the run waits for. */
export function approveRun(request: DecisionRequest): Promise<Decided> {
  return decide(request, (next, reason) => {
    if (next.do !== 'wait') throw notNow(request, next, 'waits for no approval');
    if (reason === '') throw new ForgeError('An approval is recorded with its reason.', 'Say why you approve.');
    return { decision: 'approve', about: next.about };
  });
}

/** Whoever is working on the run can seal nothing after this, and stops when it notices. */
export function cancelRun(request: DecisionRequest): Promise<Decided> {
  return decide(request, (next) => {
    const isOver = next.do === 'finish' || (next.do === 'start' && next.stopped === 'cancelled');
    if (isOver) throw notNow(request, next, 'cannot be cancelled');
    return { decision: 'cancelled' };
  });
}

/** Sets a stopped run going again. The reason reaches every later role, so it can answer a question. */
export function retryRun(request: DecisionRequest): Promise<Decided> {
  return decide(request, (next) => {
    if (next.do !== 'start' && next.do !== 'stop') throw notNow(request, next, 'has not stopped');
    return { decision: 'retry' };
  });
}

/** Takes the run through its pipeline once more, on top of its work, with the reason as further instructions. */
export function reviseRun(request: DecisionRequest): Promise<Decided> {
  return decide(request, (_next, reason) => {
    if (reason === '') throw new ForgeError('A revision needs instructions.', 'Say what should change.');
    return { decision: 'revise' };
  });
}

async function decide(request: DecisionRequest, choose: (next: Next, reason: string) => Choice): Promise<Decided> {
  if (request.reason.length > LONGEST_REASON)
    throw new ForgeError(`That text is longer than ${grouped(LONGEST_REASON)} characters.`, 'Shorten it.');
  // It reaches the roles just as the text does.
  const { task } = freezeTask(
    { title: request.branch, body: request.reason, requestedBy: request.by },
    request.secrets ?? [],
  );
  const [by, reason] = [task.requestedBy, task.body.trim()];
  const repo = await Repository.create();
  try {
    const place = await fetchBase(repo, request);
    for (;;) {
      const branch = await runOnBranch(place, request.branch);
      const choice = choose(nextStep(branch.steps, branch.pipeline, place.policy.pipeline.reviewRounds), reason);
      const step = { kind: 'decision', role: 'controller', ...choice, by, reason, usage: NO_USAGE } as const;
      try {
        const { commit } = await branch.seal(step, (await treeOf(repo, branch.tip)) as string, reason || `by ${by}`);
        await request.bookkeeper?.note?.(branch.header.run.id, { type: 'decided', ...choice, by, reason });
        return {
          ...choice,
          by,
          reason,
          branch: branch.name,
          head: commit,
          withheld: isWithheld(branch.pipeline, branch.steps),
        };
      } catch (error) {
        // A cancel must not lose a race with the run that it is meant to stop. An approval is of what the person saw.
        if (choice.decision !== 'cancelled' || !(await branch.hasMoved())) throw error;
      }
    }
  } finally {
    await repo.close();
  }
}

function notNow({ branch }: DecisionRequest, next: Next, what: string): ForgeError {
  const [state, fix] = stateOf(next);
  return new ForgeError(`${branch} ${what}: ${state}.`, fix);
}

function stateOf(next: Next): [state: string, fix: string] {
  switch (next.do) {
    case 'finish':
      return ['it has finished', 'Revise it to ask for more, or delete its branch.'];
    case 'wait':
      return [
        `it waits for approval of ${next.about === 'spec' ? 'its spec' : 'publishing'}`,
        'Approve, revise or cancel it.',
      ];
    case 'stage':
      return [`its next stage is ${next.stage}`, 'Continue it, if nothing is working on it.'];
    case 'start':
    case 'stop':
      return [`it ended as ${(next.do === 'start' && next.stopped) || 'blocked'}`, 'Retry or revise it.'];
  }
}
