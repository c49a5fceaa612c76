import * as z from 'zod';
import { apiToken, authorize, repositoryFor } from '../auth.js';
import { branchTip, git, refreshPull } from '../git.js';
import {
  type Call,
  checkBodyLength,
  found,
  HttpError,
  input,
  page,
  type Reply,
  type Routes,
  validationFailed,
} from '../http.js';
import { pullJson, pullNodeId } from '../payloads.js';
import { isPull, type Pull, type Repository } from '../state.js';

const title = z.string().min(1).max(256);

const creation = z.object({
  title,
  body: z.string().optional(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().default(false),
});

const edit = z.object({
  title: title.optional(),
  body: z.string().optional(),
  state: z.enum(['open', 'closed']).optional(),
});

function pullFor(call: Call, repository: Repository): Pull {
  return found(repository.issues.filter(isPull).find(({ number }) => String(number) === call.params.number));
}

function list(call: Call): Reply {
  const repository = repositoryFor(call, 'pull_requests', 'read');
  const state = call.url.searchParams.get('state') ?? 'open';
  const head = call.url.searchParams.get('head');
  const pulls = repository.issues
    .filter(isPull)
    .filter((pull) => state === 'all' || pull.state === state)
    // GitHub ignores a `head` without its owner.
    .filter((pull) => !head?.includes(':') || head === `${repository.owner.login}:${pull.head}`);
  return page(
    call,
    pulls.reverse().map((pull) => pullJson(call.world, repository, pull)),
  );
}

async function create(call: Call): Promise<Reply> {
  const repository = repositoryFor(call, 'pull_requests', 'write');
  const asked = input(call, creation);
  const { base } = asked;
  const head = asked.head.replace(`${repository.owner.login}:`, '');
  checkBodyLength('Issue', asked.body);
  for (const [field, branch] of Object.entries({ head, base })) {
    if ((await branchTip(repository, branch)) === undefined) {
      throw new HttpError(422, 'Validation Failed', [{ resource: 'PullRequest', field, code: 'invalid' }]);
    }
  }
  if ((await git(repository.gitDir, 'rev-list', '--count', `refs/heads/${base}..refs/heads/${head}`)) === '0') {
    throw validationFailed('PullRequest', `No commits between ${base} and ${head}`);
  }
  if (repository.issues.filter(isPull).some((p) => p.state === 'open' && p.head === head && p.base === base)) {
    throw validationFailed('PullRequest', `A pull request already exists for ${repository.owner.login}:${head}.`);
  }
  if (asked.draft && !repository.allowsDrafts) {
    throw validationFailed('PullRequest', 'Draft pull requests are not supported in this repository.');
  }

  const pull: Pull = {
    ...asked,
    id: call.world.nextId(),
    number: repository.issues.length + 1,
    body: asked.body ?? null,
    user: found(apiToken(call)).user,
    state: 'open',
    labels: [],
    comments: [],
    head,
    headSha: '',
    baseSha: '',
    mergeSha: null,
  };
  repository.issues.push(pull);
  await refreshPull(repository, pull);
  return { status: 201, body: pullJson(call.world, repository, pull) };
}

/** Knows one mutation. As on GitHub, a refusal is a 200 with `errors`. */
function graphql(call: Call): Reply {
  const token = apiToken(call);
  if (token === undefined) throw new HttpError(401, 'This endpoint requires you to be authenticated.');
  const { query, variables } = input(
    call,
    z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()).default({}) }),
  );
  const refuse = (type: string, message: string): Reply => ({
    status: 200,
    body: { data: null, errors: [{ type, message }] },
  });
  const variable = /markPullRequestReadyForReview\(\s*input:\s*\{\s*pullRequestId:\s*\$(\w+)/.exec(query)?.[1];
  if (variable === undefined) return refuse('UNPROCESSABLE', 'The fake GitHub does not know this query.');

  for (const repository of call.world.repositories) {
    const pull = repository.issues.filter(isPull).find((each) => pullNodeId(each) === variables[variable]);
    if (pull === undefined) continue;
    try {
      authorize(token, repository, 'pull_requests', 'write');
      authorize(token, repository, 'contents', 'write');
    } catch {
      return refuse('FORBIDDEN', 'Resource not accessible by integration');
    }
    pull.draft = false;
    return { status: 200, body: { data: { markPullRequestReadyForReview: { pullRequest: { isDraft: false } } } } };
  }
  return refuse('NOT_FOUND', `Could not resolve to a node with the global id of '${variables[variable]}'`);
}

export const pullRoutes: Routes = {
  'GET /api/v3/repos/:owner/:repo/pulls': list,
  'POST /api/v3/repos/:owner/:repo/pulls': create,
  'GET /api/v3/repos/:owner/:repo/pulls/:number': (call) => {
    const repository = repositoryFor(call, 'pull_requests', 'read');
    return { status: 200, body: pullJson(call.world, repository, pullFor(call, repository)) };
  },
  // REST cannot change `draft`, so the schema drops it.
  'PATCH /api/v3/repos/:owner/:repo/pulls/:number': (call) => {
    const repository = repositoryFor(call, 'pull_requests', 'write');
    const changes = input(call, edit);
    checkBodyLength('Issue', changes.body);
    return { status: 200, body: pullJson(call.world, repository, Object.assign(pullFor(call, repository), changes)) };
  },
  'POST /api/graphql': graphql,
};
