import robotsModule from 'robots-parser';
import { SaxesParser } from 'saxes';
import { CheckError } from './errors.js';
import { type Client, fileText, pathOf, resolve } from './net/client.js';
import type { Notebook } from './notebook.js';
import type { Page } from './site/crawl.js';

const robotsParser = robotsModule as unknown as typeof robotsModule.default;

const SEARCH_BOTS = ['Googlebot', 'Bingbot'];
/** They fetch pages in order to answer and cite. Whether to allow those that collect training data is the owner's choice. */
const ANSWER_BOTS = [
  'OAI-SearchBot',
  'ChatGPT-User',
  'Claude-SearchBot',
  'Claude-User',
  'PerplexityBot',
  'Perplexity-User',
];
const TEMPLATE_TITLE = /^(untitled|document|react app|create next app|lovable app|v0 app|vite(\s*\+.*| app)?)$/i;
const LONGEST_TITLE = 70;

export async function checkSearch(client: Client, pages: readonly Page[], notebook: Notebook): Promise<void> {
  const [first] = pages as [Page];
  const at = (path: string): URL => new URL(path, client.origin);
  const [reply, llms] = await Promise.all([client.get(at('/robots.txt')), client.get(at('/llms.txt'))]);
  const robots = robotsParser(at('/robots.txt').href, fileText(reply) ?? '');
  if (reply instanceof CheckError) notebook.gap('search', reply.message);
  else if (reply.status >= 500)
    notebook.found('search/blocked', `/robots.txt gives HTTP ${reply.status}, which crawlers take as a refusal`);
  else if (fileText(reply) === undefined) notebook.found('search/robots', absence('/robots.txt', reply.status));
  const keptOut = (bots: string[]): string =>
    bots.filter((bot) => robots.isDisallowed(first.reply.url.href, bot)).join(', ');
  const [searchers, answerers] = [keptOut(SEARCH_BOTS), keptOut(ANSWER_BOTS)];
  if (searchers) notebook.found('search/blocked', `robots.txt keeps ${searchers} from ${first.path}`);
  if (answerers) notebook.found('search/answer-bots', `robots.txt keeps out ${answerers}`);
  if (isNoindex(first)) notebook.found('search/blocked', `${first.path} says noindex`);
  if (!/^\uFEFF?\s*# \S/.test(fileText(llms) ?? ''))
    notebook.found(
      'search/llms-txt',
      fileText(llms) === undefined ? '/llms.txt is missing' : '/llms.txt does not begin with a # title',
    );
  // A preview's robots.txt names the sitemap under the final address.
  await checkSitemap(
    client,
    at(resolve(robots.getSitemaps()[0] ?? '/sitemap.xml', at('/'))?.pathname.replace(/^\/+/, '/') ?? '/sitemap.xml'),
    notebook,
  );

  const indexed = pages.filter(
    (page) => page === first || (!isNoindex(page) && !robots.isDisallowed(page.reply.url.href, 'Googlebot')),
  );
  for (const page of indexed) checkPage(page, indexed.slice(0, indexed.indexOf(page)), notebook);
  if (indexed.every(({ served, rendered = served }) => rendered.structuredData.length === 0))
    notebook.found('search/structured-data', `No application/ld+json script on ${first.path}`);
}

function absence(path: string, status: number): string {
  return status === 200 ? `${path} gives a page in place of the file` : `${path} gives HTTP ${status}`;
}

function isNoindex({ served, rendered, reply }: Page): boolean {
  return /\bnoindex\b|(^|,)\s*none\b/i.test(
    [
      served.meta.get('robots'),
      rendered?.meta.get('robots'),
      served.meta.get('googlebot'),
      reply.headers['x-robots-tag'],
    ].join(),
  );
}

async function checkSitemap(client: Client, url: URL, notebook: Notebook): Promise<void> {
  const [reply, path] = [await client.get(url), pathOf(url, client.origin)];
  const text = fileText(reply);
  if (text === undefined)
    return notebook.found('search/sitemap', reply instanceof CheckError ? reply.message : absence(path, reply.status));
  // A sitemap may also be a plain list.
  if (/^\s*https?:\/\//.test(text)) return;
  if (path.endsWith('.gz')) return void notebook.notChecked.add("The compressed sitemap's content.");
  const [parser, addresses] = [new SaxesParser(), [] as string[]];
  let content = '';
  parser.on('opentag', () => {
    content = '';
  });
  for (const event of ['text', 'cdata'] as const)
    parser.on(event, (part) => {
      content += part;
    });
  parser.on('closetag', ({ name }) => name === 'loc' && addresses.push(content.trim()));
  try {
    parser.write(text).close();
  } catch {
    return notebook.found('search/sitemap', `${path} is not well-formed XML`);
  }
  const partial = addresses.find((address) => !/^https?:\/\//.test(address));
  if (addresses.length === 0) notebook.found('search/sitemap', `${path} lists no page`);
  else if (partial !== undefined)
    notebook.found('search/sitemap', `${path} lists "${partial}", which is no full address`);
}

/** Search engines run scripts, and so see the rendered page. Link previews and most AI crawlers see the served one. */
function checkPage(page: Page, earlier: readonly Page[], notebook: Notebook): void {
  const { path, served, rendered = served } = page;
  const isEmpty = page.rendered
    ? rendered.characters > 50 && served.characters < rendered.characters / 4
    : served.characters < 20;
  if (isEmpty && served.hasScripts)
    notebook.found(
      'search/needs-scripts',
      `${path} has ${served.characters} characters of text${page.rendered ? `, and ${rendered.characters} after its scripts` : ''}`,
    );
  // Without the browser, the shell of an app would be blamed for all that its scripts add.
  if (isEmpty && served.hasScripts && page.rendered === undefined && earlier.length > 0) return;

  const twin = (read: (outline: typeof served) => string | undefined): string | undefined =>
    earlier.find(
      (other) =>
        read(other.rendered ?? other.served) === read(rendered) &&
        other.served.canonicals[0] !== (served.canonicals[0] ?? ''),
    )?.path;
  const { title, meta, canonicals, headings } = rendered;
  const [sameTitle, sameDescription] = [
    twin((outline) => outline.title),
    twin((outline) => outline.meta.get('description')),
  ];
  if (title === '') notebook.found('search/title', `${path} has none`);
  else if (TEMPLATE_TITLE.test(title)) notebook.found('search/title', `${path} still has "${title}"`);
  else if (title.length > LONGEST_TITLE)
    notebook.found('search/title', `${path} has one of ${title.length} characters`);
  else if (sameTitle) notebook.found('search/title', `${path} has that of ${sameTitle}`);
  if (!meta.get('description')) notebook.found('search/description', `${path} has none`);
  else if (sameDescription) notebook.found('search/description', `${path} has that of ${sameDescription}`);

  const [canonical = ''] = canonicals;
  if (new Set(canonicals).size !== 1) notebook.found('search/canonical', `${path} has ${canonicals.length || 'none'}`);
  else if (!/^https?:\/\//.test(canonical) || !URL.canParse(canonical))
    notebook.found('search/canonical', `${path} has "${canonical}", which is no full address`);
  else if (
    new URL(canonical).pathname === '/' &&
    earlier.length > 0 &&
    !/^\/(index\.html?)?$/.test(page.reply.url.pathname)
  )
    notebook.found('search/canonical', `${path} names the home page`);

  const tops = headings.filter((level) => level === 1).length;
  const jump = headings.findIndex((level, index) => index > 0 && level > (headings[index - 1] as number) + 1);
  if (tops !== 1) notebook.found('search/headings', `${path} has ${tops} h1`);
  else if (jump > 0)
    notebook.found('search/headings', `${path} goes from h${headings[jump - 1]} to h${headings[jump]}`);

  const lacking = ['og:title', 'og:description', 'og:image'].filter((name) => !served.meta.get(name));
  if (lacking.length > 0) notebook.found('search/social', `${path} lacks ${lacking.join(', ')}`);
  else if (!/^https?:\/\//.test(served.meta.get('og:image') ?? ''))
    notebook.found('search/social', `${path} has an og:image with no full address`);
  if (!rendered.structuredData.every(isStructuredData)) notebook.found('search/bad-structured-data', path);
}

function isStructuredData(text: string): boolean {
  try {
    return [JSON.parse(text)].flat().every((item) => item['@context'] && (item['@type'] || item['@graph']));
  } catch {
    return false;
  }
}
