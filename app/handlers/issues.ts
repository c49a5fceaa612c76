import { cancelIssue } from '../../github/cancel.js';
import { type IssueEvent, numberOf } from '../../github/events.js';
import type { Display } from '../../github/host.js';
import { interpret, type Reading } from '../../github/interpret.js';
import { readRunNames } from '../../github/policy.js';
import { sameLabel } from '../../github/present.js';
import { explainUnserved } from '../../github/refusal.js';
import { unlessForbidden } from '../../github/replies.js';
import type { Delivery, Judged } from '../work.js';
import { checkPull } from './checks.js';
import { type Context, displayOf, homeOf, isAllowed, NOT_ALLOWED } from './context.js';

/** Queues what a label, a command or a review asks for. A cancel waits for no turn, and is done here. */
export async function judgeIssueEvent(context: Context, delivery: Delivery, event: IssueEvent): Promise<Judged> {
  const { desk, log } = context;
  const { installation, receivedAt } = delivery;
  const { repository } = event;
  const target = { installation, repository };
  const display = await displayOf(context, target);
  // Through an issue template anyone can label, as often as they like. Each is told once a day at most.
  const mayExplain = async (): Promise<boolean> => !(await desk.wasRefusedLately(repository.id, event.sender.login));
  if (!isAllowed(context, repository.owner)) return refuseAccount(display, event, mayExplain);

  const reading = await interpret({ ...display, receivedAt, mayExplain }, event);
  if (reading.waivedOn !== undefined) {
    const pull = { type: 'pull', repository, number: reading.waivedOn, isAskedAgain: false } as const;
    // An installation that has not granted `checks` still gets its run resumed.
    await checkPull(context, delivery, pull).catch(unlessForbidden);
  }
  if (reading.kind === 'refused') log.info({ sender: event.sender.login }, 'Refused someone without write access');
  return actOn(context, delivery, repository, reading);
}

export async function actOn(
  context: Context,
  { id, installation }: Delivery,
  repository: IssueEvent['repository'],
  reading: Reading,
): Promise<Judged> {
  const { desk, log } = context;
  const target = { installation, repository };
  if (reading.kind === 'order') {
    const { order } = reading;
    const isQueued = await desk.admit(id, {
      issue: order.issue,
      order: JSON.stringify(order),
      alone: order.do === 'start',
    });
    log.info({ order: order.do, by: order.by }, isQueued ? 'Queued an order' : 'Ignored a label on a live run');
    return isQueued ? 'admitted' : 'ignored';
  }
  if (reading.kind === 'cancel') {
    const { issue, by, reason } = reading.cancellation;
    const scope = { installation, repository: repository.id, issue };
    const stopped = await desk.withdraw(id, scope, { by, reason, isSilent: false });
    const display = await displayOf(context, target);
    const isCancelled = await cancelIssue({ ...display, home: homeOf(context, target) }, reading.cancellation, stopped);
    if (isCancelled) log.info({ by }, 'Cancelled a run');
    return 'handled';
  }
  return reading.kind === 'answered' ? 'handled' : reading.kind;
}

async function refuseAccount(display: Display, event: IssueEvent, mayExplain: () => Promise<boolean>): Promise<Judged> {
  const asks =
    event.type === 'command' ||
    (event.type === 'label' && sameLabel(event.label.name, (await readRunNames(display.client)).label));
  if (!asks) return 'ignored';
  if (await mayExplain()) await explainUnserved(display, numberOf(event), NOT_ALLOWED).catch(display.onCommentError);
  return 'refused';
}
