import { get } from 'node:http';
import type { RunRequest } from '../forge/pipeline/types.js';
import { ATTEMPT, bookedRun, call } from '../test/support/books.js';
import { describeWithPostgres, freshDatabase, startRelay } from '../test/support/databases.js';
import { eventually, gitFolder } from '../test/support/fake-github/fixtures.js';
import { type FakeGitHub, type FakeRepository, startFakeGitHub } from '../test/support/fake-github/index.js';
import { SILENT, whenAborted } from '../test/support/store.js';
import { tempDir } from '../test/support/temp.js';
import type { Workshop } from './handlers/index.js';
import type { Service } from './http.js';
import { readSettings } from './settings.js';
import { startApp } from './start.js';

let github: FakeGitHub;
let repository: FakeRepository;
let service: Service;

beforeAll(async () => {
  github = await startFakeGitHub();
  repository = await github.createRepository({ from: await gitFolder() });
  repository.addUser('maintainer', 'maintain');
});
afterAll(() => github.stop());

function start(env: NodeJS.ProcessEnv, dataDir: string, workshop?: Workshop): Promise<Service> {
  const { id: appId, privateKey, webhookSecret } = github.app;
  const settings = readSettings({ ...github.env, ...env }, { port: 0 });
  return startApp({ settings, credentials: { appId, privateKey, webhookSecret }, workshop, dataDir, log: SILENT });
}

const label = ({ name = 'forge', by = 'maintainer', title = 'Expiry' } = {}) =>
  repository.label(repository.openIssue({ title }), name, by);

function statusOf(path: string, headers = {}): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    get(service.url + path, { headers }, (response) => resolve(response.resume().statusCode)).on('error', reject);
  });
}

describe('one process with the embedded database', () => {
  const dataDir = tempDir();
  const runs: RunRequest[] = [];
  const pipeline = async (request: RunRequest) => {
    runs.push(request);
    throw await whenAborted(request.signal as AbortSignal);
  };
  const restart = async () => {
    await service?.stop();
    service = await start({ FORGEGATE_BUDGET: 'day.usd=3' }, dataDir, { pipeline } as Workshop);
    github.deliverTo(service.url);
  };
  beforeAll(restart);
  afterAll(() => service.stop());

  test('counts what it stores, ignores and refuses, and names no one', async () => {
    const { guid } = await label({ name: 'bug' });
    expect(await github.redeliver(guid)).toMatchObject({ status: 200 });
    repository.addUser('helper[bot]', 'write');
    expect(await repository.label(1, 'forge', 'helper[bot]')).toMatchObject({ status: 200 });
    const { webhookSecret, webhookUrl = '' } = github.app;
    github.app.webhookSecret = 'development';
    // The server takes failed deliveries from GitHub's log at any time, so this one must ask for no work.
    const forged = await label({ by: 'helper[bot]' });
    github.app.webhookSecret = webhookSecret;
    expect(forged.status).toBe(400);
    expect((await fetch(webhookUrl, { method: 'POST', body: 'x'.repeat(3_000_000) })).status).toBe(413);

    const text = await eventually(async () => {
      const scraped = await (await fetch(`${service.url}/metrics`)).text();
      return scraped.includes('forgegate_work_total{') ? scraped : undefined;
    });
    expect(text.split('\n')).toEqual(
      expect.arrayContaining([
        'forgegate_webhooks_total{result="stored"} 1',
        'forgegate_webhooks_total{result="duplicate"} 1',
        'forgegate_webhooks_total{result="ignored"} 1',
        'forgegate_webhooks_total{result="rejected"} 2',
        'forgegate_work_total{state="waiting",result="ignored"} 1',
        'forgegate_backlog{state="live"} 0',
        'forgegate_database_up 1',
      ]),
    );
    expect(text).not.toMatch(/maintainer|installation|repository/);
  });

  test('answers its probes to anyone, and gives metrics only to its own machine', async () => {
    const proxied = { 'x-forwarded-for': '192.0.2.1' };
    for (const path of ['/ping', '/healthz', '/readyz']) expect(await statusOf(path, proxied)).toBe(200);
    expect(await statusOf('/metrics', proxied)).toBe(403);
    expect(await statusOf('/metrics', { host: 'forge.example' })).toBe(403);
    expect(await statusOf('/other')).toBe(404);
  });

  test('refuses a second server on its folder', async () => {
    await expect(start({}, dataDir)).rejects.toThrow('Another Forgegate server');
  });

  test('resumes a run after a restart, and forgets neither its GUID nor its spend', async () => {
    const reserve = async (index: number) => {
      const books = await (await eventually(() => runs[index])).bookkeeper.open(bookedRun({ id: `run-${index}` }));
      const allowance = await books.allowance(ATTEMPT);
      const refusal = await allowance.reserve(call(1000, 100)).catch((error) => error);
      await Promise.all([allowance.close(), books.close()]);
      return refusal.message;
    };
    const { guid } = await label({ title: 'Resumed' });
    expect(await reserve(0)).toBeUndefined();
    await restart();
    await github.redeliver(guid);
    expect(await reserve(1)).toMatch(/all runs have used \$2\.00.*the operator's cap day\.usd=3/);
    expect(runs.map(({ task }) => task.title)).toEqual(['Resumed', 'Resumed']);
    expect(await (await fetch(`${service.url}/metrics`)).text()).toMatch(/"duplicate"} 1\n.*spent_today_usd 2\n/s);
  });
});

describeWithPostgres('a receiver on PostgreSQL', () => {
  const token = 'only-for-prometheus';
  const scrape = async () =>
    (await fetch(`${service.url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
  let relay: Awaited<ReturnType<typeof startRelay>>;
  beforeAll(async () => {
    relay = await startRelay(await freshDatabase());
    service = await start({ DATABASE_URL: relay.url, FORGEGATE_METRICS_TOKEN: token }, tempDir());
    github.deliverTo(service.url);
  });
  afterAll(async () => {
    await service.stop();
    await relay.stop();
  });

  test('with a token, gives metrics to no one who lacks it', async () => {
    expect(await statusOf('/metrics')).toBe(403);
    expect(await statusOf('/metrics', { authorization: 'Bearer wrong' })).toBe(403);
    expect(await statusOf('/metrics', { authorization: `Bearer ${token}`, host: 'forge.example' })).toBe(200);
  });

  test.each([
    ['down', 1],
    ['silent', 2],
  ] as const)('acknowledges nothing while the database is %s, and then recovers', async (mode, stored) => {
    relay.set(mode);
    const [refused, ready, alive, metrics] = await Promise.all([
      label(),
      statusOf('/readyz'),
      statusOf('/healthz'),
      scrape(),
    ]);
    expect([refused.status, ready, alive]).toEqual([503, 503, 200]);
    expect(metrics).toContain('forgegate_database_up 0');
    expect(metrics).not.toMatch(/^forgegate_(backlog|spent)/m);

    relay.set('up');
    await eventually(async () => (await statusOf('/readyz')) === 200);
    await eventually(async () => (await github.redeliver(refused.guid)).status === 200);
    expect(await scrape()).toContain(`forgegate_backlog{state="waiting"} ${stored}`);
  });
});
