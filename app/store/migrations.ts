import { type ColumnType, type Generated, type Kysely, type Migration, Migrator, sql } from 'kysely';
import { ForgeError } from '../../forge/model/errors.js';
import type { Outcome, Wait } from '../../forge/model/roles.js';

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
  runs: {
    id: string;
    repository: string;
    place: string;
    /** The issue's number. */
    number: string | null;
    name: string;
    branch: string;
    title: string;
    pipeline: string;
    started_at: Date;
    opened_at: Date;
    updated_at: Date;
    /** JSON, while a process works on the run. */
    holder: string | null;
    stage: string | null;
    outcome: Outcome | null;
    reason: string | null;
    awaits: Wait | null;
    until: string | null;
  };
  /** An event is JSON as text, like a labelling. */
  run_events: { run: string; position: Generated<number>; at: Date; type: string; event: string };
  /** Sums for each run and try. A row for time has an empty engine and model. */
  run_spend: SpendColumns & { run: string; kind: string; attempt: string };
  /** Sums for each day, so that neither a cap nor a chart reads runs. What only a ledger knew of has no day. */
  daily_spend: SpendColumns & { day: string; repository: string };
}

/** pg gives a `bigint` as a string, and PGlite as a number. */
type Count = ColumnType<number | string, number, number>;

export interface SpendColumns {
  role: string;
  engine: string;
  model: string;
  scripted: boolean;
  nano_usd: Count;
  input_tokens: Count;
  cached_tokens: Count;
  output_tokens: Count;
  steps: Count;
  unpriced: Count;
  ms: Count;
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
  '0002-journal': {
    async up(db: Kysely<unknown>): Promise<void> {
      const spend = sql`
        role text not null,
        engine text not null,
        model text not null,
        scripted boolean not null,
        nano_usd bigint not null,
        input_tokens bigint not null,
        cached_tokens bigint not null,
        output_tokens bigint not null,
        steps bigint not null,
        unpriced bigint not null,
        ms bigint not null
      `;
      await sql`
        create table runs (
          id text primary key,
          repository text not null,
          place text not null,
          number text,
          name text not null,
          branch text not null,
          title text not null,
          pipeline text not null,
          started_at timestamptz not null,
          opened_at timestamptz not null,
          updated_at timestamptz not null,
          holder text,
          stage text,
          outcome text,
          reason text,
          awaits text,
          until text
        );
        create index latest_runs on runs (opened_at, id);
        create index latest_runs_by_repository on runs (repository, opened_at, id);
        create index latest_runs_by_outcome on runs (outcome, opened_at, id);
        create index held_runs on runs (id) where holder is not null;
        create table run_events (
          run text not null,
          position bigint generated always as identity,
          at timestamptz not null,
          type text not null,
          event text not null,
          primary key (run, position)
        );
        create table run_spend (
          run text not null,
          kind text not null,
          attempt text not null,
          ${spend},
          primary key (run, kind, attempt, role, engine, model, scripted)
        );
        create table daily_spend (
          day date not null,
          repository text not null,
          ${spend},
          primary key (day, repository, role, engine, model, scripted)
        );
        create index daily_spend_by_repository on daily_spend (repository, day);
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
