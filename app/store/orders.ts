import { sql } from 'kysely';
import type { Desk } from '../work.js';
import type { Database } from './session.js';
import { CLOSED } from './settle.js';

/** Any number, as long as nothing else in the database locks it. */
const ORDERS_LOCK = 4_607_185;

// Both need the caller's transaction.

export async function admit(db: Database, ...[id, admitted]: Parameters<Desk['admit']>): Promise<boolean> {
  const { issue, order, alone } = admitted;
  const own = await db
    .selectFrom('deliveries')
    .select(['installation', 'repository_id', 'issue', 'state'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  if (own.issue !== null) return own.state !== 'withdrawn';
  await lockOrders(db, Number(own.installation));
  const { rows } = await sql`
    update deliveries set issue = ${issue}, "order" = ${order}
    where id = ${id} and state = 'waiting' and not (${alone} and exists (
      select from deliveries
      where closed_at is null and repository_id = ${own.repository_id} and issue = ${issue} and withdrawal is null))
    returning id`.execute(db);
  return rows.length > 0;
}

export async function withdraw(
  db: Database,
  ...[id, { installation, repository, issue }, { by, reason, isSilent }]: Parameters<Desk['withdraw']>
): ReturnType<Desk['withdraw']> {
  const isInScope = sql`
    ${repository === undefined ? sql`true` : sql`repository_id = ${repository}`}
    and ${issue === undefined ? sql`true` : sql`issue = ${issue}`}`;
  await lockOrders(db, installation);
  await sql`
    update deliveries
    set withdrawal = ${JSON.stringify({ by, reason, isSilent })}, withdrawn_by = ${id}, due_at = least(due_at, now())
    where closed_at is null and state in ('waiting', 'live') and installation = ${installation} and withdrawal is null
      and position < (select position from deliveries where id = ${id}) and ${isInScope}`.execute(db);
  // One that has begun stays open, since it has a comment and a branch to put in order.
  await sql`
    update deliveries set ${CLOSED}, state = 'withdrawn'
    where withdrawn_by = ${id} and closed_at is null and not has_begun`.execute(db);
  // A run that has stopped needs nobody once its issue is closed, unlabelled or cancelled.
  if (issue !== undefined) {
    await sql`
      update runs set dismissed_at = now()
      where number = ${String(issue)} and repository like ${`%/${repository}`} and dismissed_at is null`.execute(db);
  }
  // Counted from the rows, so that a second call after a crash gives the same answer.
  const { rows } = await sql<{ queued: number; begun: number }>`
    select count(*) filter (where not has_begun)::int as queued, count(*) filter (where has_begun)::int as begun
    from deliveries where withdrawn_by = ${id} and issue is not null and ${isInScope}`.execute(db);
  return rows[0] as { queued: number; begun: number };
}

async function lockOrders(db: Database, installation: number): Promise<void> {
  await sql`select pg_advisory_xact_lock(${sql.lit(ORDERS_LOCK)}, ${installation % 2 ** 31}::int)`.execute(db);
}
