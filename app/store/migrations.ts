import { type ColumnType, type Generated, type Kysely, Migrator, sql } from 'kysely';
import { ForgeError } from '../../forge/model/errors.js';
import type { Outcome, Wait } from '../../forge/model/roles.js';
import type { ReviewFinding } from '../../forge/model/verdict.js';
import type { AccessRole } from '../../web/vocabulary.js';
import { MIGRATIONS } from './schema.js';

/** A delivery is `waiting` until it has been judged. If it was admitted, it is `live` until its turn has ended. */
export type OpenState = 'waiting' | 'live';
export type ClosedState = 'ignored' | 'refused' | 'handled' | 'undecided' | 'withdrawn' | 'ended';

/** Whoever knows `lease` may write. Once `lease_until` has passed, another process may put its own in its place. */
interface Leased {
  lease: string | null;
  lease_until: Date | null;
}

/** A GitHub account, or with neither column the local operator. */
interface Owner {
  login: string | null;
  user_id: Count | null;
}

export interface Tables {
  deliveries: Leased & {
    id: Generated<string>;
    guid: string;
    /** The order of arrival. */
    position: Count;
    installation: Count;
    repository_id: Count;
    number: Count;
    sender: string;
    /** JSON as text, since jsonb refuses the NUL that an issue may hold. Dropped when the delivery is closed. */
    event: string | null;
    state: Generated<OpenState | ClosedState>;
    /** Deliveries with the same state and subject are worked on one at a time. */
    subject: string;
    /** Set when the delivery is admitted, as is `order`. */
    issue: Count | null;
    order: string | null;
    /** Failures in this state, and when the next try may start. */
    tries: Generated<number>;
    due_at: Generated<Date>;
    /** Starts in this state that have not ended in good order. */
    open_starts: Generated<number>;
    has_begun: Generated<boolean>;
    /** Why, as JSON, and by which delivery. */
    withdrawal: string | null;
    withdrawn_by: string | null;
    outcome: Outcome | null;
    received_at: Generated<Date>;
    closed_at: Date | null;
  };
  seals: { repository_id: Count; run: string; run_id: string; position: number; digest: string; pull: number | null };
  chores: Leased & { name: string; cursor: string | null; due_at: Generated<Date> };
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
    /** The holder counts only while a delivery has this lease. */
    lease: string | null;
    stage: string | null;
    outcome: Outcome | null;
    reason: string | null;
    awaits: Wait | null;
    until: string | null;
    /** How often its work was turned down. */
    repairs: Generated<number>;
    /** Set while a stop needs nobody any more. */
    dismissed_at: Generated<Date | null>;
  };
  findings: {
    run: string;
    commit: string;
    number: number;
    repository: string;
    at: Date;
    priority: ReviewFinding['priority'];
    text: string;
    is_proven: boolean;
  };
  /** Found by the digest of the cookie, which is also the key to `sealed_token`. */
  sessions: Owner & { digest: string; sealed_token: string | null; expires_at: Date };
  api_tokens: Owner & {
    id: Generated<string>;
    digest: string;
    name: string;
    role: AccessRole;
    /** JSON: the repositories that it reaches, or null for all. */
    places: string | null;
    created_at: Generated<Date>;
    expires_at: Date;
    used_at: Date | null;
    revoked_at: Date | null;
  };
  audit: {
    id: Generated<number>;
    at: Generated<Date>;
    actor: string;
    via: string;
    action: string;
    repository: string | null;
    place: string | null;
    run: string | null;
    detail: string;
  };
  /** An event is JSON as text, like a delivery's. */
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

export async function migrate(db: Kysely<Tables>): Promise<void> {
  const [unknown] = (await appliedMigrations(db)).filter((name) => !Object.hasOwn(MIGRATIONS, name));
  if (unknown !== undefined) {
    throw new ForgeError(
      `The database was written by a newer release of Forgegate (it has the migration ${unknown}).`,
      'Upgrade Forgegate, or give this release a database of its own.',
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
