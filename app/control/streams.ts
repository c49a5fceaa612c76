import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from './refusal.js';
import { GUARD_HEADERS } from './wire.js';

const MOST_FOR_ONE_CALLER = 10;
/** The database is asked, since the run may be on any worker. */
const POLL_MS = 500;
/** Proxies close a connection that stays silent, and only a write finds one that has died. */
const HEARTBEAT_MS = 15_000;
const LONGEST_STALL_MS = 30_000;

export interface Message {
  event: string;
  data: unknown;
  id?: number;
}

/** Gives what is new, and whether more is waiting already. `undefined` ends the stream. */
type Source = () => Promise<{ messages: Message[]; more: boolean } | undefined>;

/** Server-sent events, with a cap on how many streams are open. */
export class Streams {
  readonly #most: number;
  readonly #open = new Map<AbortController, { caller: string; ended: Promise<unknown> }>();
  #isClosed = false;

  constructor(most: number) {
    this.#most = most;
  }

  async serve(caller: string, response: ServerResponse, source: Source): Promise<void> {
    const own = [...this.#open.values()].filter((stream) => stream.caller === caller).length;
    if (this.#isClosed || own >= MOST_FOR_ONE_CALLER || this.#open.size >= this.#most)
      throw new Refusal(429, 'Too many streams are open.', 'Close a tab, or read /events instead.', 10);
    // It may have gone while its access was looked up, and would then hold a place for good.
    if (response.destroyed) return;
    const stop = new AbortController();
    response.on('close', () => stop.abort());
    response.writeHead(200, { ...GUARD_HEADERS, 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
    // Whatever goes wrong, the client comes back with its last id.
    const ended = pump(response, source, stop.signal).catch(() => undefined);
    this.#open.set(stop, { caller, ended });
    await ended;
    this.#open.delete(stop);
    if (response.writableNeedDrain) response.destroy();
    else response.end();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const stop of this.#open.keys()) stop.abort();
    await Promise.all([...this.#open.values()].map(({ ended }) => ended));
  }
}

async function pump(response: ServerResponse, source: Source, signal: AbortSignal): Promise<void> {
  let wroteAt = 0;
  for (let next = await source(); next !== undefined; next = await source()) {
    const text = next.messages.map(frame).join('') || (Date.now() - wroteAt > HEARTBEAT_MS ? ':\n\n' : '');
    if (text !== '') wroteAt = Date.now();
    if (text !== '' && !response.write(text))
      await once(response, 'drain', { signal: AbortSignal.any([signal, AbortSignal.timeout(LONGEST_STALL_MS)]) });
    await sleep(next.more ? 0 : POLL_MS, undefined, { signal });
  }
}

/** JSON holds no line break, so no text in it can begin a field or an event. */
function frame({ event, data, id }: Message): string {
  return `${id === undefined ? '' : `id: ${id}\n`}event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
}
