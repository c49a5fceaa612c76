import { type Generated, type Kysely, type Migration, Migrator, sql } from 'kysely';
import { ForgeError } from '../../forge/model/errors.js';
import type { Outcome } from '../../forge/model/roles.js';

/** `waiting` until a worker has judged the delivery, and `live` from then until its run ends. */
type DeliveryState = 'waiting' | 'ignored' | 'refused' | 'undecided' | 'live' | 'ended';

export interface Tables {
  deliveries: {
    /** Also the id of its jobs. */
    id: Generated<string>;
    guid: string;
    repository_id: number;
    issue: number;
    sender: string;
    /** JSON as text, since jsonb refuses the NUL that an issue may hold. Dropped when no longer needed. */
    labelling: string | null;
    state: Generated<DeliveryState>;
    /** Starts of the run that neither ended it nor were stopped in good order. */
    open_starts: Generated<number>;
    outcome: Outcome | null;
    received_at: Generated<Date>;
  };
}

/** A released migration never changes; add the next number. */
const MIGRATIONS: Record<string, Migration> = {
  '0001-deliveries': {
    async up(db: Kysely<unknown>): Promise<void> {
      await sql`
        create table deliveries (
          id uuid primary key default gen_random_uuid(),
          guid text not null unique,
          repository_id bigint not null,
          issue integer not null,
          sender text not null,
          labelling text,
          state text not null default 'waiting',
          open_starts integer not null default 0,
          outcome text,
          received_at timestamptz not null default now()
        );
        create unique index one_live_run_per_issue on deliveries (repository_id, issue) where state = 'live';
        create index refusals on deliveries (repository_id, sender, received_at) where state = 'refused';
      `.execute(db);
    },
  },
};

export async function migrate(db: Kysely<Tables>): Promise<void> {
  const [unknown] = (await appliedMigrations(db)).filter((name) => !Object.hasOwn(MIGRATIONS, name));
  if (unknown !== undefined) {
    throw new ForgeError(
      `The database was written by a newer release of Forgegate (it has the migration ${unknown}).`,
      'Upgrade Forgegate, or give this release its own data folder.',
    );
  }
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } }).migrateToLatest();
  if (error !== undefined) throw error;
}

async function appliedMigrations(db: Kysely<Tables>): Promise<string[]> {
  const table = await sql<{ name: string | null }>`select to_regclass('kysely_migration') as name`.execute(db);
  if (!table.rows[0]?.name) return [];
  const applied = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
  return applied.rows.map(({ name }) => name);
}
