import * as z from 'zod';
import { apiToken, repositoryFor } from '../auth.js';
import { type Call, checkBodyLength, found, input, page, type Routes } from '../http.js';
import { commentJson, issueJson } from '../payloads.js';
import { type Issue, isPull, type Level, type Repository } from '../state.js';

/** The issue that `matches`. On a pull request the same routes need `pull_requests` instead of `issues`. */
function issueFor(
  call: Call,
  level: Level,
  matches = (issue: Issue): boolean => String(issue.number) === call.params.number,
): { repository: Repository; issue: Issue } {
  const issue = found(repositoryFor(call, 'metadata', 'read').issues.find(matches));
  return { repository: repositoryFor(call, isPull(issue) ? 'pull_requests' : 'issues', level), issue };
}

function commentBody(call: Call): string {
  const { body } = input(call, z.object({ body: z.string().min(1) }));
  checkBodyLength('IssueComment', body);
  return body;
}

export const issueRoutes: Routes = {
  'GET /api/v3/repos/:owner/:repo/issues/:number': (call) => {
    const { repository, issue } = issueFor(call, 'read');
    return { status: 200, body: issueJson(call.world, repository, issue) };
  },

  'GET /api/v3/repos/:owner/:repo/issues/:number/comments': (call) =>
    page(
      call,
      issueFor(call, 'read').issue.comments.map((comment) => commentJson(call.world, comment)),
    ),

  'POST /api/v3/repos/:owner/:repo/issues/:number/comments': (call) => {
    const { issue } = issueFor(call, 'write');
    const body = commentBody(call);
    const comment = { id: call.world.nextId(), user: found(apiToken(call)).user, body, history: [body] };
    issue.comments.push(comment);
    return { status: 201, body: commentJson(call.world, comment) };
  },

  // As on GitHub, write access is enough to edit anyone's comment.
  'PATCH /api/v3/repos/:owner/:repo/issues/comments/:id': (call) => {
    const hasId = ({ id }: { id: number }): boolean => String(id) === call.params.id;
    const { issue } = issueFor(call, 'write', ({ comments }) => comments.some(hasId));
    const comment = found(issue.comments.find(hasId));
    comment.body = commentBody(call);
    comment.history.push(comment.body);
    return { status: 200, body: commentJson(call.world, comment) };
  },
};
