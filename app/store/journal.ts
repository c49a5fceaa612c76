import { type Kysely, type Selectable, sql } from 'kysely';
import { runNumber } from '../../forge/model/run-folder.js';
import { type Journal, type RunQuery, type RunSummary, summarySchema } from '../../forge/runs/journal.js';
import type { Tables } from './migrations.js';
import { addCharges, chargesOf, spentBy } from './spend.js';

/** Any number, as long as nothing else in the database locks it. */
const SPEND_LOCK = 4_607_183;
/** A statement takes at most 32,767 parameters. */
const EVENTS_AT_ONCE = 1000;

export function databaseJournal(db: Kysely<Tables>): Journal {
  return {
    async saveRun(run) {
      const row = rowOf(run);
      await db
        .insertInto('runs')
        .values(row)
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute();
    },
    async run(id) {
      const row = await db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
      return row && summaryOf(row);
    },
    runs: (query) => findRuns(db, query),
    async addEvents(run, events) {
      const rows = events.map(({ at, event }) => ({
        run,
        at: new Date(at),
        type: event.type,
        event: JSON.stringify(event),
      }));
      for (let from = 0; from < rows.length; from += EVENTS_AT_ONCE) {
        await db
          .insertInto('run_events')
          .values(rows.slice(from, from + EVENTS_AT_ONCE))
          .execute();
      }
    },
    async events(run) {
      const rows = await db.selectFrom('run_events').selectAll().where('run', '=', run).orderBy('position').execute();
      return rows.map(({ at, event }) => ({ at: at.toISOString(), event: JSON.parse(event) }));
    },
    charge: (account, charges) => alone(db, (transaction) => addCharges(transaction, account, charges)),
    decide: (account, decide) =>
      alone(db, async (transaction) => {
        const charges = decide(await spentBy(transaction, account));
        await addCharges(transaction, account, charges);
        return charges;
      }),
    charges: (run) => chargesOf(db, run),
  };
}

/** For a start of the server. The folder's lock proves that whoever held these runs is gone. */
export async function releaseRuns(db: Kysely<Tables>): Promise<void> {
  await db.updateTable('runs').set({ holder: null }).where('holder', 'is not', null).execute();
}

function alone<T>(db: Kysely<Tables>, work: (transaction: Kysely<Tables>) => Promise<T>): Promise<T> {
  return db.transaction().execute(async (transaction) => {
    await sql`select pg_advisory_xact_lock(${sql.lit(SPEND_LOCK)})`.execute(transaction);
    return work(transaction);
  });
}

async function findRuns(db: Kysely<Tables>, { repository, named, limit }: RunQuery): Promise<RunSummary[]> {
  let query = db.selectFrom('runs').selectAll().orderBy('opened_at', 'desc').orderBy('id', 'desc').limit(limit);
  if (repository !== undefined) query = query.where('repository', '=', repository);
  if (named !== undefined) query = query.where(sql<boolean>`${withoutNul(named)} in (id, number, name, branch)`);
  return (await query.execute()).map(summaryOf);
}

function rowOf(run: RunSummary): Tables['runs'] {
  const { id, repository, place, name, branch, pipeline } = run;
  return {
    ...{ id, repository, place, name, branch, pipeline },
    number: runNumber(name) ?? null,
    title: withoutNul(run.title),
    started_at: new Date(run.startedAt),
    opened_at: new Date(run.openedAt),
    updated_at: new Date(run.updatedAt),
    holder: run.holder === undefined ? null : JSON.stringify(run.holder),
    stage: run.stage ?? null,
    outcome: run.outcome ?? null,
    reason: run.reason === undefined ? null : withoutNul(run.reason),
    awaits: run.awaits ?? null,
    until: run.until ?? null,
  };
}

function summaryOf(row: Selectable<Tables['runs']>): RunSummary {
  return summarySchema.parse({
    ...Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)),
    ...(row.holder !== null && { holder: JSON.parse(row.holder) }),
    startedAt: row.started_at.toISOString(),
    openedAt: row.opened_at.toISOString(),
    updatedAt: row.updated_at.toISOString(),
  });
}

/** PostgreSQL's text cannot hold the NUL that an issue or a model may write. */
function withoutNul(text: string): string {
  return text.replaceAll('\0', '\ufffd');
}
