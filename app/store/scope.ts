import { type RawBuilder, sql } from 'kysely';

/** The keys of the repositories that a query may read. There is no default, so no caller can forget to say. */
export type Scope = readonly string[] | 'all';

export function inScope(scope: Scope): RawBuilder<boolean> {
  if (scope === 'all') return sql`true`;
  // With one value, an index that begins with the repository also gives the order.
  return scope.length === 1 ? sql`repository = ${scope[0]}` : sql`repository = any(${scope}::text[])`;
}
