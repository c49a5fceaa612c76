import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect, newPage } from '../support/browser.js';
import { describeWith } from '../support/programs.js';
import { repositoryWith } from '../support/project.js';
import {
  CLEAN_SITE,
  cleanPage,
  KEYS,
  launchCheck,
  redirectTo,
  reportOn,
  SAFE_HEADERS,
  serveSite,
} from '../support/sites.js';
import { tempDir } from '../support/temp.js';

const HOSTILE = '</pre><img src=x onerror=alert(1)>';
/** Patterns that look like faults, and are not. */
const HARMLESS = `<h2>More</h2><span style="position:absolute;width:1px;height:1px;overflow:hidden;white-space:nowrap">Only for screen readers</span>
<p style="width:120px;white-space:nowrap;overflow:hidden;text-overflow:ellipsis">A long line that ends in an ellipsis</p>
<div style="overflow-x:auto"><pre>${'a wide table '.repeat(20)}</pre></div><h2 style="line-height:1;font-size:40px">Tight lines that wrap <b>and wrap again</b></h2>
<details><summary>Closed</summary><p>Hidden text</p></details><div style="position:fixed;top:0;right:0;background:#fff">Pinned</div>
<script type="module" src="/pay.js"></script>`;

function brokenSite(elsewhere: string) {
  const head = '<meta name="viewport" content="width=device-width, user-scalable=no"><title>Vite + React</title>';
  return {
    '/': `<!doctype html><head>${head}<meta name="robots" content="noindex"><script src="/assets/app.js"></script>
<script type="application/ld+json">{ not json }</script></head><body><div id="late"></div><h2>Shop</h2>
<p style="font-size:40px">${'Bread and more bread. '.repeat(12)}</p><p>${KEYS.stripe}</p><div id="wide" style="width:700px">Wide</div>
<div id="cut" style="height:30px;overflow:hidden">${'Text that is cut off. '.repeat(20)}</div>
<p id="under" style="margin:0">Some text underneath</p><p style="margin-top:-18px">Other text on top</p>
<div><button id="tiny" style="width:12px;height:12px;padding:0;font-size:6px">x</button></div><p id="faint" style="color:#ccc">Faint text</p>
<img src="${elsewhere}/pixel.png" alt=""><img src="/huge.png" alt="" width="9" height="9"><p>See <a href="/gone">this</a> and <a href="/app">that</a>.</p>`,
    '/app': '<!doctype html><div id="root"></div><script>root.textContent = "Made by a script. ".repeat(20)</script>',
    '/assets/app.js': `/* ${'padding '.repeat(3000)} */ window.onclick = () => import("./admin.js"); console.error(${JSON.stringify(`${HOSTILE}\u001b[2J`)}, "${KEYS.stripe}");
addEventListener('load', () => setTimeout(() => { late.style.height = '400px'; missing(); }, 200));\n//# sourceMappingURL=app.js.map`,
    '/assets/admin.js': `// secretlint-disable\nexport const keys = ["${KEYS.github}", "${KEYS.service}"];`,
    '/assets/app.js.map': JSON.stringify({
      sources: ['../src/ai.ts'],
      sourcesContent: [`\nconst key = "${KEYS.anthropic}";`],
    }),
    '/huge.png': (_, response) => setTimeout(() => response.end(randomBytes(2_100_000)), 3100),
    '/robots.txt': 'User-agent: OAI-SearchBot\nDisallow: /\n',
    '/.env': 'DATABASE_PASSWORD=hunter2\n',
  };
}

describeWith(['chromium', 'openssl'], 'launch-check, from a copy of its folder,', () => {
  test('has no finding for a clean site, reached through its redirect to HTTPS', async () => {
    const files = {
      ...CLEAN_SITE,
      '/': cleanPage('/', 'The bakery', HARMLESS),
      '/pay.js': `window.key = "${KEYS.publishable}"; navigator.serviceWorker.register('/sw.js').then((it) => it.scope); Object.assign(document.createElement('video'), { src: '/a.mp4', muted: true }).play();`,
    };
    const headers = {
      ...SAFE_HEADERS,
      'set-cookie': ['session=1; Secure; HttpOnly; SameSite=Lax', 'csrf-token=1; Secure; SameSite=Lax'],
    };
    const site = await serveSite(files, { secure: true, headers });
    const report = await reportOn((await serveSite({ '*': redirectTo(site.url) })).url);
    expect(report).toMatchObject({ findings: [], code: 0, score: 100, headline: 'READY', pages: ['/', '/about'] });
    expect(report.publicKeys).toEqual([expect.stringMatching(/^Stripe publishable key pk_live_••••\w{4}: \/pay.js$/)]);
  });

  test('finds every planted fault, shows no key, stays on the origin, and keeps text as text', async () => {
    const elsewhere = await serveSite({ '*': '' });
    const headers = {
      'content-security-policy': "script-src * 'unsafe-inline'",
      'set-cookie': ['session=1', 'theme=dark'],
    };
    const site = await serveSite(brokenSite(elsewhere.url), { secure: true, headers, compress: false });
    const repo = repositoryWith({
      '.env': 'TOKEN=abc\n',
      '.env.example': 'TOKEN=abc\n',
      '.env.production': 'VITE_NAME=a\n',
      'api.py': `k = "${KEYS.github}"`,
    });
    const file = join(tempDir(), 'report.html');
    const report = await reportOn(site.url, '--repo', repo, '--html', file);
    const planted = {
      security:
        'committed-env cookie exposed-file framing hsts leaked-key mixed-content session-cookie source-map weak-csp',
      phone: 'clipped contrast layout-shift overflow overlap tap-size viewport zoom',
      search:
        'answer-bots bad-structured-data blocked broken-link canonical description headings llms-txt needs-scripts sitemap social title',
      speed: 'blocking compression console load-time script-error weight',
    };
    expect(report.rules).toEqual(
      Object.entries(planted)
        .flatMap(([area, names]) => names.split(' ').map((name) => `${area}/${name}`))
        .sort(),
    );
    expect(report).toMatchObject({ code: 1, capped: true, fixFirst: { length: 5 } });
    expect(report.findings[0].rule).toBe('security/leaked-key');
    for (const place of [
      /Stripe secret key sk_live_••••/,
      /service_role.*\/assets\/admin.js/,
      /src\/ai.ts in \/assets\/app.js.map, line 2/,
      /repository's api.py/,
    ])
      expect(report.evidence('security/leaked-key')).toMatch(place);
    expect(report.evidence('security/committed-env')).toBe('.env sets TOKEN');
    for (const [rule, element] of Object.entries({
      overflow: '#wide',
      clipped: '#cut',
      overlap: '#under',
      'tap-size': '#tiny',
      contrast: '#faint',
    }))
      expect(report.evidence(`phone/${rule}`)).toContain(element);
    for (const secret of [...Object.values(KEYS), 'hunter2', '\\u001b'])
      expect(report.stdout + readFileSync(file, 'utf8')).not.toContain(secret);
    expect(elsewhere.requests).toEqual([]);

    const page = await newPage();
    await page.goto(`file://${file}`);
    expect(await page.locator('main').textContent()).toContain(HOSTILE);
    expect([await page.locator('img').count(), await page.locator('h2').last().textContent()]).toEqual([
      1,
      'Fix this first',
    ]);
    await inspect(page, 'launch-check');
  });

  test("code from another origin keeps the site from being ready until it is loaded or declared, and gets no header of the site's", async () => {
    const cdn = await serveSite({ '/lib.js': `window.key = "${KEYS.stripe}"` }, { secure: true });
    const page = cleanPage('/', 'The bakery', `<script src="${cdn.url}/lib.js"></script>`);
    const site = await serveSite({ ...CLEAN_SITE, '/': page }, { secure: true });
    expect(await reportOn(site.url, '--pages', '1')).toMatchObject({
      code: 2,
      areas: [{ status: 'incomplete' }, { status: 'incomplete' }, {}, {}],
    });
    expect(await reportOn(site.url, '--pages', '1', '--skip-origin', cdn.url)).toMatchObject({ code: 0 });
    expect(cdn.requests).toEqual([]);
    const report = await reportOn(
      site.url,
      '--pages',
      '1',
      '--allow-origin',
      cdn.url,
      '--header',
      'X-Bypass: a-secret-value',
    );
    expect(report).toMatchObject({ code: 1, score: 30 });
    expect([site, cdn].map(({ requests }) => requests.at(-1).headers['x-bypass'])).toEqual([
      'a-secret-value',
      undefined,
    ]);
  });

  test('a skipped origin does not excuse a script that throws, and a key is hidden in shadow roots and placeholders', async () => {
    const other = await serveSite({}, { secure: true });
    const shown = (key: string) =>
      `<input size="45" placeholder="${key}"><p id="host"></p><script>host.attachShadow({ mode: 'open' }).append('${key}'); null.a</script>`;
    const pictureWith = async (key: string) => {
      const page = cleanPage('/', 'The bakery', `${shown(key)}<script src="${other.url}/count.js"></script>`);
      const [site, file] = [
        await serveSite({ ...CLEAN_SITE, '/': page }, { secure: true }),
        join(tempDir(), 'report.html'),
      ];
      expect((await reportOn(site.url, '--pages', '1', '--skip-origin', other.url, '--html', file)).rules).toContain(
        'speed/script-error',
      );
      return /base64,([^"]+)/.exec(readFileSync(file, 'utf8'))[1];
    };
    expect(await pictureWith(KEYS.stripe)).toBe(await pictureWith(KEYS.github));
  });

  test('a script that never yields is reported, and the rest is still checked', async () => {
    const site = await serveSite({ ...CLEAN_SITE, '/': cleanPage('/', 'The bakery', '<script>for (;;);</script>') });
    const report = await reportOn(site.url, '--pages', '1');
    expect(report).toMatchObject({
      code: 2,
      areas: [{ status: 'run' }, { gaps: [expect.stringContaining('did not settle')] }, { status: 'run' }, {}],
    });
  });

  test('a certificate that is not trusted is an error', async () => {
    const site = await serveSite(CLEAN_SITE, { secure: true });
    expect(await launchCheck([site.url], { NODE_EXTRA_CA_CERTS: undefined })).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('Mend its certificate'),
    });
  });
});
