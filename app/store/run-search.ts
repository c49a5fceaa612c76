import { type RawBuilder, sql } from 'kysely';
import type { RunSummary, TimedEvent } from '../../forge/runs/journal.js';
import { QUEUED_STATES, type RunState } from '../../web/vocabulary.js';
import { HAS_LAPSED, selectRuns, summaryOf } from './journal.js';
import { inScope, type Scope } from './scope.js';
import type { Database } from './session.js';

export interface StoredRun {
  summary: RunSummary;
  isDismissed: boolean;
}

interface Search {
  scope: Scope;
  id?: string;
  state?: RunState | 'queue';
  q?: string;
  /** From `cursorAfter`. */
  before?: string;
  limit: number;
}

/** The one opened last comes first. */
export async function searchRuns(db: Database, { scope, id, state, q, before, limit }: Search): Promise<StoredRun[]> {
  let query = selectRuns(db).where(inScope(scope)).orderBy('opened_at', 'desc').orderBy('id', 'desc').limit(limit);
  if (id !== undefined) query = query.where('id', '=', id);
  if (state !== undefined) query = query.where(inState(state));
  if (q) query = query.where(matching(q));
  if (before !== undefined) {
    const [, ms = '', last = ''] = /^(\d+)_(.*)$/.exec(before) ?? [];
    query = query.where(sql<boolean>`(opened_at, id) < (${new Date(Number(ms))}, ${last})`);
  }
  return (await query.execute()).map((row) => ({ summary: summaryOf(row), isDismissed: row.dismissed_at !== null }));
}

/** By position and not by offset, so that a late page costs what the first does, and a new run shifts nothing. */
export function cursorAfter({ summary }: StoredRun): string {
  return `${Date.parse(summary.openedAt)}_${summary.id}`;
}

function inState(state: RunState | 'queue'): RawBuilder<boolean> {
  const isHeld = sql`(holder is not null and not ${HAS_LAPSED})`;
  switch (state) {
    case 'queue':
      // As literals, or the planner could not match the partial index.
      return sql`outcome in (${sql.join(QUEUED_STATES.map(sql.lit))}) and dismissed_at is null`;
    case 'running':
      return sql`outcome is null and ${isHeld} and awaits is null`;
    case 'waiting':
      return sql`outcome is null and ${isHeld} and awaits is not null`;
    case 'interrupted':
      return sql`outcome is null and not ${isHeld}`;
    default:
      return sql`outcome = ${state}`;
  }
}

function matching(q: string): RawBuilder<boolean> {
  const number = /^#?(\d+)$/.exec(q)?.[1];
  if (number !== undefined) return sql`number = ${number}`;
  // Only letters and digits get through, so nothing that was typed is read as an operator.
  const words = q.match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.length === 0
    ? sql`false`
    : sql`words @@ to_tsquery('simple', ${words.map((word) => `${word}:*`).join(' & ')})`;
}

export async function eventsAfter(
  db: Database,
  run: string,
  after: number,
  limit: number,
): Promise<(TimedEvent & { id: number })[]> {
  const rows = await db
    .selectFrom('run_events')
    .selectAll()
    .where('run', '=', run)
    .where('position', '>', after)
    .orderBy('position')
    .limit(limit)
    .execute();
  return rows.map(({ position, at, event }) => ({
    id: Number(position),
    at: at.toISOString(),
    event: JSON.parse(event),
  }));
}

export async function dismissRun(db: Database, id: string): Promise<void> {
  await db.updateTable('runs').set({ dismissed_at: new Date() }).where('id', '=', id).execute();
}

/** Where each of these repositories was at its latest run. */
export async function placesOf(db: Database, keys: readonly string[]): Promise<Map<string, string>> {
  const { rows } = await sql<{ key: string; place: string | null }>`
    select key, (select place from runs where repository = key order by opened_at desc limit 1) as place
    from unnest(${keys}::text[]) as key`.execute(db);
  return new Map(rows.map(({ key, place }) => [key, place ?? key]));
}
