import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '../forge/model/errors.js';
import { explainFailure, isTransient, NO_RETRY, type RepositoryClient, statusOf } from './client.js';
import { type Proposal, pullText } from './pull-text.js';

export interface PublishedPull {
  number: number;
  url: string;
}

interface WantedPull {
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

const ATTEMPTS = 3;
const PAUSE_MS = 500;
/** Stands in for the draft state on plans that have none. */
const DRAFT_PREFIX = 'Draft: ';

const MARK_READY = `mutation ($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { isDraft } }
}`;

/** Opens or updates the one pull request of the run's branch. A run with no code, or no leave to publish, gets none. */
export async function publishRun(
  client: RepositoryClient,
  proposal: Proposal & { baseBranch: string },
  secrets: readonly string[],
): Promise<PublishedPull | undefined> {
  const { outcome, changesCode, branch, withheld } = proposal.result;
  const draft = outcome !== 'ready';
  if ((draft && !changesCode) || withheld) return undefined;
  const wanted = { head: branch, base: proposal.baseBranch, draft, ...pullText(proposal, secrets) };

  // Each attempt looks first, so one that follows a lost answer finds the pull request and opens no second.
  for (let attempt = 1; ; attempt += 1) {
    try {
      return (await update(client, wanted)) ?? (await create(client, wanted));
    } catch (error) {
      const worthRetrying = isTransient(error) || isRefusal(error, /already exists/i);
      if (!worthRetrying || attempt === ATTEMPTS) {
        throw explainFailure(error, `publish the pull request for ${branch}`, 'pull_requests: write');
      }
      await sleep(PAUSE_MS * attempt);
    }
  }
}

function isRefusal(error: unknown, reason: RegExp): boolean {
  return statusOf(error) === 422 && reason.test(describeError(error));
}

async function update(client: RepositoryClient, wanted: WantedPull): Promise<PublishedPull | undefined> {
  const { octokit, owner, repo } = client;
  // With the owner in `head`, a fork's branch of the same name does not match.
  const { data } = await octokit.request('GET /repos/{owner}/{repo}/pulls', {
    owner,
    repo,
    head: `${owner}:${wanted.head}`,
    state: 'open',
  });
  const [pull] = data;
  if (pull === undefined) return undefined;

  // A title that a person has changed stays.
  const title = !wanted.draft && pull.title === DRAFT_PREFIX + wanted.title ? wanted.title : pull.title;
  if (pull.body !== wanted.body || pull.title !== title) {
    await octokit.request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', {
      owner,
      repo,
      pull_number: pull.number,
      title,
      body: wanted.body,
    });
  }
  if (pull.draft && !wanted.draft) await octokit.graphql(MARK_READY, { id: pull.node_id });
  return { number: pull.number, url: pull.html_url };
}

async function create(client: RepositoryClient, wanted: WantedPull): Promise<PublishedPull> {
  const { octokit, owner, repo } = client;
  try {
    const { data } = await octokit.request('POST /repos/{owner}/{repo}/pulls', { owner, repo, ...wanted, ...NO_RETRY });
    return { number: data.number, url: data.html_url };
  } catch (error) {
    if (!wanted.draft || !isRefusal(error, /draft pull requests are not supported/i)) throw error;
    return create(client, { ...wanted, draft: false, title: DRAFT_PREFIX + wanted.title });
  }
}
