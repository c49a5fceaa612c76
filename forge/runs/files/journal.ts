import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { describeError, ForgeError } from '../../model/errors.js';
import { takeTurns } from '../../model/turns.js';
import { userFolder } from '../../model/user-folders.js';
import { OverBudget } from '../allowance.js';
import { type Charge, summed, takenBack } from '../charges.js';
import {
  type Account,
  isAskedFor,
  type Journal,
  type RunQuery,
  type RunSummary,
  type Spent,
  summarySchema,
  type TimedEvent,
} from '../journal.js';
import { appendLines, readLines, readLinesBackwards } from './lines.js';
import { SpendLog } from './spend-log.js';

const openingSchema = summarySchema.pick({ id: true, name: true, branch: true, repository: true });
/** Loose, so that a later release can add events and fields. */
const eventSchema = z.object({ at: z.iso.datetime(), event: z.looseObject({ type: z.string() }) });
const SPENT_ON = 'spent-on-';

/** The journal that all of this user's commands share. */
export function fileJournal(env: NodeJS.ProcessEnv): Journal {
  const dir = join(userFolder(env, 'XDG_STATE_HOME'), 'journal');
  const files = new JournalFiles(dir);
  const inTurn = takeTurns();
  const explain = (error: unknown): never => {
    if (error instanceof ForgeError || error instanceof OverBudget) throw error;
    throw new ForgeError(
      `Could not use the journal of runs in ${dir} (${describeError(error)}).`,
      'Mend that, or set XDG_STATE_HOME to a folder on a local disk that you can write to.',
      { cause: error },
    );
  };
  return {
    saveRun: (run) => files.saveRun(run).catch(explain),
    run: (id) => files.run(id).catch(explain),
    runs: (query) => files.runs(query).catch(explain),
    addEvents: (run, events) => files.addEvents(run, events).catch(explain),
    events: (run) => files.events(run).catch(explain),
    charge: (account, charges) => inTurn(() => files.charge(account, charges)).catch(explain),
    decide: (account, decide) => inTurn(() => files.decide(account, decide)).catch(explain),
    charges: (run) => inTurn(() => files.charges(run)).catch(explain),
  };
}

/**
 * `spend/DAY.jsonl` holds every charge. `runs/RUN/` holds a run's summaries, its events, and a file for each day on
 * which it spent. `opened/` lists each opening of a run, for all repositories and for each.
 */
class JournalFiles implements Journal {
  readonly #dir: string;
  readonly #logs = new Map<string, SpendLog>();

  constructor(dir: string) {
    this.#dir = dir;
  }

  async saveRun(run: RunSummary): Promise<void> {
    if ((await this.run(run.id))?.openedAt !== run.openedAt) {
      for (const index of [undefined, run.repository])
        await appendLines(this.#index(index), [openingSchema.parse(run)]);
    }
    await appendLines(this.#ofRun(run.id, 'summary.jsonl'), [run]);
  }

  async run(id: string): Promise<RunSummary | undefined> {
    for await (const latest of readLinesBackwards(this.#ofRun(id, 'summary.jsonl'), summarySchema)) return latest;
    return undefined;
  }

  async runs(query: RunQuery): Promise<RunSummary[]> {
    const found = new Map<string, RunSummary>();
    for await (const opening of readLinesBackwards(this.#index(query.repository), openingSchema)) {
      if (found.size >= query.limit) break;
      const run = isAskedFor(opening, query) && !found.has(opening.id) ? await this.run(opening.id) : undefined;
      if (run !== undefined && isAskedFor(run, query)) found.set(run.id, run);
    }
    return [...found.values()];
  }

  async addEvents(run: string, events: readonly TimedEvent[]): Promise<void> {
    if (events.length > 0) await appendLines(this.#ofRun(run, 'events.jsonl'), events);
  }

  async events(run: string): Promise<TimedEvent[]> {
    return (await readLines(this.#ofRun(run, 'events.jsonl'), eventSchema)).records as TimedEvent[];
  }

  async charge(account: Account, charges: readonly Charge[]): Promise<void> {
    await this.#noteDay(account);
    await this.#log(account.day).add(account, charges);
  }

  async decide(account: Account, decide: (spent: Spent) => Charge[]): Promise<Charge[]> {
    const log = this.#log(account.day);
    await this.#noteDay(account);
    for (;;) {
      const onOtherDays = await this.charges(account.run, account.day);
      await log.catchUp();
      const run = summed([...onOtherDays, ...log.sheet.ofRun(account.run)]);
      const charges = decide({ run, ...log.sheet.sums(account.repository) });
      if (charges.length === 0) return charges;
      if (!(await log.claim(account, charges))) continue;
      // Around midnight, two processes on one run may claim in two files. Each looks after it has written, so at
      // least one of them sees the other.
      if (isDeepStrictEqual(await this.charges(account.run, account.day), onOtherDays)) return charges;
      await log.add(account, charges.map(takenBack));
    }
  }

  async charges(run: string, exceptOn?: string): Promise<Charge[]> {
    const logs = (await this.#days(run)).filter((day) => day !== exceptOn).map((day) => this.#log(day));
    for (const log of logs) await log.catchUp();
    return summed(logs.flatMap(({ sheet }) => sheet.ofRun(run)));
  }

  async #days(run: string): Promise<string[]> {
    const names = await readdir(this.#ofRun(run)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return [];
      throw error;
    });
    return names.flatMap((name) => (name.startsWith(SPENT_ON) ? [name.slice(SPENT_ON.length)] : [])).sort();
  }

  /** Before the charge, so that no crash leaves one that its run cannot find. */
  async #noteDay({ run, day }: Account): Promise<void> {
    if (!(await this.#days(run)).includes(day)) await appendLines(this.#ofRun(run, SPENT_ON + day), [], true);
  }

  #log(day: string): SpendLog {
    const log = this.#logs.get(day) ?? new SpendLog(join(this.#dir, 'spend', `${day}.jsonl`));
    this.#logs.set(day, log);
    return log;
  }

  #ofRun(id: string, file: string = ''): string {
    return join(this.#dir, 'runs', fileName(id), file);
  }

  #index(repository: string | undefined): string {
    return join(this.#dir, 'opened', repository === undefined ? 'all.jsonl' : `of-${fileName(repository)}.jsonl`);
  }
}

/** A run's id comes from a branch, and must not lead out of the folder. */
function fileName(key: string): string {
  return /^[0-9a-f-]{36}$/.test(key) ? key : createHash('sha256').update(key).digest('hex').slice(0, 32);
}
