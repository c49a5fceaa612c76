import { type Kysely, sql } from 'kysely';
import { bookkeeperOf } from '../../forge/runs/bookkeeper.js';
import { total } from '../../forge/runs/charges.js';
import type { RunSummary } from '../../forge/runs/journal.js';
import { viewRun } from '../../forge/runs/view.js';
import { ATTEMPT, bookedRun, call } from '../../test/support/books.js';
import { journalContract } from '../../test/support/journal-contract.js';
import { tempDir } from '../../test/support/temp.js';
import { openDatabase } from './database.js';
import { databaseJournal, releaseRuns } from './journal.js';
import type { Tables } from './migrations.js';

// These tests share one database, because its first start takes seconds.
let dataDir: string;
let db: Kysely<Tables>;

async function restart(): Promise<void> {
  await db.destroy();
  db = await openDatabase(dataDir);
}

describe('the journal in the database', () => {
  beforeAll(async () => {
    dataDir = tempDir();
    db = await openDatabase(dataDir);
  });
  afterAll(() => db.destroy());

  journalContract(async () => {
    await sql`truncate runs, run_events, run_spend, daily_spend`.execute(db);
    return () => databaseJournal(db);
  });

  test('is added to a database from before it, which keeps its deliveries', async () => {
    await sql`
      drop table runs, run_events, run_spend, daily_spend;
      delete from kysely_migration where name <> '0001-deliveries';
      insert into deliveries (guid, repository_id, issue, sender, state) values ('g', 1, 2, 'maintainer', 'live');
    `.execute(db);
    const deliveries = () => db.selectFrom('deliveries').selectAll().execute();
    const before = await deliveries();
    await restart();
    expect(await deliveries()).toEqual(before);
    expect(await databaseJournal(db).runs({ limit: 1 })).toEqual([]);
  });

  test('keeps a reservation through a restart, after which no run is running', async () => {
    const books = await bookkeeperOf(databaseJournal(db), { budgets: {} }).open(bookedRun());
    const allowance = await books.allowance(ATTEMPT);
    await allowance.reserve(call(1000, 100));
    await allowance.close();
    await restart();
    const journal = databaseJournal(db);
    const state = async () => (await viewRun(journal, (await journal.run('run-a')) as RunSummary)).state;
    expect(await state()).toBe('running');
    await releaseRuns(db);
    expect(await state()).toBe('interrupted');
    expect(total(await journal.charges('run-a'))).toMatchObject({ nanoUsd: 2e9, steps: 1 });
    await books.close();
  });
});
