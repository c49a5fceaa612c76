import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { findProgram } from './programs.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const SIZES = { wide: { width: 1280, height: 860 }, phone: { width: 375, height: 740 } };

let browser: Promise<Browser> | undefined;
const complaints: string[] = [];
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(async () => (await browser)?.close());

/** A page with cookies of its own. The test fails if it throws, breaks its CSP, opens a dialog or leaves loopback. */
export async function newPage(): Promise<Page> {
  browser ??= chromium.launch({ executablePath: findProgram('chromium'), args: ['--disable-quic'] });
  const page = await (await (await browser).newContext({ viewport: SIZES.wide })).newPage();
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => complaints.push(String(error)));
  page.on('dialog', (dialog) => complaints.push(`A dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && complaints.push(message.text()));
  page.on(
    'request',
    (request) => /^(http:\/\/127\.0\.0\.1:|file:)/.test(request.url()) || complaints.push(request.url()),
  );
  return page;
}

/** Opens the one fold whose summary holds `label`. A click alone ends before the fold has made its content. */
export async function unfold(label: Locator): Promise<void> {
  await label.click();
  await label.locator('xpath=ancestor-or-self::summary/following-sibling::*[1]').waitFor();
}

/** Fails if there is none. */
export async function unfoldAll(labels: Locator): Promise<void> {
  await labels.first().waitFor();
  for (const label of await labels.all()) await unfold(label);
}

/**
 * At both widths and in both colour schemes: axe finds nothing serious, and nothing is wider than the screen. With
 * SCREENSHOTS set to a folder, it leaves a picture of each there.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  await page.evaluate(AXE);
  const faults: string[] = [];
  for (const [size, colorScheme] of [
    ['phone', 'dark'],
    ['phone', 'light'],
    ['wide', 'dark'],
    ['wide', 'light'],
  ]) {
    await page.setViewportSize(SIZES[size]);
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const found = await page.evaluate(`(async () => {
      for (const frame of [1, 2, 3]) await new Promise(requestAnimationFrame);
      const { violations } = await axe.run({ preload: false });
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      const overflow = document.documentElement.scrollWidth > innerWidth ? ['it is wider than the screen'] : [];
      return [...overflow, ...serious.map(({ id, nodes }) => id + ': ' + nodes[0].html + nodes[0].failureSummary)];
    })()`);
    faults.push(...found.map((fault) => `${name}, ${size}, ${colorScheme}: ${fault}`));
    const folder = process.env.SCREENSHOTS;
    if (folder)
      await page.screenshot({
        path: join(folder, `${name}-${size}-${colorScheme}.png`),
        fullPage: true,
        caret: 'initial',
      });
  }
  expect(faults).toEqual([]);
}
