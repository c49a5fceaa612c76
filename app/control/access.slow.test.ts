import pg from 'pg';
import { ISSUE, startTestApp, type TestApp } from '../../test/support/app.js';
import { describeWithPostgres, freshDatabase } from '../../test/support/databases.js';
import { eventually } from '../../test/support/fake-github/fixtures.js';
import { readStream, type Visitor, visitor } from '../../test/support/visitor.js';

describeWithPostgres('who gets into Mission Control', () => {
  let app: TestApp;
  let database: pg.Client;
  let ours: Awaited<ReturnType<TestApp['repository']>>;
  let [maintainer, reader, rival]: Visitor[] = [];
  let [ourRun, theirRun] = ['', ''];
  let senders = 0;

  const signedIn = async (login: string) => {
    const browser = visitor(app.url());
    await browser.signIn(login);
    return browser;
  };
  const tokenOf = async (owner: Visitor, role: string) => {
    const { body } = await owner.send('POST', '/tokens', { name: 'ci', role, repositories: [ours.fullName] });
    return { ...body, program: visitor(app.url(), body.token) };
  };
  /** Past the time for which access is remembered, and tries are counted. */
  const aMinuteLater = () => {
    const now = Date.now.bind(Date);
    const spy = import.meta.jest.spyOn(Date, 'now');
    const before = spy.getMockImplementation() ?? now;
    spy.mockImplementation(() => before() + 61_000);
    app.github.advanceClock(61_000);
  };
  /** As through the one proxy, from an address of its own. */
  const fromAfar = () => ({ 'x-forwarded-for': `1.1.1.1, 192.0.2.${++senders}` });

  beforeAll(async () => {
    const DATABASE_URL = await freshDatabase();
    const env = { DATABASE_URL, FORGEGATE_ADMINS: 'boss', FORGEGATE_MAX_STREAMS: '2', FORGEGATE_PROXIES: '1' };
    app = await startTestApp({ ...env, FORGEGATE_PUBLIC_URL: 'https://forge.example' });
    database = new pg.Client(DATABASE_URL);
    await database.connect();
    ours = await app.repository('approve: [spec]');
    const theirs = await app.repository('approve: [spec]', { owner: 'rivals', name: 'secret-plans' });
    ours.addUser('reader', 'read');
    theirs.addUser('rival', 'admin');
    for (const [repository, by] of [
      [ours, 'maintainer'],
      [theirs, 'rival'],
    ]) {
      app.cast();
      await repository.label(ISSUE, 'forge', by);
      await app.idle();
    }
    theirs.removeUser('maintainer');
    [maintainer, reader, rival] = [await signedIn('maintainer'), await signedIn('reader'), await signedIn('rival')];
    [ourRun, theirRun] = [(await reader.get('/runs')).runs[0].id, (await rival.get('/runs')).runs[0].id];
  });
  beforeEach(aMinuteLater);
  afterAll(async () => {
    import.meta.jest.restoreAllMocks();
    await database.end();
    await app.stop();
  });

  test("no route answers without credentials, and none shows another installation's run", async () => {
    const { paths } = await (await fetch(`${app.url()}/api/v1/openapi.json`)).json();
    const bodies = { decide: { action: 'approve' }, startRun: { repository: 'rivals/secret-plans', issue: ISSUE } };
    const operations = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { operationId }]) => [method.toUpperCase(), path, bodies[operationId]]),
    );
    expect(operations.length).toBeGreaterThan(12);
    const { program } = await tokenOf(maintainer, 'maintainer');
    for (const [method, template, body] of operations) {
      const path = template.replace('{id}', theirRun);
      expect([path, (await visitor(app.url()).send(method, path, body)).status]).toEqual([path, 401]);
      for (const caller of [maintainer, program]) {
        const answer = await caller.send(method, path, body);
        expect(JSON.stringify(answer.body)).not.toMatch(new RegExp(`rival|secret-plans|${theirRun}`));
        if (!template.startsWith('/runs/')) continue;
        expect(answer).toEqual(await caller.send(method, template.replace('{id}', 'no-such-run'), body));
        expect(answer.status).toBe(404);
      }
    }
    for (const path of ['/runs?', '/spend?', '/quality?', `/issue?issue=${ISSUE}&`])
      expect((await maintainer.send('GET', `${path}repository=rivals/secret-plans`)).status).toBe(404);
    expect((await maintainer.get('/spend')).total.calls).toBe(1);
    expect((await rival.get(`/runs/${theirRun}/evidence`)).chains[0].trust).toBe('verified');
  });

  test('a reader sees a run and cannot act on it, nor can someone whose write access has just gone', async () => {
    const approve = (who: Visitor) => who.send('POST', `/runs/${ourRun}/decisions`, { action: 'approve' });
    expect((await reader.get(`/runs/${ourRun}`)).actions).toEqual([]);
    expect((await approve(reader)).status).toBe(403);
    expect(
      (await reader.send('POST', '/tokens', { name: 'x', role: 'maintainer', repositories: [ours.fullName] })).status,
    ).toBe(403);
    expect((await approve((await tokenOf(maintainer, 'viewer')).program)).status).toBe(403);

    ours.addUser('leaver', 'write');
    const leaver = await signedIn('leaver');
    const { program } = await tokenOf(leaver, 'maintainer');
    expect((await program.get(`/runs/${ourRun}`)).actions).toEqual(['approve', 'revise', 'reject']);
    const stream = await leaver.raw(`/api/v1/runs/${ourRun}/stream`);
    ours.removeUser('leaver');
    expect([(await approve(leaver)).status, (await approve(program)).status]).toEqual([403, 403]);

    aMinuteLater();
    await stream.text();
    expect([(await leaver.get('/runs')).runs, (await program.get('/runs')).runs]).toEqual([[], []]);
    expect(await ours.steps()).toEqual(['start', 'spec', 'wait']);
  });

  test('a write needs the origin, the CSRF token and JSON', async () => {
    const attempt = async (headers: object) =>
      (await maintainer.send('POST', `/runs/${ourRun}/decisions`, { action: 'reject' }, headers)).status;
    expect(await attempt({ origin: 'https://evil.example' })).toBe(403);
    expect(await attempt({ 'x-csrf-token': (await reader.get('/me')).csrf })).toBe(403);
    expect(await attempt({ 'x-csrf-token': '', authorization: 'Bearer nonsense' })).toBe(401);
    expect(await attempt({ 'content-type': 'text/plain' })).toBe(415);
    // Past all three, it lacks only its reason.
    expect(await attempt({})).toBe(422);
    expect(
      (await maintainer.raw('/auth/sign-out', { method: 'POST', headers: { origin: 'https://evil.example' } })).status,
    ).toBe(403);
  });

  test('a token is stored only as a digest, expires, and is revoked by its owner or an admin', async () => {
    const [first, second, third] = [
      await tokenOf(maintainer, 'viewer'),
      await tokenOf(maintainer, 'viewer'),
      await tokenOf(maintainer, 'viewer'),
    ];
    const stored = JSON.stringify([
      (await database.query('select * from api_tokens')).rows,
      (await database.query('select * from sessions')).rows,
    ]);
    for (const secret of [
      first.token,
      'ghp_',
      ...[...maintainer.cookies].flatMap(([name, value]) => (/session/.test(name) ? [value] : [])),
    ])
      expect(stored).not.toContain(secret);
    expect((await first.program.send('POST', '/tokens', { name: 'child', role: 'viewer' })).status).toBe(403);
    expect((await reader.send('DELETE', `/tokens/${first.id}`)).status).toBe(404);
    expect((await first.program.get('/runs')).runs).toHaveLength(1);

    const boss = await signedIn('boss');
    await maintainer.send('DELETE', `/tokens/${first.id}`);
    expect((await boss.send('DELETE', `/tokens/${second.id}`)).body.repositories).toEqual(['(hidden)']);
    await database.query(`update api_tokens set expires_at = now() - interval '1 second' where id = $1`, [third.id]);
    for (const { program } of [first, second, third]) expect((await program.send('GET', '/runs')).status).toBe(401);

    const actions = async (who: Visitor) => (await who.get('/audit')).entries.map(({ action }) => action);
    expect([await actions(reader), (await boss.get('/runs')).runs]).toEqual([['start'], []]);
    expect(await actions(boss)).toEqual(expect.arrayContaining(['revoke token', 'create token', 'sign in']));
    for (const change of ['update audit set actor = 1', 'delete from audit', 'truncate audit'])
      await expect(database.query(change)).rejects.toThrow('append-only');
  });

  test('a sign-in needs its own state, returns only to this site, and ends with the sign-out', async () => {
    const browser = visitor(app.url());
    expect(await browser.signIn('reader', '//evil.example')).toBe('/');
    expect(await browser.signIn('reader', `/runs/${ourRun}`)).toBe(`/runs/${ourRun}`);
    const stolen = [...browser.cookies].map((pair) => pair.join('=')).join('; ');
    await browser.raw('/auth/sign-out', { method: 'POST' });
    expect((await browser.send('GET', '/me', undefined, { cookie: stolen })).status).toBe(401);

    const callback = (await browser.raw((await browser.raw('/auth/github')).headers.get('location'))).headers.get(
      'location',
    );
    const victim = visitor(app.url());
    await victim.raw('/auth/github');
    expect((await victim.raw(callback)).headers.get('location')).toBe('/?problem=expired');
    expect(await visitor(app.url()).signIn('')).toBe('/?problem=denied');

    const afar = await victim.raw('/auth/github', { headers: fromAfar() });
    expect(afar.headers.get('location')).toContain(encodeURIComponent('https://forge.example/auth/callback'));
    expect(afar.headers.get('set-cookie')).toMatch(/^__Host-.*HttpOnly; SameSite=Lax; Secure$/);
  });

  test('the one-time link works once, and neither it nor its session works through a proxy', async () => {
    const operator = visitor(app.url());
    const code = JSON.stringify({ code: app.links[0].split('=')[1] });
    const headers = { ...fromAfar(), origin: 'https://forge.example' };
    expect((await operator.raw('/auth/redeem', { method: 'POST', body: code, headers })).status).toBe(403);
    expect([await operator.redeem(app.links[0]), await visitor(app.url()).redeem(app.links[0])]).toEqual([200, 401]);
    expect((await operator.get('/runs')).runs.map(({ id }) => id)).toEqual([theirRun, ourRun]);
    const session = [...operator.cookies.values()].at(-1);
    expect(
      (await operator.send('GET', '/me', undefined, { ...fromAfar(), cookie: `__Host-forgegate-session=${session}` }))
        .status,
    ).toBe(401);
  });

  test('tries to sign in are limited for each sender, whatever it says of itself', async () => {
    const knock = async (header: string) =>
      (await visitor(app.url()).raw('/auth/github', { headers: { 'x-forwarded-for': header } })).status;
    const statuses = [];
    for (let index = 0; index < 21; index += 1) statuses.push(await knock(`10.0.0.${index}, 198.51.100.1`));
    expect([...statuses.slice(-2), await knock('198.51.100.2')]).toEqual([302, 429, 302]);
  });

  test('a stream resumes after its last id, and only so many are open', async () => {
    const open = (headers = {}) => reader.raw(`/api/v1/runs/${ourRun}/stream`, { headers });
    const all = await readStream(await open());
    expect(all.slice(0, -1).map(({ data }) => data)).toEqual((await reader.get(`/runs/${ourRun}/events`)).events);
    expect(await readStream(await open({ 'last-event-id': String(all[2].id) }))).toEqual(all.slice(3));

    const admitted = () => eventually(() => open().then((response) => response.ok && response));
    const held = [await admitted(), await admitted()];
    const refused = await open();
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '10']);
    await held[0].body.cancel();
    await admitted();
  });

  test('while GitHub does not answer, nothing is shown', async () => {
    app.github.fail({ match: /user\/installations/, status: 403, times: 5 });
    expect((await reader.send('GET', '/runs')).status).toBe(503);
    app.github.clearFaults();
    expect((await reader.send('GET', '/runs')).status).toBe(200);
  });
});
