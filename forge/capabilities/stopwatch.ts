const TICK_MS = 100;
/** So that a thread which hangs without working still runs out of time. */
const LEAST_CHARGE_MS = TICK_MS / 10;

export interface Stopwatch {
  /** Aborts when the time is used up. */
  signal: AbortSignal;
  stop(): void;
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * Counts the time in which another thread could work and be heard. By the clock alone, a blocked host, a suspended
 * laptop or a crowded machine would reject a sound function, and `drift` would quarantine it for good.
 */
export function startStopwatch(limitMs: number): Stopwatch {
  const deadline = new AbortController();
  let [charged, before] = [0, processorMs()];
  const timer = setInterval(() => {
    const now = processorMs();
    charged += Math.min(TICK_MS, Math.max(LEAST_CHARGE_MS, now - before));
    before = now;
    if (charged >= limitMs) deadline.abort();
  }, TICK_MS);
  return { signal: deadline.signal, stop: () => clearInterval(timer) };
}
