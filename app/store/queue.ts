import { CompiledQuery, type Kysely } from 'kysely';
import PgBoss from 'pg-boss';
import type { Tables } from './migrations.js';

/** Apart, so that a new delivery is judged while every run worker is busy. */
export type QueueName = 'admit' | 'run';

export interface Job {
  /** The delivery's id. */
  id: string;
  isLastTry: boolean;
  /** Aborts when the queue stops, or when the job is about to expire. */
  signal: AbortSignal;
}

/** pg-boss 10 has no heartbeat: by default it hands a job to a second worker after 15 minutes. It allows under 24 h. */
const EXPIRY_HOURS = 23;
const LONGEST_JOB_MS = (EXPIRY_HOURS - 1) * 3_600_000;
/** The pauses double from about a second, which outlasts an outage of an hour. */
const RETRIES = { retryLimit: 12, retryDelay: 1, retryBackoff: true };
const STOP_TIMEOUT_MS = 10_000;

function executor(db: Kysely<Tables>): PgBoss.Db {
  return { executeSql: (text, values = []) => db.executeQuery(CompiledQuery.raw(text, values)) };
}

/** pg-boss, on the store's connection. A job holds nothing but a delivery's id. */
export class Queue {
  readonly #boss: PgBoss;
  readonly #workers: Record<QueueName, string[]> = { admit: [], run: [] };
  readonly #running = new Set<AbortController>();
  #state: 'open' | 'stopping' | 'stopped' = 'open';

  private constructor(db: Kysely<Tables>) {
    const { executeSql } = executor(db);
    this.#boss = new PgBoss({
      // A handler may outlive the stop, and pg-boss settles its job without catching errors. Its own closed pool
      // answers with nothing, so this does too.
      db: {
        executeSql: async (text, values) => (this.#state === 'stopped' ? undefined : executeSql(text, values)),
      } as PgBoss.Db,
      schedule: false,
      pollingIntervalSeconds: 1,
    });
  }

  static async start(db: Kysely<Tables>, onError: (error: unknown) => void): Promise<Queue> {
    const queue = new Queue(db);
    await queue.#boss.on('error', onError).start();
    for (const name of ['admit', 'run']) await queue.#boss.createQueue(name);
    return queue;
  }

  /** Queues the job within the caller's transaction, in place of any earlier one for that delivery. */
  async put(transaction: Kysely<Tables>, name: QueueName, id: string): Promise<void> {
    const db = executor(transaction);
    await this.#boss.deleteJob(name, id, { db });
    await this.#boss.send(name, {}, { id, db, expireInHours: EXPIRY_HOURS, ...RETRIES });
  }

  /** Spares the idle workers their wait for the next poll. */
  wake(name: QueueName): void {
    for (const worker of this.#workers[name]) this.#boss.notifyWorker(worker);
  }

  /** A job whose handler rejects is tried again later. */
  async work(name: QueueName, concurrency: number, handle: (job: Job) => Promise<void>): Promise<void> {
    for (let count = 0; count < concurrency; count += 1) {
      const worker = await this.#boss.work(name, { includeMetadata: true }, async (jobs) => {
        for (const job of jobs) await this.#handle(job, handle);
        this.wake(name);
      });
      this.#workers[name].push(worker);
    }
  }

  async stop(): Promise<void> {
    this.#state = 'stopping';
    for (const controller of this.#running) controller.abort();
    await this.#boss.stop({ timeout: STOP_TIMEOUT_MS });
    this.#state = 'stopped';
  }

  async #handle(job: PgBoss.JobWithMetadata<unknown>, handle: (job: Job) => Promise<void>): Promise<void> {
    if (this.#state !== 'open') throw new Error('The queue is stopping.');
    const controller = new AbortController();
    const expiry = setTimeout(() => controller.abort(), LONGEST_JOB_MS).unref();
    this.#running.add(controller);
    try {
      await handle({ id: job.id, isLastTry: job.retryCount >= job.retryLimit, signal: controller.signal });
    } finally {
      clearTimeout(expiry);
      this.#running.delete(controller);
    }
  }
}
