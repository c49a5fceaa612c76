import type { BrowserContext, Route } from 'playwright-core';
import { CheckError } from '../errors.js';
import type { Client } from '../net/client.js';
import type { Reply } from '../net/send.js';

const MOST_REQUESTS = 400;
/** The body has been decoded, so these no longer describe it. */
const STALE_HEADERS = /^(content-encoding|content-length|transfer-encoding|connection)$/;

export interface Traffic {
  replies: Reply[];
  scripts: URL[];
  /** The addresses of its images, fonts, scripts and stylesheets. */
  files: string[];
  /** What the page asked of other origins, and was refused. */
  refused: { url: URL; type: string }[];
  /** Why scripts and stylesheets of its own did not load. */
  failures: string[];
}

/** Answers every request of the browser's through the client, whose origin and bounds then hold for it too. */
export async function relay(context: BrowserContext, client: Client): Promise<Traffic> {
  const traffic: Traffic = { replies: [], scripts: [], files: [], refused: [], failures: [] };
  let requests = 0;
  const answer = async (route: Route): Promise<void> => {
    const request = route.request();
    const [url, type] = [new URL(request.url()), request.resourceType()];
    requests += 1;
    if (!client.mayLoad(url)) traffic.refused.push({ url, type });
    if (requests === MOST_REQUESTS) traffic.failures.push(`The page made more than ${MOST_REQUESTS} requests.`);
    if (!client.mayLoad(url) || requests > MOST_REQUESTS || type === 'media' || type === 'eventsource')
      return route.abort('blockedbyclient');
    const sending = {
      method: request.method(),
      headers: await request.allHeaders(),
      body: request.postDataBuffer() ?? undefined,
    };
    const reply = await client.attempt(url, sending);
    if (reply instanceof CheckError) {
      if (/^(document|script|stylesheet)$/.test(type)) traffic.failures.push(reply.message);
      return route.abort('blockedbyclient');
    }
    traffic.replies.push(reply);
    if (type === 'script') traffic.scripts.push(reply.url);
    if (/^(image|font|script|stylesheet)$/.test(type)) {
      client.keep(url, reply);
      if (url.pathname !== '/favicon.ico') traffic.files.push(reply.url.href);
    }
    // The browser is not told of a redirect, so it would look for this script's imports in the wrong folder.
    if (
      type === 'script' &&
      new URL('.', url).href !== new URL('.', reply.url).href &&
      /(from|import)\s*\(?["']\.\.?\//.test(reply.body.toString())
    )
      traffic.failures.push(
        `${url} redirects to a module in another folder, which cannot be run here. Link to ${reply.url} itself.`,
      );
    // A Location that reached the browser would be followed without asking us.
    const sent = Object.entries(reply.headers).filter(([name]) => !STALE_HEADERS.test(name) && name !== 'location');
    const headers = Object.fromEntries(sent.map(([name, value]) => [name, [value].flat().join('\n')]));
    return route.fulfill({ status: reply.status, headers, body: reply.body });
  };
  // A request can outlive its page, or the check.
  await context.route(/^https?:/, (route) => answer(route).catch(() => {}));
  await context.routeWebSocket(/./, () => {});
  return traffic;
}
