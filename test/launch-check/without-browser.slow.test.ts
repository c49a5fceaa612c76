import { gzipSync } from 'node:zlib';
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

const check = async (files, headers = SAFE_HEADERS, ...flags: string[]) =>
  reportOn((await serveSite(files, { headers })).url, '--no-browser', ...flags);
const withScript = (code: string, others = {}) => ({
  ...CLEAN_SITE,
  '/': cleanPage('/', 'The bakery', '<script src="/js/main.js"></script>'),
  '/js/main.js': code,
  ...others,
});

test('with no browser the phone is not run, so a clean site is not called ready', async () => {
  const site = await serveSite(CLEAN_SITE, { headers: SAFE_HEADERS });
  const { code, stdout } = await launchCheck([site.url], { PATH: '' });
  expect([code, stdout]).toEqual([
    2,
    expect.stringMatching(/security +100\nphone +not run\n +No browser was found.*NOT KNOWN TO BE READY/s),
  ]);
});

const endless = (chunk: string, ms: number) => (_, response) => {
  const timer = setInterval(() => response.write(chunk), ms);
  response.on('close', () => clearInterval(timer));
};
test.each([
  ['never answers', () => {}, ['--timeout', '1'], 'did not end within 1 s'],
  ['drips', endless('a', 100), [], 'did not finish answering within 10 s'],
  ['never ends', endless('a'.repeat(1e6), 1), [], 'more than 20 MB, or never ends'],
  [
    'sends a bomb',
    (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(5e7))),
    [],
    'more than 20 MB',
  ],
  ['loops', redirectTo('/again'), [], 'in a loop'],
  ['wants a sign-in', (_, response) => response.writeHead(401).end(), [], 'HTTP 401'],
])('a server that %s gets a clear error', async (_, answer, flags, why) => {
  expect(await check({ '*': answer }, SAFE_HEADERS, ...flags)).toMatchObject({
    code: 2,
    score: null,
    error: { message: expect.stringContaining(why) },
  });
});

test.each([
  ['after an escape', { '/js/main.js': `JSON.parse("{\\u0022k\\u0022:\\u0022${KEYS.stripe}\\u0022}")` }],
  [
    "apart from Gemini's library",
    { '/js/main.js': `import("./sdk.js"); k = "${KEYS.google}"`, '/js/sdk.js': 'class GoogleGenAI {}' },
  ],
  [
    "beside Firebase's settings",
    { '/js/main.js': `({ VITE_FIREBASE_APP: "a", VITE_GEMINI_API_KEY: "${KEYS.google}" })` },
  ],
  ['in a served env file', { '/.env': `export KEY = "${KEYS.stripe}"` }],
  [
    'in a frame',
    { '/about': cleanPage('/about', 'Us', '<iframe src="/widget.html"></iframe>'), '/widget.html': KEYS.stripe },
  ],
  [
    'on a page with an alarming name',
    { '/about': cleanPage('/about', 'Us', '<a href="/remove-background">a</a>'), '/remove-background': KEYS.stripe },
  ],
])('a key is found %s', async (_, files) =>
  expect((await check(withScript('1', files))).rules).toContain('security/leaked-key'),
);

test("a header's token and a key stay masked when the check is cut short", async () => {
  const page = cleanPage(
    '/',
    'The bakery',
    `<img src="/a?key=${KEYS.stripe}&as=the-owners-token"><script src="/js/main.js"></script>`,
  );
  const files = withScript('import("./late.js")', { '/': page, '/js/late.js': () => {} });
  const { stdout, evidence } = await check(
    files,
    SAFE_HEADERS,
    '--timeout',
    '3',
    '--header',
    'Authorization: Bearer the-owners-token',
  );
  expect(evidence('search/broken-link')).toContain('/a?key=sk_live_••••');
  expect(stdout).not.toMatch(new RegExp(`${KEYS.stripe}|the-owners-token`));
});

test('a site may set a cookie and redirect to itself, and may answer only those who accept HTML', async () => {
  const home = ({ headers }, response) =>
    headers.cookie === 'lang=en' && headers.accept.includes('text/html')
      ? response.writeHead(200, SAFE_HEADERS).end(CLEAN_SITE['/'])
      : response.writeHead(302, { location: '/', 'set-cookie': 'lang=en; SameSite=Lax' }).end();
  expect(await check({ ...CLEAN_SITE, '/': home })).toMatchObject({ rules: [], pages: ['/', '/about'] });
});

test('a sitemap may be a plain list', async () => {
  expect((await check({ ...CLEAN_SITE, '/pages.xml': 'https://shop.example/\n' })).rules).toEqual([]);
});

test('a redirect to another origin is not followed, and pages without end are bounded', async () => {
  const elsewhere = await serveSite(CLEAN_SITE);
  expect((await check({ '*': redirectTo(elsewhere.url) })).error.message).toContain('another origin');
  const maze = (request, response) =>
    response.end(cleanPage(request.url, request.url, `<a href="${request.url}a">On</a><a href="/out">Out</a>`));
  const report = await check({ '*': maze, '/out': redirectTo(elsewhere.url) }, SAFE_HEADERS, '--pages', '4');
  expect([report.pages.length, report.evidence('search/broken-link'), elsewhere.requests]).toEqual([
    4,
    '/ points to /site.css: a page came in place of the file',
    [],
  ]);
  expect(report.rules).toEqual(expect.arrayContaining(['search/robots', 'search/sitemap']));
  expect(report.rules).not.toContain('security/exposed-file');
});

