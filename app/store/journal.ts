import { type Insertable, type Selectable, type SelectQueryBuilder, sql } from 'kysely';
import { runNumber } from '../../forge/model/run-folder.js';
import { type Journal, type RunQuery, type RunSummary, summarySchema } from '../../forge/runs/journal.js';
import type { Lease } from './lease.js';
import type { Tables } from './migrations.js';
import { keepMilestones } from './milestones.js';
import { type Database, directSession } from './session.js';
import { addCharges, chargesOf, spentBy } from './spend.js';
import { withoutNul } from './text.js';

/** Any number, as long as nothing else in the database locks it. */
const SPEND_LOCK = 4_607_183;
const EVENTS_LOCK = 4_607_187;
/** A statement takes at most 32,767 parameters. */
const EVENTS_AT_ONCE = 1000;

type Row = Selectable<Tables['runs']>;

/** With a lease, all goes through it, and the runs that are opened count as held for exactly as long as it lasts. */
export function databaseJournal(database: Database, lease?: Lease): Journal {
  const { read, write } = lease ?? directSession(database);
  const alone = <T>(work: (db: Database) => Promise<T>): Promise<T> =>
    write(async (db) => {
      await sql`select pg_advisory_xact_lock(${sql.lit(SPEND_LOCK)})`.execute(db);
      return work(db);
    });
  return {
    async saveRun(run) {
      const row = rowOf(run, lease?.token);
      await write((db) =>
        db
          .insertInto('runs')
          .values(row)
          .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
          .execute(),
      );
    },
    async run(id) {
      const row = await read((db) => selectRuns(db).where('id', '=', id).executeTakeFirst());
      return row && summaryOf(row);
    },
    runs: (query) => read((db) => findRuns(db, query)),
    async addEvents(run, events) {
      const rows = events.map(({ at, event }) => ({
        run,
        at: new Date(at),
        type: event.type,
        event: JSON.stringify(event),
      }));
      if (rows.length === 0) return;
      await write(async (db) => {
        // A stream reads on from its last position, so one run's events must be committed in the order of theirs.
        await sql`select pg_advisory_xact_lock(${sql.lit(EVENTS_LOCK)}, hashtext(${run}))`.execute(db);
        await keepMilestones(db, run, events);
        for (let from = 0; from < rows.length; from += EVENTS_AT_ONCE) {
          await db
            .insertInto('run_events')
            .values(rows.slice(from, from + EVENTS_AT_ONCE))
            .execute();
        }
        // A run that gets on is not what kills its processes, however many of them die while it lasts.
        if (lease !== undefined && rows.some(({ type }) => type === 'stage-sealed')) {
          await db.updateTable('deliveries').set({ open_starts: 1 }).where('lease', '=', lease.token).execute();
        }
      });
    },
    async events(run) {
      const rows = await read((db) =>
        db.selectFrom('run_events').selectAll().where('run', '=', run).orderBy('position').execute(),
      );
      return rows.map(({ at, event }) => ({ at: at.toISOString(), event: JSON.parse(event) }));
    },
    charge: (account, charges) => alone((db) => addCharges(db, account, charges)),
    decide: (account, decide) =>
      alone(async (db) => {
        const charges = decide(await spentBy(db, account));
        await addCharges(db, account, charges);
        return charges;
      }),
    charges: (run) => read((db) => chargesOf(db, run)),
  };
}

export const HAS_LAPSED = sql<boolean>`(
  runs.lease is not null
  and not coalesce((select lease_until > now() from deliveries where deliveries.lease = runs.lease), false))`;

export function selectRuns(db: Database): SelectQueryBuilder<Tables, 'runs', Row & { has_lapsed: boolean }> {
  return db.selectFrom('runs').selectAll().select(HAS_LAPSED.as('has_lapsed'));
}

async function findRuns(db: Database, { repository, named, limit }: RunQuery): Promise<RunSummary[]> {
  let query = selectRuns(db).orderBy('opened_at', 'desc').orderBy('id', 'desc').limit(limit);
  if (repository !== undefined) query = query.where('repository', '=', repository);
  if (named !== undefined) query = query.where(sql<boolean>`${withoutNul(named)} in (id, number, name, branch)`);
  return (await query.execute()).map(summaryOf);
}

function rowOf(run: RunSummary, ownLease: string | undefined): Insertable<Tables['runs']> {
  const { id, repository, place, name, branch, pipeline } = run;
  return {
    ...{ id, repository, place, name, branch, pipeline },
    number: runNumber(name) ?? null,
    title: withoutNul(run.title),
    started_at: new Date(run.startedAt),
    opened_at: new Date(run.openedAt),
    updated_at: new Date(run.updatedAt),
    holder: run.holder === undefined ? null : JSON.stringify(run.holder),
    // Whoever only adds a note saves the holder that it read, with that holder's lease.
    lease: (run.holder && (run.holder.lease ?? ownLease)) ?? null,
    stage: run.stage ?? null,
    outcome: run.outcome ?? null,
    reason: run.reason === undefined ? null : withoutNul(run.reason),
    awaits: run.awaits ?? null,
    until: run.until ?? null,
  };
}

export function summaryOf({ holder, lease, ...row }: Row & { has_lapsed: boolean }): RunSummary {
  return summarySchema.parse({
    ...Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)),
    ...(holder !== null && !row.has_lapsed && { holder: { ...JSON.parse(holder), ...(lease !== null && { lease }) } }),
    startedAt: row.started_at.toISOString(),
    openedAt: row.opened_at.toISOString(),
    updatedAt: row.updated_at.toISOString(),
  });
}
