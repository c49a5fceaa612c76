import { describeError } from '../model/errors.js';
import type { RunEvent } from '../model/events.js';
import { STOPS } from '../model/roles.js';
import { takeTurns } from '../model/turns.js';
import { clip } from '../model/words.js';
import { HEARTBEAT_MS, isHeld, thisProcess } from './holder.js';
import type { Journal, RunSummary, TimedEvent } from './journal.js';

const LONGEST_DETAIL = 1000;

type Identity = Pick<RunSummary, 'id' | 'name' | 'branch' | 'title' | 'pipeline' | 'repository' | 'place'>;

export interface Recorder {
  record(event: RunEvent): void;
  close(): Promise<void>;
}

/** Writes a run's events and its state behind the run's back. Once it is open, a failure is only passed to `warn`. */
export async function openRecorder(journal: Journal, run: Identity, warn: (text: string) => void): Promise<Recorder> {
  const openedAt = new Date().toISOString();
  const earlier = await journal.run(run.id);
  let summary: RunSummary = {
    startedAt: openedAt,
    ...earlier,
    ...run,
    openedAt,
    updatedAt: openedAt,
    holder: thisProcess(),
  };
  await journal.saveRun(summary);

  const inTurn = takeTurns();
  const unwritten: TimedEvent[] = [];
  let saved = summary;
  let warned = false;
  const write = (): Promise<void> =>
    inTurn(async () => {
      const [events, latest] = [[...unwritten], summary];
      await journal.addEvents(run.id, events);
      unwritten.splice(0, events.length);
      if (latest === saved) return;
      const stored = await journal.run(run.id);
      if (isOvertaken(latest, stored)) return;
      const cancel = latest.outcome === 'cancelled' ? undefined : cancelSince(saved, stored);
      await journal.saveRun({ ...latest, ...cancel, updatedAt: new Date().toISOString() });
      saved = latest;
    }).catch((error: unknown) => {
      if (!warned) warn(`The run goes on, but its record may be incomplete. ${describeError(error)}`);
      warned = true;
    });
  const change = (changes: Partial<RunSummary>): Promise<void> => {
    summary = { ...summary, ...changes };
    return write();
  };
  const heartbeat = setInterval(() => change({}), HEARTBEAT_MS).unref();

  return {
    record(event) {
      const kept = event.type === 'tool-call' ? { ...event, detail: clip(event.detail, LONGEST_DETAIL) } : event;
      unwritten.push({ at: new Date().toISOString(), event: kept });
      const changes = changesBy(event, summary);
      void (changes === undefined ? write() : change(changes));
    },
    close() {
      clearInterval(heartbeat);
      return change({ holder: undefined });
    },
  };
}

/** A run that the journal has never seen is left out, since it is learnt of when it is opened. So is a known ending. */
export async function noteEvent(journal: Journal, id: string, event: RunEvent): Promise<void> {
  const summary = await journal.run(id);
  if (summary === undefined || (event.type === 'run-ended' && event.outcome === summary.outcome)) return;
  const at = new Date().toISOString();
  await journal.addEvents(id, [{ at, event }]);
  const holder = isHeld(summary) ? summary.holder : undefined;
  await journal.saveRun({ ...summary, ...changesBy(event, summary), holder, updatedAt: at });
}

/** A process that has been shut out must not write over the state of the one that took its run. */
function isOvertaken(own: RunSummary, stored: RunSummary | undefined): boolean {
  if (stored === undefined || stored.openedAt <= own.openedAt || own.outcome !== undefined) return false;
  return stored.outcome !== undefined || isHeld(stored);
}

/** A cancel that someone noted since `saved`. It shuts the process out, so it is newer than all that the process knows. */
function cancelSince(saved: RunSummary, stored: RunSummary | undefined): Partial<RunSummary> | undefined {
  if (stored?.outcome !== 'cancelled' || saved.outcome === 'cancelled' || stored.openedAt !== saved.openedAt)
    return undefined;
  return { outcome: stored.outcome, reason: stored.reason, awaits: undefined, until: undefined };
}

function changesBy(event: RunEvent, { awaits }: RunSummary): Partial<RunSummary> | undefined {
  const goesOn = { outcome: undefined, reason: undefined, awaits: undefined, until: undefined };
  switch (event.type) {
    case 'run-started':
      return goesOn;
    case 'stage-started':
      return { ...goesOn, stage: event.stage };
    case 'model-step':
    case 'tool-call':
      return awaits === undefined ? undefined : goesOn;
    case 'decided': {
      const { decision, reason, about, until } = event;
      if (decision === 'wait') return { ...goesOn, reason, awaits: about, until };
      const outcome = STOPS.find((stop) => stop === decision);
      return outcome === undefined ? goesOn : { ...goesOn, outcome, reason };
    }
    case 'run-ended': {
      const { outcome, reason } = event;
      return { outcome, reason, awaits: event.awaits, ...(event.awaits !== awaits && { until: undefined }) };
    }
    default:
      return undefined;
  }
}
