import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { packageFile, wasmFile } from '../model/assets.js';
import { describeError } from '../model/errors.js';
import { takeTurns } from '../model/turns.js';
import { LIMITS, type WorkerReply } from './limits.js';
import { startStopwatch } from './stopwatch.js';

export type Result = { value: unknown } | Exclude<WorkerReply, { value: string }>;

let compiled: Promise<WebAssembly.Module> | undefined;
let worker: Worker | undefined;
const inTurn = takeTurns();

/** Calls the source's `run` in QuickJS, which is given no function of the host's. Calls take turns. */
export function runInQuickJs(source: string, payload: unknown): Promise<Result> {
  return inTurn(() => call(source, JSON.stringify(payload)));
}

async function call(source: string, payload: string): Promise<Result> {
  if (payload.length > LIMITS.characters) return { stopped: 'its payload is too large' };
  worker ??= await startWorker();
  const thread = worker;
  const deadline = startStopwatch(LIMITS.seconds * 1000);
  thread.postMessage({ source, payload });
  const reply = await once(thread, 'message', { signal: deadline.signal }).then(
    ([answer]) => answer as WorkerReply,
    (error: unknown): WorkerReply => ({
      stopped: deadline.signal.aborted ? `it took more than ${LIMITS.seconds} s` : describeError(error),
    }),
  );
  deadline.stop();
  if ('stopped' in reply) {
    // It may still be at work, and after a failed allocation its heap cannot be trusted.
    worker = undefined;
    await thread.terminate();
  }
  if (!('value' in reply)) return reply;
  try {
    return { value: JSON.parse(reply.value) };
  } catch {
    return { stopped: 'the result is not JSON' };
  }
}

async function startWorker(): Promise<Worker> {
  compiled ??= readFile(wasmFile('quickjs')).then((bytes) => WebAssembly.compile(bytes));
  const thread = new Worker(packageFile('dist/quickjs-worker.mjs'), {
    workerData: await compiled,
    env: {},
    execArgv: [],
  });
  await once(thread, 'message');
  thread.unref();
  return thread;
}
