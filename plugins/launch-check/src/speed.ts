import type { Visit } from './browser/visit.js';
import { CheckError } from './errors.js';
import { type Client, isText, pathOf } from './net/client.js';
import type { Reply } from './net/send.js';
import type { Notebook } from './notebook.js';
import type { Page } from './site/crawl.js';

const HEAVIEST_PAGE = 2_000_000;
const SLOWEST_LOAD_MS = 3000;
/** Below this, compression saves less than one round trip carries. */
const WORTH_COMPRESSING = 14_000;
const MOST_STYLESHEETS = 4;

const kilobytes = (bytes: number): string => `${Math.round(bytes / 1000).toLocaleString('en')} kB`;

/** With no visit, the files are those that the HTML names. */
export async function checkSpeed(
  client: Client,
  page: Page,
  visit: Visit | undefined,
  notebook: Notebook,
): Promise<void> {
  const { path, served } = page;
  const name = ({ url }: Pick<Reply, 'url'>): string => pathOf(url, client.origin);
  const named = new Map(served.resources.filter(({ url }) => client.mayLoad(url)).map(({ url }) => [url.href, url]));
  const fetched = visit?.replies ?? [
    page.reply,
    ...(await Promise.all([...named.values()].slice(0, 100).map((url) => client.get(url)))),
  ];
  const replies = fetched
    .filter((reply): reply is Reply => !(reply instanceof CheckError))
    .sort((a, b) => b.bytes - a.bytes);

  const weight = replies.reduce((sum, { bytes }) => sum + bytes, 0);
  const heaviest = replies.slice(0, 3).map((reply) => `${name(reply)} ${kilobytes(reply.bytes)}`);
  if (weight > HEAVIEST_PAGE)
    notebook.found('speed/weight', `${path} loads ${kilobytes(weight)}: ${heaviest.join(', ')}`);
  for (const reply of replies) {
    if (isText(reply) && reply.bytes > WORTH_COMPRESSING && reply.bytes === reply.body.length)
      notebook.found('speed/compression', `${name(reply)}, ${kilobytes(reply.bytes)}`);
  }
  const blocking = served.resources.filter(({ blocks }) => blocks);
  const styles = blocking.filter(({ kind }) => kind === 'style').length;
  for (const script of blocking.filter(({ kind }) => kind === 'script'))
    notebook.found('speed/blocking', `The script ${name(script)}, in the head`);
  if (styles > MOST_STYLESHEETS) notebook.found('speed/blocking', `${styles} stylesheets on ${path}`);

  if (visit === undefined) return;
  const slowest = replies.toSorted((a, b) => b.ms - a.ms)[0];
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
  if (visit.loadMs > SLOWEST_LOAD_MS)
    notebook.found(
      'speed/load-time',
      `${path} took ${seconds(visit.loadMs)}${slowest ? `; ${name(slowest)} took ${seconds(slowest.ms)}` : ''}`,
    );
}
