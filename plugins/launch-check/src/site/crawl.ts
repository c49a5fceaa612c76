import { CheckError } from '../errors.js';
import { type Client, isHtml, isText, LeavesOrigin, pathOf } from '../net/client.js';
import { type Reply, TooLarge } from '../net/send.js';
import type { Notebook } from '../notebook.js';
import type { KeyFinder } from '../security/keys.js';
import { type Outline, outlineOf } from './outline.js';

const MOST_ADDRESSES = 100;
/** Some apps act on a GET. */
const ACTS = /(^|\/)(log[_-]?out|sign[_-]?out|delete|remove|destroy|unsubscribe)(\/|$|\.)/i;
/** The page is there, and will not show itself to a robot. */
const GUARDED = [401, 403, 405, 429];

export interface Page {
  path: string;
  reply: Reply;
  /** As it is served, which is all that most crawlers see. */
  served: Outline;
  /** After its scripts have run, if it was opened in the browser. */
  rendered?: Outline;
}

export function pageOf(reply: Reply, origin: string): Page {
  return { path: pathOf(reply.url, origin), reply, served: outlineOf(reply.body.toString(), reply.url) };
}

/** Follows the site's own links from the first page, and notes those that are broken. */
export async function crawl(
  client: Client,
  first: Page,
  most: number,
  { notebook, finder }: { notebook: Notebook; finder: KeyFinder },
): Promise<Page[]> {
  const pages = [first];
  const seen = new Set([first.reply.url.href]);
  let [unread, untried] = [0, 0];
  for (const page of pages) {
    const outlines = [page.served, ...(page.rendered ? [page.rendered] : [])];
    const all = outlines.flatMap((outline) => outline.links);
    const links = all.filter(({ pathname }) => !ACTS.test(pathname));
    if (links.length < all.length) notebook.notChecked.add('Links that would sign out, delete or unsubscribe.');
    const files = outlines.flatMap(({ resources }) => resources);
    const image = page.served.meta.get('og:image') ?? '';
    const addresses = [
      ...files.map(({ url }) => url),
      ...(URL.canParse(image) ? [new URL(image)] : []),
      ...links,
    ].filter(({ origin, href }) => {
      if (origin !== client.origin || seen.has(href)) return false;
      seen.add(href);
      untried += seen.size > MOST_ADDRESSES ? 1 : 0;
      return seen.size <= MOST_ADDRESSES;
    });
    const replies = await Promise.all(
      addresses.map((url) => (isDownload(url) ? client.attempt(url, { statusOnly: true }) : client.get(url))),
    );
    for (const [index, reply] of replies.entries()) {
      const url = addresses[index] as URL;
      const fault = faultOf(
        reply,
        files.some((file) => file.url.href === url.href && file.kind !== 'other'),
      );
      if (fault !== undefined)
        notebook.found('search/broken-link', `${page.path} points to ${pathOf(url, client.origin)}: ${fault}`);
      if (reply instanceof CheckError || reply.status !== 200) continue;
      if (isText(reply)) await finder.search([{ where: pathOf(url, client.origin), text: reply.body.toString() }]);
      if (!isHtml(reply) || !links.includes(url)) continue;
      if (reply.url.origin !== client.origin || pages.some((each) => each.reply.url.pathname === reply.url.pathname))
        continue;
      if (pages.length < most) pages.push(pageOf(reply, client.origin));
      else unread += 1;
    }
  }
  if (unread > 0) notebook.notChecked.add(`${unread} more linked pages, beyond --pages.`);
  if (untried > 0) notebook.notChecked.add(`${untried} more links and files, beyond the first ${MOST_ADDRESSES}.`);
  notebook.notChecked.add('Pages behind a sign-in or that nothing links to, and links to other sites.');
  return pages;
}

function isDownload({ pathname }: URL): boolean {
  return /\.(mp[34]|m4[av]|wav|ogg|flac|webm|mov|zip|gz|dmg|exe|apk|pdf)$/i.test(pathname);
}

function faultOf(reply: Reply | CheckError, isFile: boolean): string | undefined {
  if (reply instanceof CheckError)
    return reply instanceof LeavesOrigin || reply instanceof TooLarge ? undefined : reply.message;
  if (reply.status >= 400 && !GUARDED.includes(reply.status)) return `HTTP ${reply.status}`;
  return isFile && reply.status === 200 && isHtml(reply) ? 'a page came in place of the file' : undefined;
}