test.each([
  [{}, ['security/framing', 'security/no-csp']],
  [{ 'content-security-policy-report-only': "default-src 'self'", 'x-frame-options': 'DENY' }, ['security/no-csp']],
  [
    {
      'content-security-policy': "script-src 'nonce-a' 'strict-dynamic' 'unsafe-inline' https:; frame-ancestors 'none'",
    },
    [],
  ],
  [{ 'content-security-policy': ["frame-ancestors 'self'", "default-src 'self'"] }, []],
  [
    { 'content-security-policy': "default-src 'self' 'unsafe-eval'; frame-ancestors *", 'x-frame-options': 'DENY' },
    ['security/framing', 'security/weak-csp'],
  ],
])('the headers %j give %j', async (headers, rules) => expect((await check(CLEAN_SITE, headers)).rules).toEqual(rules));

test.each([
  ['a table of hashes', 'r.u=e=>"js/"+e+"."+{12:"ab12",34:"cd34"}[e]+".chunk.js"', '/js/34.cd34.chunk.js'],
  [
    'names and hashes',
    'r.u=function(e){return"js/"+({34:"admin"}[e]||e)+"-"+({34:"cd34"})[e]+".js"}',
    '/js/admin-cd34.js',
  ],
  ['one hash for all', 'r.u=e=>"js/"+e+".ef56.js",b.onclick=()=>r.e(34)', '/js/34.ef56.js'],
  ['a map that nothing names', '1', '/js/main.js.map'],
])('a key is found behind %s', async (_, code, path) => {
  expect((await check(withScript(code, { [path]: `"${KEYS.stripe}"` }))).evidence('security/leaked-key')).toContain(
    path,
  );
});

test("a Google key is public in Firebase's settings and secret for Gemini, and only its id can ignore a leak", async () => {
  expect(await check(withScript(`({apiKey:"${KEYS.google}",authDomain:"a"})`))).toMatchObject({
    rules: [],
    publicKeys: { length: 1 },
  });
  const files = withScript(`fetch("https://generativelanguage.googleapis.com/v1?key=${KEYS.google}")`);
  const { findings, code } = await check(files);
  expect([code, findings[0].evidence]).toEqual([1, [expect.stringContaining('Gemini key')]]);
  expect(await check(files, SAFE_HEADERS, '--ignore', findings[0].id)).toMatchObject({
    findings: [],
    ignored: { length: 1 },
  });
  expect(await launchCheck(['127.0.0.1', '--ignore', 'security/leaked-key'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('by its id'),
  });
});

describe('a database', () => {
  const json = (status: number, body: unknown) => (_, response) => response.writeHead(status).end(JSON.stringify(body));
  const files = withScript(
    `const db = c("https://abcdefghijklmnopqrst.supabase.co", "${KEYS.anon}"); db.from("orders").select(); db.from("notes").insert({})`,
  );

  test("is not asked without the owner's flag, and security is then incomplete", async () => {
    const { areas, rules } = await check(files);
    expect([rules, areas[0]]).toMatchObject([
      [],
      { status: 'incomplete', gaps: [expect.stringContaining('--probe-database')] },
    ]);
    const database = await serveSite({ '*': json(200, []) });
    expect(await launchCheck([database.url, '--database', `supabase=${database.url}`])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('needs --probe-database'),
    });
    expect(database.requests).toEqual([]);
  });

  test('at Supabase is asked for one row of each table, which is never shown', async () => {
    const database = await serveSite({
      '/rest/v1/': json(401, {}),
      '/rest/v1/orders': json(200, [{ buyer: 'a private name' }]),
      '/rest/v1/notes': json(200, []),
    });
    const report = await check(files, SAFE_HEADERS, '--probe-database', '--database', `supabase=${database.url}`);
    expect(report).toMatchObject({
      code: 1,
      score: 30,
      findings: [{ evidence: [expect.stringContaining('The table orders')] }],
    });
    expect(report.stdout).not.toContain('a private name');
    expect(database.requests.slice(1)).toMatchObject(
      ['orders', 'notes'].map((table) => ({
        url: `/rest/v1/${table}?select=*&limit=1`,
        headers: { apikey: KEYS.anon },
      })),
    );
  });

  test.each([
    ['supabase', 401, [], 'incomplete'],
    ['firebase', 204, ['security/open-database'], 'run'],
    ['firebase', 401, [], 'run'],
    ['firebase', 500, [], 'incomplete'],
    ['firestore', 200, ['security/open-database'], 'run'],
    ['firestore', 403, [], 'run'],
  ])('of the kind %s that answers %i gives %j', async (kind, status, rules, state) => {
    const database = await serveSite({ '*': json(status, {}) });
    const report = await check(files, SAFE_HEADERS, '--probe-database', '--database', `${kind}=${database.url}`);
    expect([report.rules, report.areas[0].status]).toEqual([rules, state]);
  });
});
