// Times Mission Control's API over HTTP, on a long history, with the embedded database and with PostgreSQL.
import assert from 'node:assert/strict';
import { Command } from 'commander';
import { createControl } from '../app/control/control.js';
import type { Host, Place } from '../app/control/host.js';
import { listen } from '../app/http.js';
import { createLog } from '../app/log.js';
import { readSettings } from '../app/settings.js';
import { createToken } from '../app/store/api-tokens.js';
import { openStore } from '../app/store/open.js';
import { makeScratchFolder } from '../forge/model/scratch.js';
import { inColumns } from '../forge/report/columns.js';
import { startPostgres } from './app/postgres.js';
import { positive } from './arguments.js';
import { fillHistory } from './control/history.js';
import { median } from './measure.js';

const [REPOSITORIES, ROUNDS] = [200, 21];
const { runs } = new Command()
  .option('--runs <number>', 'in the history', positive, 100_000)
  .parse(process.argv.slice(3), { from: 'user' })
  .opts();
const log = createLog('error', []);
const places: Place[] = Array.from({ length: REPOSITORIES }, (_, index) => ({
  key: `host/${index}`,
  name: `acme/service-${index}`,
  target: null,
}));

/** Who asks, by the repositories that they can read, and for what. */
const CASES: [label: string, readable: Place[] | undefined, path: string][] = [
  ['The list, for the operator', undefined, '/runs'],
  ['The list, for a reader of 20 repositories', places.slice(0, 20), '/runs'],
  ['The list, for a reader of 2', places.slice(0, 2), '/runs'],
  ['A page half way down', undefined, `/runs?before=${Date.now() - 180 * 86_400_000}_run`],
  ['One repository', undefined, '/runs?repository=acme/service-3'],
  ['A state that no run has', places.slice(0, 20), '/runs?state=running'],
  ['The queue', places.slice(0, 20), '/runs?state=queue'],
  ['A word of one title', undefined, `/runs?q=case${runs - 1}`],
  ['A word of a sixth of them', undefined, '/runs?q=parser'],
  ['A word of all', undefined, '/runs?q=fix'],
  ['Spend, 30 days', undefined, '/spend'],
  ['Quality, 30 days', undefined, '/quality'],
];

async function measure(env: NodeJS.ProcessEnv): Promise<string[]> {
  const settings = readSettings(env, { port: 0 });
  const store = await openStore({ ...settings, leaseMs: 600_000 }, makeScratchFolder(), log);
  const { db } = store;
  await fillHistory(db, { runs, repositories: REPOSITORIES, days: 365, host: 'host' });
  const host = { places: async () => places } as Host;
  const control = createControl({
    db,
    host,
    settings: { admins: [], proxies: 0, mostStreams: 1 },
    budgets: {},
    url: '',
    log,
  });
  const server = await listen(settings, log, control.handle);
  const cells: string[] = [];
  for (const [, readable, path] of CASES) {
    const { secret } = await createToken(db, {
      name: 'bench',
      role: 'viewer',
      places: readable,
      expiresAt: new Date(Date.now() + 3_600_000),
    });
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round += 1) {
      const began = performance.now();
      const response = await fetch(`${server.url}/api/v1${path}`, { headers: { authorization: `Bearer ${secret}` } });
      const body = (await response.json()) as { runs?: unknown[] };
      times.push(performance.now() - began);
      assert.equal(response.status, 200);
      assert.equal(body.runs?.length === 0, path.includes('running'), path);
    }
    cells.push(`${median(times).toFixed(0)} ms (${Math.max(...times).toFixed(0)})`);
  }
  await server.stop();
  await store.close();
  return cells;
}

const embedded = await measure({});
const postgres = await startPostgres();
const shared = await measure({ DATABASE_URL: postgres.url }).finally(() => postgres.stop());
const rows = CASES.map(([label], index) => [label, embedded[index] as string, shared[index] as string]);
console.log(
  inColumns([[`${runs} runs: median (slowest) of ${ROUNDS}`, 'PGlite', 'PostgreSQL'], ...rows], [1, 2]).join('\n'),
);
