import { useEffect, useState } from 'react';
import type { TimedEvent } from '../../forge/runs/journal.js';
import type { Run } from '../api.js';
import { API } from '../vocabulary.js';
import { readJson } from './read-json.js';
import { type Problem, request } from './request.js';

const PAUSES_MS = [500, 1000, 2000, 5000, 10_000];

interface LiveRun {
  run?: Run;
  /** Left out until the stream has caught up for the first time. */
  events?: TimedEvent[];
  isConnected: boolean;
  problem?: Problem;
}

/** Follows a run. EventSource gives up for good on an error status, as from a proxy, so this reconnects by itself. */
export function useRun(id: string): LiveRun {
  const [live, setLive] = useState<LiveRun>({ isConnected: true });
  useEffect(() => {
    const events: TimedEvent[] = [];
    let [after, failures, isOver, isCaughtUp] = [0, 0, false, false];
    let source: EventSource | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const update = (changes: Partial<LiveRun>): void => {
      if (!isOver) setLive((last) => ({ ...last, ...changes }));
    };
    const retry = (): void => {
      source?.close();
      update({ isConnected: false });
      timer = setTimeout(connect, PAUSES_MS[Math.min(failures++, PAUSES_MS.length - 1)]);
    };
    const connect = async (): Promise<void> => {
      // A stream does not say why it was refused.
      const run = await request<Run>(`/runs/${id}`).catch((problem: Problem) => problem);
      if (isOver) return;
      if (run instanceof Error) {
        if ([401, 404].includes(run.status)) return update({ problem: run, run: undefined });
        update({ problem: run });
        return retry();
      }
      update({ run, problem: undefined });
      source = new EventSource(`${API}/runs/${id}/stream?after=${after}`);
      source.onerror = retry;
      source.addEventListener('event', ({ data, lastEventId }) => {
        after = Number(lastEventId);
        events.push(readJson(data));
        if (isCaughtUp) update({ events: [...events] });
      });
      source.addEventListener('run', ({ data }) => {
        [failures, isCaughtUp] = [0, true];
        update({ run: readJson(data), events: [...events], isConnected: true });
      });
    };
    void connect();
    return () => {
      isOver = true;
      source?.close();
      clearTimeout(timer);
    };
  }, [id]);
  return live;
}
