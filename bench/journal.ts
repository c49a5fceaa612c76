import assert from 'node:assert/strict';
import { type Kysely, sql } from 'kysely';
import { openDatabase } from '../app/store/database.js';
import { databaseJournal } from '../app/store/journal.js';
import type { Tables } from '../app/store/migrations.js';
import { makeScratchFolder } from '../forge/model/scratch.js';
import { bookkeeperOf } from '../forge/runs/bookkeeper.js';
import { type Charge, NOTHING } from '../forge/runs/charges.js';
import { fileJournal } from '../forge/runs/files/journal.js';
import type { Journal } from '../forge/runs/journal.js';
import { viewRun } from '../forge/runs/view.js';
import { median } from './measure.js';

const RUNS_A_DAY = 100;
const REPOSITORIES = 20;
const DAY_MS = 86_400_000;
const player = { engine: 'builtin', model: 'provider/model', scripted: false };
const usage = { inputTokens: 100, cachedTokens: 0, outputTokens: 10, cost: 0.001 };
const firstDay = Date.now() - 1001 * DAY_MS;

/** Adds the runs numbered from `from` up to `to`, each with one charge. */
type Fill = (from: number, to: number) => Promise<void>;

function fillThrough(journal: Journal): Fill {
  const paid: Charge = { kind: 'paid', attempt: 'spec@1', role: 'spec', player, amount: { ...NOTHING, steps: 1 } };
  return async (from, to) => {
    for (let number = from; number < to; number += 1) {
      const at = new Date(firstDay + (number / RUNS_A_DAY) * DAY_MS).toISOString();
      const [id, repository] = [`run-${number}`, `host/${number % REPOSITORIES}`];
      const names = { name: id, branch: id, title: id, pipeline: 'full', place: repository };
      await journal.saveRun({ id, repository, ...names, startedAt: at, openedAt: at, updatedAt: at, outcome: 'ready' });
      await journal.charge({ run: id, repository, day: at.slice(0, 10) }, [paid]);
    }
  };
}

/** The same history in bulk, to spare PGlite a transaction for each run. */
function fillInBulk(db: Kysely<Tables>): Fill {
  return async (from, to) => {
    const rows = sql`(
      select 'run-' || n as id, 'host/' || n % ${sql.lit(REPOSITORIES)} as repository,
        to_timestamp(${sql.lit(firstDay / 1000)} + n * ${sql.lit(DAY_MS / 1000 / RUNS_A_DAY)}) as at
      from generate_series(${sql.lit(from)}, ${sql.lit(to - 1)}) n
    ) history`;
    const spend = sql`'spec', 'builtin', 'provider/model', false, 0, 0, 0, 0, 1, 0, 0`;
    await sql`
      insert into runs (id, repository, place, name, branch, title, pipeline, started_at, opened_at, updated_at, outcome)
        select id, repository, repository, id, id, id, 'full', at, at, at, 'ready' from ${rows};
      insert into run_spend select id, 'paid', 'spec@1', ${spend} from ${rows};
      insert into daily_spend select at::date, repository, ${spend} from ${rows} on conflict do nothing;
    `.execute(db);
  };
}

async function timed(work: () => Promise<void>): Promise<string> {
  const times: number[] = [];
  for (let round = 0; round < 21; round += 1) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return `${median(times).toFixed(1)} ms`;
}

async function report(name: string, open: () => Journal, fill: Fill, sizes: number[]): Promise<void> {
  for (const [index, size] of sizes.entries()) {
    await fill(sizes[index - 1] ?? 0, size);
    const id = `measured-${size}`;
    const books = await bookkeeperOf(open(), { budgets: {} }).open({
      ...{ id, name: id, branch: id, title: id, pipeline: 'full', place: id },
      ...{ repository: { host: 'host', id: '0' }, sealed: [], budgets: {} },
    });
    const allowance = await books.allowance({ stage: 'spec', role: 'spec', after: 1 });
    const call = await timed(async () => {
      const asked = { player, ...usage, leastOutputTokens: 1, worstCost: () => usage.cost };
      await (await allowance.reserve(asked)).settle(usage);
    });
    await allowance.close();
    await books.close();
    const list = await timed(async () => {
      const journal = open();
      const runs = await journal.runs({ repository: 'host/1', limit: 50 });
      const views = await Promise.all(runs.map((run) => viewRun(journal, run)));
      assert.equal(views.filter(({ steps }) => steps === 1).length, 50);
    });
    console.log(`${name}, ${size} runs: reserve and settle ${call}; a repository's latest 50 with costs ${list}`);
  }
}

const env = { XDG_STATE_HOME: makeScratchFolder() };
await report('files', () => fileJournal(env), fillThrough(fileJournal(env)), [1000, 10_000]);
const db = await openDatabase(makeScratchFolder());
await report('database', () => databaseJournal(db), fillInBulk(db), [1000, 100_000]);
await db.destroy();
