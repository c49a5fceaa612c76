import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page as Tab } from 'playwright-core';
import * as z from 'zod';
import { messageOf } from '../errors.js';
import { type Client, isText, pathOf } from '../net/client.js';
import type { Notebook } from '../notebook.js';
import type { KeyFinder } from '../security/keys.js';
import type { Page } from '../site/crawl.js';
import { outlineOf } from '../site/outline.js';
import { hideText, holdServiceWorkers, measureLayout, watchShifts } from './in-page.js';
import { relay, type Traffic } from './relay.js';

const PHONE = { viewport: { width: 375, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
const USER_AGENT =
  'Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36 launch-check';
const SECONDS = 25;
const LARGEST_SHIFT = 0.1;
/** With many more, it would use up the time that a page is given. */
const MOST_ELEMENTS_FOR_AXE = 10_000;
/** The browser is given no video or sound. */
const MEDIA_WITHHELD = /no supported source/;
const MOST_ERRORS = 20;
/** Our own doing, or reported as a broken link or mixed content. */
const NOT_THE_CONSOLES = /Failed to load resource|ERR_BLOCKED_BY_CLIENT|^Mixed Content/;

/** The page could have changed the functions that measured it. */
const faults = z.array(z.string()).max(100);
const layoutSchema = z.object({ overflow: faults, clipped: faults, overlap: faults, tiny: faults, shift: z.number() });
const AXE_RUN = `axe.run({ runOnly: ['color-contrast', 'target-size'], resultTypes: ['violations'], preload: false, iframes: false })
  .then(({ violations }) => violations.flatMap(({ id, nodes }) => nodes.slice(0, 10).map((node) => [id, String(node.target), node.any[0]?.data?.contrastRatio ?? 0])))`;
const axeSchema = z.array(z.tuple([z.string(), z.string(), z.number()])).max(100);

export interface Visit extends Traffic {
  loadMs: number;
  screenshot: Buffer;
}

interface Means {
  browser: Browser;
  client: Client;
  finder: KeyFinder;
  notebook: Notebook;
  /** Origins whose files the user has declared to be no part of the site. */
  skipOrigin: readonly string[];
}

/** Opens a page as a phone would, and gives it its `rendered` outline. `undefined` when that could not be done. */
export async function visit(page: Page, means: Means): Promise<Visit | undefined> {
  const { browser, client, notebook } = means;
  const context = await browser.newContext({
    ...PHONE,
    userAgent: USER_AGENT,
    serviceWorkers: 'block',
    acceptDownloads: false,
  });
  const ended = new AbortController();
  try {
    const traffic = await relay(context, client);
    // A script that never yields would hold every question to the page for ever.
    const stuck = sleep(SECONDS * 1000, undefined, { signal: AbortSignal.any([ended.signal, client.deadline]) }).then(
      () => {
        throw new Error(`it did not settle within ${SECONDS} s`);
      },
    );
    return { ...traffic, ...(await Promise.race([look(await context.newPage(), page, traffic, means), stuck])) };
  } catch (error) {
    client.deadline.throwIfAborted();
    for (const area of ['phone', 'speed'] as const)
      notebook.gap(area, `The browser could not measure ${page.path}: ${messageOf(error)}.`);
    return undefined;
  } finally {
    ended.abort();
    await context.close();
  }
}

async function look(
  tab: Tab,
  page: Page,
  traffic: Traffic,
  means: Means,
): Promise<Pick<Visit, 'loadMs' | 'screenshot'>> {
  const { finder, notebook } = means;
  const { path } = page;
  const [thrown, logged] = [[] as string[], [] as string[]];
  tab.on('pageerror', (error) => thrown.length < MOST_ERRORS && thrown.push(messageOf(error)));
  tab.on(
    'console',
    (message) => message.type() === 'error' && logged.length < MOST_ERRORS && logged.push(message.text()),
  );
  await tab.addInitScript(watchShifts);
  await tab.addInitScript(holdServiceWorkers);
  await tab.goto(page.reply.url.href, { waitUntil: 'load', timeout: 0 });
  await tab.waitForLoadState('networkidle', { timeout: 3000 }).catch(() => {});
  if (!tab.url().startsWith(`${means.client.origin}/`)) throw new Error('its script goes to another origin');
  const loadMs = z.number().parse(await tab.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart"));

  const html = await tab.content();
  page.rendered = outlineOf(html, new URL(tab.url()));
  const { origin } = means.client;
  await finder.search([
    ...traffic.replies.filter(isText).map(({ url, body }) => ({ where: pathOf(url, origin), text: body.toString() })),
    { where: `${path} after its scripts`, text: html },
    { where: `the console of ${path}`, text: [...thrown, ...logged].join('\n') },
  ]);
  const ownFrames = tab
    .frames()
    .filter((frame) => frame.url().startsWith(`${origin}/`) || frame.url() === 'about:srcdoc');
  for (const frame of ownFrames) await frame.evaluate(hideText, finder.secrets());
  await measure(tab, page, notebook);

  const isHindered = noteMissing(traffic, path, means);
  // An error may come of what we kept from the page, and must not then fail the site.
  for (const text of thrown.filter((each) => !MEDIA_WITHHELD.test(each)))
    notebook.found(
      isHindered ? 'speed/console' : 'speed/script-error',
      `${path}: ${text}${isHindered ? ' (other origins were not loaded)' : ''}`,
    );
  for (const text of logged.filter((each) => !NOT_THE_CONSOLES.test(each)))
    notebook.found('speed/console', `${path}: ${text}`);
  for (const { url, status } of traffic.replies)
    if (status === 404 && traffic.files.includes(url.href))
      notebook.found('search/broken-link', `${path} points to ${pathOf(url, origin)}: HTTP 404`);
    else if (status >= 500 || (status === 404 && url.pathname !== '/favicon.ico'))
      notebook.found('speed/console', `${path}: ${url.pathname} gave HTTP ${status}`);
  return { loadMs, screenshot: await tab.screenshot({ type: 'jpeg', quality: 80, animations: 'disabled' }) };
}

async function measure(tab: Tab, { path, rendered }: Page, notebook: Notebook): Promise<void> {
  const viewport = rendered?.meta.get('viewport');
  if (!/width\s*=\s*device-width/i.test(viewport ?? ''))
    notebook.found('phone/viewport', `${path} has ${viewport ? `"${viewport}"` : 'no viewport tag'}`);
  if (/user-scalable\s*=\s*(no|0)|maximum-scale\s*=\s*[01](?!\d)/i.test(viewport ?? ''))
    notebook.found('phone/zoom', `${path} has "${viewport}"`);

  const { overflow, clipped, overlap, tiny, shift } = layoutSchema.parse(await tab.evaluate(measureLayout));
  const seen = {
    'phone/overflow': overflow,
    'phone/clipped': clipped,
    'phone/overlap': overlap,
    'phone/tap-size': tiny,
  };
  for (const rule of Object.keys(seen) as (keyof typeof seen)[])
    for (const fault of seen[rule]) notebook.found(rule, `${path}: ${fault}`);
  if (shift > LARGEST_SHIFT)
    notebook.found('phone/layout-shift', `${path} shifts by ${shift.toFixed(2)}, and up to ${LARGEST_SHIFT} is good`);

  if (z.number().parse(await tab.evaluate("document.querySelectorAll('*').length")) > MOST_ELEMENTS_FOR_AXE)
    return void notebook.notChecked.add(`Contrast and the spacing of controls on ${path}, which is too long.`);
  await tab.evaluate(`${await readFile(new URL('./axe.min.js', import.meta.url), 'utf8')}\n;0`);
  for (const [id, target, ratio] of axeSchema.parse(await tab.evaluate(AXE_RUN))) {
    if (id === 'color-contrast') notebook.found('phone/contrast', `${path}: ${target} has ${ratio} to 1`);
    else notebook.found('phone/tap-size', `${path}: ${target} is small, and close to another`);
  }
}

/** Whether the page ran without something that it asked for. */
function noteMissing({ refused, failures }: Traffic, path: string, { client, notebook, skipOrigin }: Means): boolean {
  for (const why of failures) notebook.gap('phone', why);
  for (const { url, type } of refused) {
    if (client.isMixed(url)) notebook.found('security/mixed-content', `${path} uses ${url}`);
    else if (/^(script|stylesheet)$/.test(type) && !skipOrigin.includes(url.origin))
      notebook.gap('phone', otherOrigin(url.origin));
    else notebook.notChecked.add(`What the site loads from ${url.origin}.`);
  }
  return (
    failures.length > 0 ||
    refused.some(
      ({ url, type }) =>
        !client.isMixed(url) && !skipOrigin.includes(url.origin) && !/^(image|font|media|stylesheet)$/.test(type),
    )
  );
}

export function otherOrigin(origin: string): string {
  return `Code from ${origin} was not loaded. Add --allow-origin ${origin}, or --skip-origin if the site does not depend on it.`;
}
