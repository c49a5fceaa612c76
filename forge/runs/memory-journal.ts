import { type Charge, summed } from './charges.js';
import { DaySheet } from './day-sheet.js';
import { isAskedFor, type Journal, type RunSummary, type TimedEvent } from './journal.js';

/** Keeps nothing beyond this process. */
export function memoryJournal(): Journal {
  const runs = new Map<string, RunSummary>();
  const events = new Map<string, TimedEvent[]>();
  const days = new Map<string, DaySheet>();
  const sheetOf = (day: string): DaySheet => days.get(day) ?? (days.set(day, new DaySheet()).get(day) as DaySheet);
  const chargesOf = (run: string): Charge[] => summed([...days.values()].flatMap((sheet) => sheet.ofRun(run)));
  return {
    saveRun: async (run) => void runs.set(run.id, run),
    run: async (id) => runs.get(id),
    runs: async (query) =>
      [...runs.values()]
        .filter((run) => isAskedFor(run, query))
        .sort((a, b) => Date.parse(b.openedAt) - Date.parse(a.openedAt))
        .slice(0, query.limit),
    addEvents: async (run, added) => void events.set(run, [...(events.get(run) ?? []), ...added]),
    events: async (run) => events.get(run) ?? [],
    charge: async (account, charges) => sheetOf(account.day).add(account, charges),
    async decide(account, decide) {
      const sheet = sheetOf(account.day);
      const charges = decide({ run: chargesOf(account.run), ...sheet.sums(account.repository) });
      sheet.add(account, charges);
      return charges;
    },
    charges: async (run) => chargesOf(run),
  };
}
