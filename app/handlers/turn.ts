import type { Logger } from 'pino';
import { ForgeError } from '../../forge/model/errors.js';
import type { RunEvent } from '../../forge/model/events.js';
import type { Outcome } from '../../forge/model/roles.js';
import { issueEventSchema } from '../../github/events.js';
import { explainKeys } from '../../github/onboarding.js';
import { issueText, type Order, orderSchema } from '../../github/orders.js';
import { carryOut, reportFailure } from '../../github/run-issue.js';
import { Withdrawal } from '../../github/withdrawal.js';
import type { Turn } from '../work.js';
import { type Context, displayOf, homeOf, isAllowed, NOT_ALLOWED } from './context.js';
import { type AppEvent, readStoredEvent } from './events.js';
import { onboardRepository } from './installations.js';

/**
 * A run that keeps killing the server, say by exhausting its memory, must not do so and be paid for at every start.
 * The runs beside it die as often, and so does any run while a machine is restarted again and again.
 */
const MOST_CRASHES = 8;
const DEADLY = new ForgeError(
  `The server died ${MOST_CRASHES} times in one stage of this run, so it was not resumed again.`,
  "Ask Forgegate's operator to look at its log and memory.",
);

/** Takes an order to its ending. Rejects when it is to be resumed. */
export async function takeTurn(context: Context, turn: Turn): Promise<Outcome | undefined> {
  const { desk, workshop, log } = context;
  const { installation, signal } = turn;
  const stored = readStoredEvent(turn.event);
  const event = stored.type === 'web' ? stored : issueEventSchema.parse(stored);
  const order = orderOf(turn, event);
  const target = { installation, repository: event.repository };
  const holdsTurn = (): Promise<void> => turn.confirm().catch(unlessWithdrawn);
  const display = await displayOf(context, target, holdsTurn);

  const refusal = !isAllowed(context, event.repository.owner) ? NOT_ALLOWED : turn.crashes >= MOST_CRASHES && DEADLY;
  if (refusal && !signal.aborted) return (await reportFailure(display, order, refusal, [])).outcome;

  const { engine, runner, pipeline } = workshop;
  const onEvent = (runEvent: RunEvent): void => logEvent(log, runEvent);
  const means = { ...homeOf(context, target, holdsTurn), engine, runner, signal, onEvent };
  const explain = (error: unknown): unknown => explainKeys(error, workshop.keyring);
  const ending = await carryOut({ ...display, means, pipeline, explain, willRetry: !turn.isLastTry }, order);
  if (ending === undefined) return undefined;
  const { outcome, reason, run, pull } = ending;
  if (run !== undefined && pull !== undefined) await desk.recordPull(event.repository.id, run.name, pull.number);
  log.info({ outcome, reason, pull: pull?.url }, 'The run ended');

  // A large installation gets few onboarding pull requests at once. The other repositories get theirs here.
  if (outcome === 'failed' && run === undefined && order.do === 'start') {
    await onboardRepository(context, target, order.issue).catch((error: unknown) =>
      log.warn({ err: error }, 'Could not open the onboarding pull request'),
    );
  }
  return outcome;
}

/** A worker whose order was withdrawn still has to seal and show the cancel. One that lost its turn writes nothing. */
function unlessWithdrawn(error: unknown): void {
  if (!(error instanceof Withdrawal) || error.isSilent) throw error;
}

function orderOf({ order, receivedAt }: Turn, event: AppEvent): Order {
  if (order !== undefined || event.type !== 'label') return orderSchema.parse(JSON.parse(order ?? 'null'));
  const { issue, sender, label } = event;
  const asked = { issue: issue.number, by: sender.login, label: label.name, askedAt: receivedAt.toISOString() };
  return { version: 1, do: 'start', ...asked, task: issueText(issue, label.name) };
}

function logEvent(log: Logger, { type, ...details }: RunEvent): void {
  const isMilestone = ['run-started', 'stage-sealed', 'stage-rejected', 'decided', 'notice'].includes(type);
  log[isMilestone ? 'info' : 'debug'](details, type);
}
