import { type Kysely, sql } from 'kysely';
import type { Outcome } from '../../forge/model/roles.js';
import { type Labelling, labellingSchema } from '../labelling.js';
import type { Tables } from './migrations.js';
import type { Queue } from './queue.js';

/** Every delivery and what became of it. A row and its job are always written in one transaction. */
export class Deliveries {
  readonly #db: Kysely<Tables>;
  readonly #queue: Queue;

  constructor(db: Kysely<Tables>, queue: Queue) {
    this.#db = db;
    this.#queue = queue;
  }

  /** False for a GUID that was seen before. */
  async receive(guid: string, labelling: Labelling): Promise<boolean> {
    const isNew = await this.#db.transaction().execute(async (transaction) => {
      const row = await transaction
        .insertInto('deliveries')
        .values({
          guid,
          repository_id: labelling.repository.id,
          issue: labelling.issue.number,
          sender: labelling.sender.login,
          labelling: JSON.stringify(labelling),
        })
        .onConflict((conflict) => conflict.column('guid').doNothing())
        .returning('id')
        .executeTakeFirst();
      if (row !== undefined) await this.#queue.put(transaction, 'admit', row.id);
      return row !== undefined;
    });
    if (isNew) this.#queue.wake('admit');
    return isNew;
  }

  /** `undefined` once the delivery has left that state: a job can come twice. */
  async read(id: string, state: 'waiting' | 'live'): Promise<Labelling | undefined> {
    const row = await this.#db
      .selectFrom('deliveries')
      .select('labelling')
      .where('id', '=', id)
      .where('state', '=', state)
      .executeTakeFirst();
    return row?.labelling ? labellingSchema.parse(JSON.parse(row.labelling)) : undefined;
  }

  async receivedAt(id: string): Promise<Date> {
    const row = await this.#db
      .selectFrom('deliveries')
      .select('received_at')
      .where('id', '=', id)
      .executeTakeFirstOrThrow();
    return row.received_at;
  }

  async dismiss(id: string, state: 'ignored' | 'refused' | 'undecided'): Promise<void> {
    await this.#db.updateTable('deliveries').set({ state, labelling: null }).where('id', '=', id).execute();
  }

  async wasRefusedLately({ repository, sender }: Labelling): Promise<boolean> {
    const row = await this.#db
      .selectFrom('deliveries')
      .select('id')
      .where('state', '=', 'refused')
      .where('repository_id', '=', repository.id)
      .where('sender', '=', sender.login)
      .where('received_at', '>', sql<Date>`now() - interval '1 day'`)
      .executeTakeFirst();
    return row !== undefined;
  }

  /** Queues the delivery's run. False when its issue already has a live one. */
  async admit(id: string): Promise<boolean> {
    try {
      await this.#db.transaction().execute(async (transaction) => {
        await transaction.updateTable('deliveries').set({ state: 'live' }).where('id', '=', id).execute();
        await this.#queue.put(transaction, 'run', id);
      });
    } catch (error) {
      if ((error as { constraint?: string }).constraint === 'one_live_run_per_issue') return false;
      throw error;
    }
    this.#queue.wake('run');
    return true;
  }

  /** Returns how many earlier starts were never closed, which is how often the server died during this run. */
  async openStart(id: string): Promise<number> {
    return (await this.#countStarts(id, 1)) - 1;
  }

  async closeStart(id: string): Promise<void> {
    await this.#countStarts(id, -1);
  }

  async end(id: string, outcome: Outcome): Promise<void> {
    await this.#db
      .updateTable('deliveries')
      .set({ state: 'ended', outcome, labelling: null })
      .where('id', '=', id)
      .execute();
  }

  /**
   * Queues again all that the last process left unfinished, without waiting for its jobs to expire. That is safe only
   * because the folder's lock proves that no other process is working on them.
   */
  async recover(): Promise<number> {
    const rows = await this.#db
      .selectFrom('deliveries')
      .select(['id', 'state'])
      .where('state', 'in', ['waiting', 'live'])
      .orderBy('received_at')
      .execute();
    for (const { id, state } of rows) {
      await this.#db.transaction().execute((each) => this.#queue.put(each, state === 'live' ? 'run' : 'admit', id));
    }
    return rows.length;
  }

  async #countStarts(id: string, change: 1 | -1): Promise<number> {
    const row = await this.#db
      .updateTable('deliveries')
      .set((column) => ({ open_starts: column('open_starts', '+', change) }))
      .where('id', '=', id)
      .returning('open_starts')
      .executeTakeFirstOrThrow();
    return row.open_starts;
  }
}
