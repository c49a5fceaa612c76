import type { Budgets } from '../model/budget.js';
import { describeError } from '../model/errors.js';
import { withoutUrlCredentials } from '../sandbox/secrets.js';
import type { Bookkeeper } from './books.js';
import { hasTokenCap } from './budgets.js';
import { capsOf } from './caps.js';
import { costsOf } from './charges.js';
import { fileJournal } from './files/journal.js';
import { type Account, type Journal, repositoryKey } from './journal.js';
import { memoryJournal } from './memory-journal.js';
import { noteEvent, openRecorder } from './recorder.js';
import { onlyInLedger } from './sealed.js';
import { type Budgeted, openAllowance } from './stage-allowance.js';
import { openTracing } from './tracing/open.js';

interface Options {
  /** What the operator set. Every other cap has its default. */
  budgets: Budgets;
  /** Where the OTEL_* variables are read. */
  env?: NodeJS.ProcessEnv;
  /** Told when events could not be written. That never stops a run, as a failure to write spend does. */
  warn?: (text: string) => void;
}

export function bookkeeperOf(journal: Journal, { budgets, env = {}, warn = () => undefined }: Options): Bookkeeper {
  return {
    note: (id, event) => noteEvent(journal, id, event).catch((error: unknown) => warn(describeError(error))),
    async open(run) {
      const { id, name, branch, title, pipeline } = run;
      const place = run.place.includes('://') ? withoutUrlCredentials(run.place) : run.place;
      const repository = repositoryKey(run.repository, place);
      const account = (): Account => ({ run: id, repository, day: new Date().toISOString().slice(0, 10) });
      const { caps, notices } = capsOf(budgets, run.budgets);
      const budgeted: Budgeted = { journal, account, caps, allowsUnpriced: hasTokenCap(budgets) };

      await journal.decide(account(), (spent) => onlyInLedger(run.sealed, spent.run));
      const recorder = await openRecorder(journal, { id, name, branch, title, pipeline, repository, place }, warn);
      const tracing = await openTracing(env, run, (text) => notices.push(text));
      return {
        notices,
        record(event) {
          recorder.record(event);
          tracing?.record(event);
        },
        allowance: (attempt) => openAllowance(budgeted, attempt),
        costs: async () => costsOf(await journal.charges(id)),
        async close() {
          tracing?.close();
          await recorder.close();
        },
      };
    },
  };
}

/** Keeps nothing beyond this process. */
export function memoryBookkeeper(budgets: Budgets = {}): Bookkeeper {
  return bookkeeperOf(memoryJournal(), { budgets });
}

/** Shares its journal with all of this user's commands. */
export function fileBookkeeper(env: NodeJS.ProcessEnv, budgets: Budgets, warn?: Options['warn']): Bookkeeper {
  return bookkeeperOf(fileJournal(env), { budgets, env, warn });
}
