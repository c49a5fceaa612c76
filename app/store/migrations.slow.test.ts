import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { CompiledQuery, Kysely, Migrator, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import PgBoss from 'pg-boss';
import { describeOnBoth } from '../../test/support/databases.js';
import { admitAll, arrive, reaches, SILENT, startCrew, storeAt } from '../../test/support/store.js';
import { tempDir } from '../../test/support/temp.js';
import { databaseJournal } from './journal.js';
import { pgliteDialect } from './pglite.js';
import { MIGRATIONS } from './schema.js';

const labelling = (number: number): string =>
  JSON.stringify({
    installation: { id: 5_000_000_000 },
    repository: { id: 10, name: 'numbers', owner: { login: 'acme' }, default_branch: 'main' },
    issue: { number, title: '"installation":{"id":666}', body: 'NUL\0' },
    label: { name: 'forge' },
    sender: { login: 'maintainer', type: 'User' },
  });

/** A database as the release with two migrations left it when it was killed. */
async function writeOldDatabase(url: string | undefined, dataDir: string): Promise<void> {
  const dialect = url
    ? new PostgresDialect({ pool: new pg.Pool({ connectionString: url }) })
    : pgliteDialect(await PGlite.create(join(dataDir, 'database')));
  const db = new Kysely({ dialect });
  await new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } }).migrateTo('0002-journal');
  const executeSql = (text: string, values = []) => db.executeQuery(CompiledQuery.raw(text, values));
  const boss = await new PgBoss({ db: { executeSql }, schedule: false, supervise: false }).start();
  for (const name of ['admit', 'run']) await boss.createQueue(name);
  const { rows } = await sql<{ id: string; state: string }>`
    insert into deliveries (guid, repository_id, issue, sender, labelling, state, open_starts, received_at) values
      ('second', 10, 2, 'maintainer', ${labelling(2)}, 'waiting', 0, now() - interval '1 minute'),
      ('live', 10, 1, 'maintainer', ${labelling(1)}, 'live', 1, now() - interval '3 minutes'),
      ('first', 10, 2, 'maintainer', ${labelling(2)}, 'waiting', 0, now() - interval '2 minutes'),
      ('refused', 10, 3, 'stranger', null, 'refused', 0, now())
    returning id, state`.execute(db);
  for (const { id, state } of rows) await boss.send(state === 'live' ? 'run' : 'admit', {}, { id });
  await boss.fetch('run');
  await sql`
    insert into runs (id, repository, place, name, branch, title, pipeline, started_at, opened_at, updated_at, holder)
    values ('run-a', 'r', 'p', '1-a', 'forge/1-a', 'A', 'full', now(), now(), now(), '{"host":"h","pid":1,"started":""}')
  `.execute(db);
  await boss.stop({ graceful: false });
  await db.destroy();
}

describeOnBoth('an upgrade', (choose) => {
  test('takes up the waiting and live deliveries of the release before, and a downgrade is refused', async () => {
    const [env, dataDir] = [await choose(), tempDir()];
    await writeOldDatabase(env.DATABASE_URL, dataDir);
    const store = await storeAt(env, dataDir);
    const newest = await arrive(store, { installation: 5_000_000_000, number: 2 });
    const judged: string[] = [];
    const crew = startCrew(store, {
      judge: (each, desk) => admitAll(each, desk).finally(() => judged.push(each.event)),
    });
    await reaches(store, newest, 'live');
    await crew.turn(1);

    expect(judged).toEqual([labelling(2), labelling(2), '{}']);
    const live = { installation: 5_000_000_000, repository: 10, number: 1, order: undefined, crashes: 1 };
    expect(crew.turns.find(({ number }) => number === 1)).toMatchObject({ ...live, event: labelling(1) });
    const rows = await store.db.selectFrom('deliveries').select('guid').orderBy('position').execute();
    expect(rows.map(({ guid }) => guid)).toEqual(['live', 'first', 'second', 'refused', newest]);
    expect(await store.desk(SILENT).wasRefusedLately(10, 'stranger')).toBe(true);
    expect(await databaseJournal(store.db).runs({ limit: 2 })).toEqual([
      expect.not.objectContaining({ holder: expect.anything() }),
    ]);
    const words = await sql`select id, repairs from runs where words @@ to_tsquery('simple', 'a')`.execute(store.db);
    expect(words.rows).toEqual([{ id: 'run-a', repairs: 0 }]);
    const queues = await sql`select name from pgboss.queue order by name`.execute(store.db);
    expect(queues.rows).toEqual([{ name: 'judging' }, { name: 'turns' }]);

    await crew.stop();
    await sql`insert into kysely_migration values ('9999-later', '2099-01-01T00:00:00.000Z')`.execute(store.db);
    await store.close();
    await expect(storeAt(env, dataDir)).rejects.toThrow('newer release of Forgegate (it has the migration 9999-later)');
  });
});
