import { sha256Hex } from '../../../forge/ledger/envelope.js';
import { describeError } from '../../../forge/model/errors.js';
import { acceptedSchema, decisionBody, type Issue, issueQuery, issueSchema, startBody } from '../../../web/api.js';
import { needsReason } from '../../../web/vocabulary.js';
import { type AuditEntry, recordAudit } from '../../store/audit.js';
import { dismissRun } from '../../store/run-search.js';
import type { Access } from '../host.js';
import { describeRun, placeNamed, placeOfRun, visibleRun } from '../lookup.js';
import { Refusal } from '../refusal.js';
import { type Call, type Route, route } from '../route.js';

const QUEUED = 'It is queued. If it cannot be done, Forgegate says why on the issue.';

/** The entry is written before anything is done, so nothing is ever done without one. */
async function audited(
  { db, who, gatekeeper }: Call,
  place: Access,
  what: Pick<AuditEntry, 'action' | 'detail' | 'run'>,
  act: (id: number) => Promise<void>,
): Promise<void> {
  if (!(await gatekeeper.mayWrite(who, place)))
    throw new Refusal(403, `You cannot write to ${place.name}.`, 'Ask someone who can.');
  const entry = { actor: who.name, via: who.via, repository: place.key, place: place.name, ...what };
  await act(await recordAudit(db, { ...entry, action: `ask to ${what.action}` })).catch(async (error: unknown) => {
    await recordAudit(db, { ...entry, action: `could not ${what.action}`, detail: describeError(error) });
    throw error;
  });
}

async function issueOf({ host }: Call, place: Access, number: number): Promise<Issue> {
  const { title, body } = await host.issue(place, number);
  return { title, body, digest: sha256Hex(JSON.stringify([title, body])) };
}

export const decisionRoutes: Route[] = [
  route({
    method: 'POST',
    path: '/runs/{id}/decisions',
    name: 'decide',
    summary: "Asks for one of the run's `actions`",
    role: 'maintainer',
    body: decisionBody,
    answer: acceptedSchema,
    status: 202,
    async handle(call) {
      const { db, who, host, id, body } = call;
      const { action, reason } = body;
      const run = await visibleRun(call, id);
      const place = placeOfRun(who, run);
      const { state, actions } = await describeRun(call, run);
      if (place.canWrite && !actions.includes(action))
        throw new Refusal(
          409,
          `You cannot ${action} this run, which is ${state}.`,
          `You can ${actions.join(' or ')} it.`,
        );
      if (needsReason(action) && reason === '')
        throw new Refusal(422, `To ${action} a run takes a reason.`, 'Give one.');

      await audited(call, place, { action, detail: reason, run: id }, async (entry) => {
        if (action === 'dismiss') return dismissRun(db, id);
        const text =
          action === 'reject'
            ? `Rejected: ${reason}`
            : action === 'approve'
              ? reason || 'Approved in Mission Control.'
              : reason;
        return host.decide(place, run.summary, who.name, {
          do: action === 'reject' ? 'cancel' : action,
          id: entry,
          text,
        });
      });
      return { message: action === 'dismiss' ? 'It has left the queue.' : QUEUED };
    },
  }),
  route({
    method: 'GET',
    path: '/issue',
    name: 'getIssue',
    summary: 'An open issue, as a run would be given it',
    role: 'maintainer',
    query: issueQuery,
    answer: issueSchema,
    handle: (call) => issueOf(call, placeNamed(call.who, call.query.repository), call.query.issue),
  }),
  route({
    method: 'POST',
    path: '/runs',
    name: 'startRun',
    summary: 'Starts a run on an open issue',
    role: 'maintainer',
    body: startBody,
    answer: acceptedSchema,
    status: 202,
    async handle(call) {
      const { repository, issue, pipeline, digest } = call.body;
      const place = placeNamed(call.who, repository);
      const { title, body, ...now } = await issueOf(call, place, issue);
      // Its author, who may be anyone, could have edited it since it was read.
      if (digest !== undefined && digest !== now.digest)
        throw new Refusal(409, `Issue ${issue} has been edited since you read it.`, 'Read it again.');
      await audited(call, place, { action: 'start', detail: `#${issue} ${title}` }, () =>
        call.host.start(place, issue, call.who.name, { title, body, pipeline }),
      );
      return { message: QUEUED };
    },
  }),
];
