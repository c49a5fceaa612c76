import { ZodError } from 'zod';
import { isTransient, statusOf } from '../../github/client.js';
import { NoAccess } from '../tokens.js';
import type { Delivery, Handlers, Judged } from '../work.js';
import { checkPull, checkQueue } from './checks.js';
import { type Context, isAllowed } from './context.js';
import { type AppEvent, readStoredEvent } from './events.js';
import { onboardRepository, planOnboarding, stopInstallation } from './installations.js';
import { judgeIssueEvent } from './issues.js';
import { proposeLessons } from './lessons.js';
import { takeTurn } from './turn.js';
import { judgeWebRequest } from './web.js';

export type { Workshop } from './context.js';

/** What the App does about each kind of delivery. */
export function createHandlers(shared: Context): Handlers {
  const contextOf = ({ id, installation, repository, number }: Delivery): Context => ({
    ...shared,
    log: shared.log.child({ delivery: id, installation, repository, number }),
  });
  return {
    async judge(delivery) {
      const context = contextOf(delivery);
      try {
        return await judge(context, delivery, readStoredEvent(delivery.event));
      } catch (error) {
        // What has no status is the database's or git's, and may pass too.
        const mayPass = isTransient(error) || !isFinal(error);
        if (mayPass && !delivery.isLastTry) throw error;
        context.log.error({ err: error }, 'Gave up on a delivery. Label or comment again once the cause is mended');
        return 'undecided';
      }
    },
    carryOut: (turn) => takeTurn(contextOf(turn), turn),
  };
}

function judge(context: Context, delivery: Delivery, event: AppEvent): Promise<Judged> | Judged {
  if (event.type === 'uninstalled') return stopInstallation(context, delivery, event);
  if ('sender' in event) return judgeIssueEvent(context, delivery, event);
  if (!isAllowed(context, event.type === 'installed' ? event.account : event.repository.owner)) return 'ignored';
  switch (event.type) {
    case 'web':
      return judgeWebRequest(context, delivery, event);
    case 'pull':
      return checkPull(context, delivery, event);
    case 'queue':
      return checkQueue(context, delivery, event);
    case 'merged':
      return proposeLessons(context, delivery, event);
    case 'installed':
      return planOnboarding(context, delivery, event);
    case 'onboard':
      return onboardRepository(context, { installation: delivery.installation, repository: event.repository });
  }
}

/** GitHub has said no, or the stored event cannot be read. */
function isFinal(error: unknown): boolean {
  return statusOf(error) !== undefined || error instanceof NoAccess || error instanceof ZodError;
}
