import { readRunNames } from '../../github/policy.js';
import { unlessForbidden } from '../../github/replies.js';
import type { Delivery, Judged } from '../work.js';
import type { Context } from './context.js';
import type { OwnEvent } from './events.js';
import { actOn } from './issues.js';

/** A request from Mission Control goes the way of the label or the comment that would have asked the same. */
export async function judgeWebRequest(context: Context, delivery: Delivery, event: OwnEvent<'web'>): Promise<Judged> {
  const { repository, number: issue, by, request } = event;
  const client = context.app.client({ installation: delivery.installation, repository });
  const { label } = await readRunNames(client);
  const asked = { version: 1, issue, by, label, askedAt: delivery.receivedAt.toISOString() } as const;
  if (request.do === 'start') {
    // So that taking it off cancels the run, as for any other. A bot's label starts nothing.
    const { octokit, owner, repo } = client;
    await octokit
      .request('POST /repos/{owner}/{repo}/issues/{issue_number}/labels', {
        owner,
        repo,
        issue_number: issue,
        labels: [label],
      })
      .catch(unlessForbidden);
    return actOn(context, delivery, repository, { kind: 'order', order: { ...asked, ...request } });
  }
  const { id, text, branch } = request;
  const source = { kind: 'web', id, number: issue } as const;
  return actOn(
    context,
    delivery,
    repository,
    request.do === 'cancel'
      ? { kind: 'cancel', cancellation: { issue, by, label, source, reason: text, mayHaveRun: true } }
      : { kind: 'order', order: { ...asked, do: request.do, text, source, branch } },
  );
}
