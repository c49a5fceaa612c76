import type { Browser } from 'playwright-core';
import { findBrowser, launchBrowser } from './browser/launch.js';
import { otherOrigin, type Visit, visit } from './browser/visit.js';
import { CheckError } from './errors.js';
import { Client, isHtml, type Reach } from './net/client.js';
import type { Notebook } from './notebook.js';
import { checkSearch } from './search.js';
import { checkPolicies } from './security/csp.js';
import { type Database, databasesIn, probeDatabases, usesFirebaseData } from './security/databases.js';
import { servedPrivateFiles, trackedFiles } from './security/files.js';
import type { KeyFinder } from './security/keys.js';
import { checkTransport } from './security/transport.js';
import { crawl, type Page, pageOf } from './site/crawl.js';
import { collectScripts, type Text } from './site/scripts.js';
import { checkSpeed } from './speed.js';

const MOST_VISITS = 3;

export interface Request extends Reach {
  url: URL;
  pages: number;
  repo?: string;
  /** A path, or `false` for none. */
  browser?: string | false;
  sandbox: boolean;
  skipOrigin: readonly string[];
  probeDatabase?: boolean;
  database: readonly Database[];
  table: readonly string[];
}

export interface Inspection {
  url: URL;
  pages: string[];
  screenshot?: Buffer;
}

interface Tools {
  notebook: Notebook;
  finder: KeyFinder;
  deadline: AbortSignal;
}

/** Runs every check, and writes what it sees into the notebook. Rejects when the site cannot be checked at all. */
export async function inspect(request: Request, { notebook, finder, deadline }: Tools): Promise<Inspection> {
  const program = request.browser === false ? undefined : findBrowser(request.browser, process.env);
  if (request.repo === undefined) notebook.notChecked.add('The repository. --repo looks there for keys and env files.');
  else await finder.search(await trackedFiles(request.repo, notebook));
  const client = new Client(request.url, request, deadline);
  const first = await firstPage(client, request.url);

  await finder.search([{ where: first.path, text: first.reply.body.toString() }]);

  const browser = await openBrowser(program, request, notebook);
  const visits: (Visit | undefined)[] = [];
  let pages: Page[];
  try {
    const open = async (page: Page): Promise<Visit | undefined> =>
      browser && visit(page, { browser, client, finder, notebook, skipOrigin: request.skipOrigin });
    // Alone, so that nothing else slows its load. An app's links appear only once it has run.
    visits.push(await open(first));
    pages = await crawl(client, first, request.pages, { notebook, finder });
    visits.push(...(await Promise.all(pages.slice(1, MOST_VISITS).map(open))));
  } finally {
    await browser?.close();
  }
  if (browser && pages.length > MOST_VISITS)
    notebook.notChecked.add(`In the browser, all but the first ${MOST_VISITS} pages.`);

  const texts = [
    ...pages.map(({ path, reply }) => ({ where: path, text: reply.body.toString() })),
    ...(await collectScripts(
      client,
      pages,
      visits.flatMap((each) => each?.scripts ?? []),
      notebook,
    )),
    ...(await servedPrivateFiles(client, notebook)),
  ];
  await finder.search(texts);
  const scripts = pages.flatMap(({ served }) => served.resources).filter(({ kind }) => kind === 'script');
  for (const { url } of scripts)
    if (!client.mayLoad(url) && !client.isMixed(url) && !request.skipOrigin.includes(url.origin))
      notebook.gap('security', otherOrigin(url.origin));
  await checkTransport(client, request.url, pages, notebook);
  for (const page of pages) checkPolicies(page, notebook);
  await checkDatabases(request, texts, { notebook, finder, deadline });
  await checkSearch(client, pages, notebook);
  await checkSpeed(client, first, visits[0], notebook);
  return { url: first.reply.url, pages: pages.map(({ path }) => path), screenshot: visits[0]?.screenshot };
}

async function firstPage(client: Client, url: URL): Promise<Page> {
  const reply = await client.enter(url);
  if (reply.status !== 200) {
    const fix =
      reply.status === 401 || reply.status === 403
        ? "For a protected preview, pass its host's bypass with --header."
        : 'Give the address of a page that works.';
    throw new CheckError(`${reply.url} answers HTTP ${reply.status}.`, fix);
  }
  if (!isHtml(reply))
    throw new CheckError(`${reply.url} is not a web page.`, "Give the address of the site's first page.");
  return pageOf(reply, client.origin);
}

async function openBrowser(
  program: string | undefined,
  request: Request,
  notebook: Notebook,
): Promise<Browser | undefined> {
  const absent =
    request.browser === false
      ? 'The browser was turned off.'
      : 'No browser was found. Install Chrome, Chromium or Edge, or name one with --browser.';
  const browser = program === undefined ? absent : await launchBrowser(program, request.sandbox);
  if (typeof browser !== 'string') return browser;
  notebook.gap('phone', browser, { isWhole: true });
  notebook.gap('speed', 'Load time and console errors need a browser.');
  return undefined;
}

async function checkDatabases(
  request: Request,
  texts: readonly Text[],
  { notebook, finder, deadline }: Tools,
): Promise<void> {
  const keys = [...finder.keys.values()];
  const databases = request.database.length > 0 ? request.database : databasesIn(texts, keys);
  const isUsed =
    databases.length > 0 || keys.some(({ kind }) => kind.startsWith('Supabase')) || usesFirebaseData(texts, keys);
  if (request.probeDatabase && isUsed && databases.length === 0)
    notebook.gap('security', 'The site has the key of a database, and no address for it. Add --database KIND=URL.');
  else if (request.probeDatabase)
    await probeDatabases(databases, { texts, keys, tables: request.table, notebook, deadline });
  else if (isUsed)
    notebook.gap(
      'security',
      `Whether anyone can read ${databases.map(({ url }) => url).join(', ') || 'its database'} was not tried. If it is yours, add --probe-database.`,
    );
}
