import type { Logger } from 'pino';
import type { Probot } from 'probot';
import { type Handler, readBody, sendText } from './http.js';
import { issueName, labellingSchema } from './labelling.js';
import type { Deliveries } from './store/deliveries.js';

export const WEBHOOK_PATH = '/api/github/webhooks';

/** Probot buffers any body before it checks the signature. The longest issue's payload is under a quarter of this. */
const BODY_LIMIT = 2 * 1024 * 1024;

/**
 * Stores each labelling and answers. It asks GitHub nothing: GitHub waits 10 s and never sends a delivery again, so a
 * slow or failed lookup here would lose the request. Workers decide whether it starts a run.
 */
export async function createReceiver(probot: Probot, deliveries: Deliveries, log: Logger): Promise<Handler> {
  probot.on('issues.labeled', async ({ id, payload }) => {
    const parsed = labellingSchema.safeParse(payload);
    if (!parsed.success) {
      const fields = parsed.error.issues.map(({ path }) => path.join('.'));
      log.warn({ delivery: id, fields }, 'Ignored a delivery with missing or malformed fields');
      return;
    }
    const labelling = parsed.data;
    if (labelling.sender.type !== 'User' || labelling.issue.state === 'closed') return;
    const isNew = await deliveries.receive(id, labelling);
    log.debug({ delivery: id, issue: issueName(labelling) }, isNew ? 'Stored a delivery' : 'Ignored a redelivery');
  });
  const verifyAndReceive = await probot.getNodeMiddleware({ path: WEBHOOK_PATH });

  return async (request, response) => {
    const path = request.url?.split('?')[0];
    if (request.method === 'GET' && path === '/ping') return sendText(response, 200, 'PONG');
    if (request.method !== 'POST' || path !== WEBHOOK_PATH) return false;
    const body = await readBody(request, BODY_LIMIT);
    if (body === undefined) return sendText(response, 413, `The body is larger than ${BODY_LIMIT} bytes.`);
    await verifyAndReceive(Object.assign(request, { body }), response);
    return true;
  };
}
