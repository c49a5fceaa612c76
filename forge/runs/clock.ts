import { takeTurns } from '../model/turns.js';

/** Time is booked this far ahead, so a killed process is charged at most this much too much. */
const SLICE_MS = 20_000;

export interface Slice {
  ms: number;
  /** Books the difference between the slice and the time that really passed. */
  correct(byMs: number): Promise<void>;
}

/** Counts a stage's time in slices that are booked before they are used, so that runs cannot share the same last minute. */
export class StageClock {
  readonly #take: (mostMs: number) => Promise<Slice>;
  readonly #abort = new AbortController();
  readonly #inTurn = takeTurns();
  #running: { slice: Slice; since: number; timer: NodeJS.Timeout } | undefined;
  #waits = 0;
  #closed = false;

  /** `take` rejects when there is no time left, and the signal then aborts with that reason. */
  constructor(take: (mostMs: number) => Promise<Slice>) {
    this.#take = take;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  /** Ends the slice that is running, and takes another if the clock should run. Never rejects. */
  wind(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#endSlice();
      if (this.#closed || this.#waits > 0 || this.signal.aborted) return;
      const since = performance.now();
      const slice = await this.#take(SLICE_MS);
      const timer = setTimeout(() => this.wind(), Math.max(slice.ms - (performance.now() - since), 0)).unref();
      this.#running = { slice, since, timer };
    }).catch((reason: unknown) => this.#abort.abort(reason));
  }

  async without(wait: () => Promise<void>): Promise<void> {
    this.#waits += 1;
    try {
      await this.wind();
      await wait();
    } finally {
      this.#waits -= 1;
      await this.wind();
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.wind();
  }

  async #endSlice(): Promise<void> {
    if (this.#running === undefined) return;
    const { slice, since, timer } = this.#running;
    this.#running = undefined;
    clearTimeout(timer);
    const byMs = Math.ceil(performance.now() - since) - slice.ms;
    if (byMs !== 0) await slice.correct(byMs);
  }
}
