import { type RawBuilder, type Selectable, sql } from 'kysely';
import { sha256Hex } from '../../forge/ledger/envelope.js';
import type { AccessRole } from '../../web/vocabulary.js';
import type { Tables } from './migrations.js';
import type { Database } from './session.js';
import { type Account, newSecret } from './sessions.js';

/** So that a scanner, and a person, can tell what a leaked one is. */
const PREFIX = 'fgt_';
const MOST_LISTED = 500;
const USE_RESOLUTION_MS = 60_000;

export type TokenRow = Selectable<Tables['api_tokens']>;

/** Whose tokens: an account's, or everyone's. */
type Whose = Account | 'all';

function ownedBy(whose: Whose): RawBuilder<boolean> {
  return whose === 'all' ? sql`true` : sql`user_id = ${whose.id}`;
}

export async function createToken(
  db: Database,
  wanted: { name: string; role: AccessRole; owner?: Account; places?: object[]; expiresAt: Date },
): Promise<{ secret: string; row: TokenRow }> {
  const { name, role, owner, places, expiresAt } = wanted;
  const secret = PREFIX + newSecret();
  const row = await db
    .insertInto('api_tokens')
    .values({
      ...{ digest: sha256Hex(secret), name, role, login: owner?.login, user_id: owner?.id },
      places: places && JSON.stringify(places),
      expires_at: expiresAt,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  return { secret, row };
}

export async function redeemToken(db: Database, secret: string): Promise<TokenRow | undefined> {
  const now = new Date();
  const row = await db
    .selectFrom('api_tokens')
    .selectAll()
    .where('digest', '=', sha256Hex(secret))
    .where('revoked_at', 'is', null)
    .where('expires_at', '>', now)
    .executeTakeFirst();
  if (row !== undefined && now.getTime() - (row.used_at?.getTime() ?? 0) > USE_RESOLUTION_MS)
    await db.updateTable('api_tokens').set({ used_at: now }).where('id', '=', row.id).execute();
  return row;
}

/** Those that still work come first. */
export function listTokens(db: Database, whose: Whose): Promise<TokenRow[]> {
  return db
    .selectFrom('api_tokens')
    .selectAll()
    .where(ownedBy(whose))
    .orderBy(sql`revoked_at is not null or expires_at < now()`)
    .orderBy('created_at', 'desc')
    .limit(MOST_LISTED)
    .execute();
}

export function revokeToken(db: Database, id: string, whose: Whose): Promise<TokenRow | undefined> {
  return db
    .updateTable('api_tokens')
    .set({ revoked_at: sql`coalesce(revoked_at, now())` })
    .where(sql<boolean>`id::text = ${id}`)
    .where(ownedBy(whose))
    .returningAll()
    .executeTakeFirst();
}
