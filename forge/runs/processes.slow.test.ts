import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { REQUIRE_BANNER } from '../../scripts/banner.js';
import { tempDir } from '../../test/support/temp.js';
import { packageFile } from '../model/assets.js';
import { addUsage, NO_USAGE, type Usage } from '../model/usage.js';
import { total } from './charges.js';
import { fileJournal } from './files/journal.js';
import { viewRun } from './view.js';

const built = tempDir({ 'package.json': '{"type":"module"}' });
const children: ChildProcess[] = [];

beforeAll(() => {
  const entryPoints = [packageFile('test/support/spender.ts')];
  const banner = { js: REQUIRE_BANNER };
  buildSync({ entryPoints, outdir: built, bundle: true, splitting: true, platform: 'node', format: 'esm', banner });
});
afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
});

async function spender(env: NodeJS.ProcessEnv, orders: object) {
  const args = [join(built, 'spender.js'), JSON.stringify({ budgets: {}, calls: [], ...orders })];
  const child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  children.push(child);
  const said: { usage?: Usage; refused?: true }[] = [];
  const lines = createInterface(child.stdout).on('line', (line) => said.push(JSON.parse(line)));
  const ended = once(child, 'close').then(([code]) => code);
  await once(lines, 'line');
  return { child, said, ended, granted: () => said.flatMap(({ usage }) => usage ?? []) };
}

test('no cap is passed, and no call forgotten, when processes reserve at once', async () => {
  const upTo = (max: number) => fc.integer({ min: 1, max });
  const oneCall = fc.tuple(upTo(300), upTo(60), fc.constantFrom('settle', 'settle', 'leave', 'release'));
  const process = fc.record({ run: upTo(3), calls: fc.array(oneCall, { minLength: 8, maxLength: 20 }) });
  const cap = fc.oneof(fc.record({ usd: upTo(4) }), fc.record({ tokens: upTo(3000) }), fc.record({ steps: upTo(12) }));
  const scope = fc.constantFrom('stage', 'run', 'repository', 'day');
  let refusals = 0;

  await fc.assert(
    fc.asyncProperty(fc.array(process, { minLength: 3, maxLength: 4 }), scope, cap, async (orders, scope, cap) => {
      const env = { HOME: tempDir() };
      const placeOf = (run: number) => `/projects/${run % 2}`;
      const budgets = { [scope]: cap };
      const spenders = await Promise.all(
        orders.map(({ run, calls }) =>
          spender(env, { budgets, calls, run: { id: `run-${run}`, place: placeOf(run) } }),
        ),
      );
      for (const { child } of spenders) child.stdin.end();
      for (const { ended } of spenders) expect(await ended).toBe(0);
      refusals += spenders.flatMap(({ said }) => said.filter(({ refused }) => refused)).length;

      const grantedTo = (fits: (run: number) => boolean) =>
        spenders.flatMap(({ granted }, index) => (fits(orders[index].run) ? granted() : []));
      const shareOf = (run: number) => ({ repository: placeOf(run), day: 'all' })[scope] ?? run;
      for (const { run } of orders) {
        const shared = grantedTo((other) => shareOf(other) === shareOf(run));
        const { cost, inputTokens, outputTokens } = shared.reduce(addUsage, NO_USAGE);
        const spent = { usd: Number(cost?.toFixed(6)), tokens: inputTokens + outputTokens, steps: shared.length };
        for (const [unit, limit] of Object.entries(cap)) expect(spent[unit]).toBeLessThanOrEqual(limit);

        const own = grantedTo((other) => other === run);
        const booked = total(await fileJournal(env).charges(`run-${run}`));
        expect([booked.steps, booked.outputTokens]).toEqual([own.length, own.reduce(addUsage, NO_USAGE).outputTokens]);
      }
    }),
    { numRuns: 20, endOnFailure: true },
  );
  expect(refusals).toBeGreaterThan(0);
});

test('a SIGKILL at any point forgets no call that was allowed, blocks nobody, and leaves no run shown as running', async () => {
  const env = { HOME: tempDir() };
  const budgets = { stage: { steps: 1e9, tokens: 1e12 }, run: { usd: 1e5 }, day: { usd: 1e5 } };
  const calls = [[1, 2, 'settle']];
  const states = async () => {
    const journal = fileJournal(env);
    return Promise.all((await journal.runs({ limit: 9 })).map(async (run) => (await viewRun(journal, run)).state));
  };
  const booked = async (id: string) => total(await fileJournal(env).charges(id)).steps;
  let allowed = 0;
  let kills = 0;

  for (const delay of fc.sample(fc.nat(60), { numRuns: 15, seed: 1 })) {
    const pair = await Promise.all(['a', 'b'].map((id) => spender(env, { budgets, calls, run: { id }, stay: true })));
    expect(await states()).toEqual(['running', 'running']);
    for (const { child } of pair) child.stdin.end();
    while (pair.some(({ granted }) => granted().length === 0)) await sleep(5);
    await sleep(delay);
    for (const { child } of pair) child.kill('SIGKILL');
    await Promise.all(pair.map(({ ended }) => ended));
    expect(await states()).toEqual(['interrupted', 'interrupted']);

    allowed += pair.flatMap(({ granted }) => granted()).length;
    kills += pair.length;
    const steps = (await booked('a')) + (await booked('b'));
    // A process can die between its reservation and saying so.
    expect(steps).toBeGreaterThanOrEqual(allowed);
    expect(steps).toBeLessThanOrEqual(allowed + kills);
  }
});

test.each<[string, (socket: Socket) => void]>([
  ['hangs up', (socket) => socket.destroy()],
  ['never answers', () => undefined],
  [
    'answers drop by drop for ever',
    (socket) => {
      socket.write('HTTP/1.1 200 OK\r\ncontent-length: 99999999\r\n\r\n');
      const drops = setInterval(() => socket.write(' '), 100);
      socket.on('close', () => clearInterval(drops));
    },
  ],
])('a process ends well when its collector %s', async (_, behave) => {
  let connections = 0;
  const collector = createServer((socket) => {
    connections += 1;
    behave(socket.on('error', () => undefined).resume());
  });
  await once(collector.listen(0, '127.0.0.1').unref(), 'listening');
  const env = { HOME: tempDir(), OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
  const { child, ended } = await spender(env, {});
  child.stdin.end();
  expect(await ended).toBe(0);
  collector.close();
  expect(connections).toBeGreaterThan(0);
  expect(await fileJournal(env).run('run-a')).toMatchObject({ outcome: 'ready' });
});
