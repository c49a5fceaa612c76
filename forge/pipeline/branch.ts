import { randomUUID } from 'node:crypto';
import { readChange } from '../facts/change.js';
import { readLedgers } from '../facts/runs.js';
import { resolveCommit } from '../git/history.js';
import { pushBranch } from '../git/remote.js';
import type { Repository } from '../git/repository.js';
import type { Link } from '../ledger/envelope.js';
import { type RunHeader, sealStep } from '../ledger/seal.js';
import type { Step } from '../ledger/statement.js';
import { ForgeError } from '../model/errors.js';
import { identityOf } from '../policy/identities.js';
import { type Pipeline, UNRECORDED_PIPELINE } from '../policy/pipelines.js';
import type { Policy } from '../policy/schema.js';
import { commitMessage } from './commit-message.js';
import { reviewsSoFar } from './next.js';
import type { RunRequest } from './types.js';

interface Place {
  repo: Repository;
  request: RunRequest;
  policy: Policy;
  /** The tip of the base branch. */
  baseTip: string;
  run: string;
}

/** A run's branch. Git holds every finished step, so this is all the state that a run has. */
export class RunBranch {
  readonly name: string;
  readonly header: RunHeader;
  readonly pipeline: Pipeline = UNRECORDED_PIPELINE;
  readonly #place: Place;
  readonly #links: Link[];
  #pushed: string | undefined;

  private constructor(place: Place, header: RunHeader, links: Link[], pushed: string | undefined) {
    this.name = place.policy.pipeline.branchPrefix + place.run;
    this.header = header;
    this.#place = place;
    this.#links = links;
    this.#pushed = pushed;
  }

  /** Takes up the run that is on the branch, or begins one. Nothing is pushed until a step is sealed. */
  static async open(place: Place): Promise<RunBranch> {
    const branch = place.policy.pipeline.branchPrefix + place.run;
    const tip = await resolveCommit(place.repo, `refs/heads/${branch}`);
    if (tip === undefined) {
      const run = { id: randomUUID(), name: place.run };
      const header = { repository: place.request.repository, run, pipeline: 'full', base: place.baseTip };
      return new RunBranch(place, header, [], undefined);
    }
    const links = await linksToResume(place, branch, tip);
    const { repository, run, pipeline, base } = (links[0] as Link).predicate;
    return new RunBranch(place, { repository, run, pipeline, base }, links, tip);
  }

  get tip(): string {
    return this.#pushed ?? this.header.base;
  }

  get steps(): Step[] {
    return this.#links.map(({ predicate }) => predicate);
  }

  /** Commits and pushes one step. `tree` is its result. */
  async seal(step: Step, tree: string, summary: string): Promise<{ commit: string; subject: string }> {
    const { repo, request, policy, run } = this.#place;
    request.signal?.throwIfAborted();
    const message = commitMessage(step, summary, { run, afterReview: reviewsSoFar(this.steps) > 0 });
    const { commit, link } = await sealStep(repo, {
      header: this.header,
      keyring: request.keyring,
      previous: this.#links.at(-1),
      parent: this.tip,
      tree,
      step,
      author: identityOf(step.role, policy),
      message,
    });
    await pushBranch(repo, request.remote, { branch: this.name, commit, expected: this.#pushed });
    this.#pushed = commit;
    this.#links.push(link);
    return { commit, subject: message.split('\n', 1)[0] as string };
  }
}

/** Anyone who can push could have written this branch. Signing on top of it would vouch for whatever it holds. */
async function linksToResume({ repo, request, baseTip, run }: Place, branch: string, tip: string): Promise<Link[]> {
  const refuse = (why: string): never => {
    throw new ForgeError(
      `The branch ${branch} exists, and its run cannot be resumed: ${why}`,
      'Delete or rename that branch to start afresh.',
    );
  };
  const change = await readChange(repo, { base: baseTip, head: tip });
  const { runs } = await readLedgers(repo, change, { repository: request.repository });
  const { chain, commits } = runs.find(({ name }) => name === run) ?? refuse('it holds no ledger.');
  if (chain.problem !== undefined) refuse(chain.problem.message);
  if (chain.links.some(({ predicate }) => predicate.signer !== request.keyring.signer(predicate.role).publicKey)) {
    refuse('it was signed with other keys.');
  }
  if (chain.next !== 'end') {
    if (commits.at(-1)?.commit.id !== tip) refuse('someone added commits to it, and those are never overwritten.');
    if (commits[0]?.commit.parents[0] !== chain.links[0]?.predicate.base) refuse('it was rebased before it finished.');
  }
  return chain.links;
}
