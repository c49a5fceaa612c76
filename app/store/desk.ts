import { sql } from 'kysely';
import type { Bookkeeper } from '../../forge/runs/books.js';
import type { Desk, Seal } from '../work.js';
import { insertDeliveries } from './inbox.js';
import { admit, withdraw } from './orders.js';
import type { Rota } from './rota.js';
import type { Database, Session } from './session.js';

export function deskOf({ read, write }: Session, rota: Rota, bookkeeper: Bookkeeper): Desk {
  return {
    bookkeeper,
    admit: (id, admitted) => write((db) => admit(db, id, admitted)),
    async withdraw(id, scope, why) {
      const counts = await write((db) => withdraw(db, id, scope, why));
      // What stood behind the withdrawn may now go.
      for (const state of ['waiting', 'live'] as const) rota.offer(state, scope.installation);
      return counts;
    },
    async wasRefusedLately(repository, sender) {
      const refusal = sql`
        select 1 from deliveries
        where state = 'refused' and repository_id = ${repository} and sender = ${sender}
          and received_at > now() - interval '1 day'
        limit 1`;
      return (await read((db) => refusal.execute(db))).rows.length > 0;
    },
    async receive(guid, arrival) {
      const fresh = await write((db) => insertDeliveries(db, [{ ...arrival, guid }]));
      rota.offer('waiting', arrival.installation);
      return fresh.size > 0;
    },
    async hasSeen(guids) {
      const seen = sql<{ guid: string }>`select guid from deliveries where guid = any(${guids}::text[])`;
      return new Set((await read((db) => seen.execute(db))).rows.map(({ guid }) => guid));
    },
    async recordSeal(repository, run, { runId, position, digest }) {
      const upsert = sql`
        insert into seals (repository_id, run, run_id, position, digest)
        values (${repository}, ${run}, ${runId}, ${position}, ${digest})
        on conflict (repository_id, run) do update set
          run_id = excluded.run_id, position = excluded.position, digest = excluded.digest,
          pull = case when seals.run_id = excluded.run_id then seals.pull end
        where seals.run_id <> excluded.run_id or seals.position <= excluded.position`;
      await write((db) => upsert.execute(db));
    },
    async recordPull(repository, run, pull) {
      await write((db) =>
        db.updateTable('seals').set({ pull }).where('repository_id', '=', repository).where('run', '=', run).execute(),
      );
    },
    lastSeal: (repository, run) => read((db) => lastSeal(db, repository, run)),
  };
}

export async function lastSeal(db: Database, repository: number, run: string): Promise<Seal | undefined> {
  const row = await db
    .selectFrom('seals')
    .selectAll()
    .where('repository_id', '=', repository)
    .where('run', '=', run)
    .executeTakeFirst();
  if (row === undefined) return undefined;
  return {
    runId: row.run_id,
    position: row.position,
    digest: row.digest,
    ...(row.pull !== null && { pull: row.pull }),
  };
}
