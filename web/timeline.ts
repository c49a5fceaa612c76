import type { DossierLink } from '../forge/dossier/schema.js';
import type { RunEvent } from '../forge/model/events.js';
import { isStop, type Role, STAGES, type Stage, type StageResult } from '../forge/model/roles.js';
import { addUsage, NO_USAGE, type Player, type Usage } from '../forge/model/usage.js';
import type { Verdict } from '../forge/model/verdict.js';
import type { TimedEvent } from '../forge/runs/journal.js';

export interface StageEntry {
  kind: 'stage';
  stage: Stage | 'baseline';
  role?: Role;
  /** `open` has not ended. `stopped` ended with no commit of its own. */
  state: StageResult | 'open' | 'stopped';
  at?: string;
  ms?: number;
  summary?: string;
  commit?: string;
  player?: Player;
  usage: Usage;
  details: RunEvent[];
}

export interface DecisionEntry {
  kind: 'decision';
  decision: string;
  about?: string;
  by: string;
  reason: string;
  at?: string;
}

export type TimelineEntry = StageEntry | DecisionEntry;

/** A run's events as its stages and decisions. With `isLive` false, a stage that never ended was cut off. */
export function timelineOf(events: readonly TimedEvent[], isLive: boolean): TimelineEntry[] {
  const entries: TimelineEntry[] = [];
  let open: StageEntry | undefined;
  const close = (state: StageEntry['state']): void => {
    if (open !== undefined) open.state = state;
    open = undefined;
  };
  // The baseline seals nothing. Whatever follows it shows that it passed.
  const moveOn = (): void => close(open?.stage === 'baseline' ? 'done' : 'stopped');
  for (const { at, event } of events) {
    if (open?.at !== undefined && event.type !== 'run-started') open.ms = Date.parse(at) - Date.parse(open.at);
    if (event.type === 'stage-started') {
      moveOn();
      open = { kind: 'stage', stage: event.stage, role: event.role, state: 'open', at, usage: NO_USAGE, details: [] };
      entries.push(open);
    } else if (event.type === 'decided') {
      const { decision, about, by, reason } = event;
      if (isStop(decision) || decision === 'dispute') close('stopped');
      else if (open?.stage === 'baseline') close('done');
      entries.push({ kind: 'decision', decision, about, by, reason, at });
    } else if (event.type === 'run-started') {
      close('stopped');
    } else if (event.type === 'run-ended') {
      moveOn();
    } else if (event.type === 'stage-sealed') {
      if (open !== undefined)
        Object.assign(open, { summary: event.subject.replace(/^[^:]*: /, ''), commit: event.commit });
      close(event.result);
    } else if (event.type === 'model-step') {
      if (open !== undefined) Object.assign(open, { player: event.player, usage: addUsage(open.usage, event.usage) });
    } else if (event.type !== 'judged') {
      open?.details.push(event);
    }
  }
  if (!isLive) close('stopped');
  // Every resumption tests the base again, which is worth showing only while it lasts or when it fails.
  return entries.filter(
    (entry, index) => index === 0 || entry.kind !== 'stage' || entry.stage !== 'baseline' || entry.state !== 'done',
  );
}

/** Where there are no events: for a check, or once they are past keeping. A refused chain says nothing here. */
export function timelineFromLinks(
  links: readonly DossierLink[],
  subjectOf: (commit: string) => string | undefined,
): TimelineEntry[] {
  return links.flatMap(
    ({ state, step = '', role, result, by = '', reason = '', time, commit, player, usage }): TimelineEntry[] => {
      if (state !== 'holds') return [];
      const stage = STAGES.find((each) => each === step);
      if (stage === undefined || result === undefined)
        return [{ kind: 'decision', decision: step, by, reason, at: time }];
      const summary = commit && subjectOf(commit)?.replace(/^[^:]*: /, '');
      return [
        {
          kind: 'stage',
          stage,
          role,
          state: result,
          at: time,
          summary,
          commit,
          player,
          usage: usage ?? NO_USAGE,
          details: [],
        },
      ];
    },
  );
}

/** The gates' last word, unless the run has gone on since. */
export function latestVerdict(events: readonly TimedEvent[]): Verdict | undefined {
  const reopens = (event: RunEvent): boolean =>
    event.type === 'stage-sealed' || (event.type === 'decided' && ['revise', 'rebase'].includes(event.decision));
  const last = events.findLast(({ event }) => event.type === 'judged' || reopens(event))?.event;
  return last?.type === 'judged' ? last.verdict : undefined;
}
