import { type Selectable, sql } from 'kysely';
import type { Tables } from './migrations.js';
import { inScope, type Scope } from './scope.js';
import type { Database } from './session.js';
import { withoutNul } from './text.js';

export interface AuditEntry {
  actor: string;
  via: string;
  action: string;
  detail: string;
  /** A repository's key and its address. An entry without them is for admins alone. */
  repository?: string;
  place?: string;
  run?: string;
}

/** Gives the entry's id. */
export async function recordAudit(db: Database, entry: AuditEntry): Promise<number> {
  const { id } = await db
    .insertInto('audit')
    .values({ ...entry, actor: withoutNul(entry.actor), detail: withoutNul(entry.detail) })
    .returning('id')
    .executeTakeFirstOrThrow();
  return Number(id);
}

export function readAudit(
  db: Database,
  { scope, isAdmin, before, limit }: { scope: Scope; isAdmin: boolean; before?: number; limit: number },
): Promise<Selectable<Tables['audit']>[]> {
  return db
    .selectFrom('audit')
    .selectAll()
    .where(sql<boolean>`case when repository is null then ${sql.lit(isAdmin)} else ${inScope(scope)} end`)
    .where('id', '<', before ?? Number.MAX_SAFE_INTEGER)
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
}
