import { sql } from 'kysely';
import type { Chore } from '../work.js';
import type { Store } from './open.js';
import type { Database } from './session.js';

/** An Enterprise Server can send a delivery again for 7 days, and a GUID that is forgotten would then run twice. */
const FEWEST_GUID_DAYS = 8;
/** Small statements, so that no one waits long behind them. */
const DELIVERIES_AT_ONCE = 500;
const RUNS_AT_ONCE = 10;

/** What the store needs done from time to time. Runs' summaries, their spend and their seals are kept for good. */
export function upkeep({ db, rota, isEmbedded }: Store, days: number): Chore[] {
  const retention: Chore = {
    name: 'retention',
    everyMs: 3_600_000,
    async run({ signal }) {
      await forgetDeliveries(db, Math.max(days, FEWEST_GUID_DAYS), signal);
      await forgetEvents(db, days, signal);
      await sql`delete from sessions where expires_at < now()`.execute(db);
      await rota.tidy();
      if (isEmbedded) await sql`vacuum (analyze)`.execute(db);
      return undefined;
    },
  };
  // PGlite has no autovacuum, and every turn leaves dead rows here.
  const vacuum: Chore = {
    name: 'vacuum',
    everyMs: 60_000,
    run: () => sql`vacuum (analyze) pgboss.job`.execute(db).then(() => undefined),
  };
  return isEmbedded ? [retention, vacuum] : [retention];
}

async function forgetDeliveries(db: Database, days: number, signal: AbortSignal): Promise<void> {
  const some = sql`
    delete from deliveries where id = any(array(
      select id from deliveries where closed_at < now() - make_interval(days => ${days}) limit ${DELIVERIES_AT_ONCE}))`;
  while ((await some.execute(db)).numAffectedRows) signal.throwIfAborted();
}

/** A run's events go together, so that no history is shown with its start missing. */
async function forgetEvents(db: Database, days: number, signal: AbortSignal): Promise<void> {
  const isOld = sql`updated_at < now() - make_interval(days => ${days})`;
  const { rows } = await sql<{ id: string }>`
    select id from runs where ${isOld} and exists (select from run_events where run = runs.id)`.execute(db);
  for (let from = 0; from < rows.length; from += RUNS_AT_ONCE) {
    signal.throwIfAborted();
    const ids = rows.slice(from, from + RUNS_AT_ONCE).map(({ id }) => id);
    await sql`
      delete from run_events where run in (select id from runs where id = any(${ids}::text[]) and ${isOld})`.execute(
      db,
    );
  }
}
