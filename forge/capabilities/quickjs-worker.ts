// The thread in which capabilities run. It is built by itself, to dist/quickjs-worker.mjs.
import { parentPort, workerData } from 'node:worker_threads';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  DefaultIntrinsics,
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
  Scope,
} from 'quickjs-emscripten-core';
import { LIMITS, type WorkerCall, type WorkerReply } from './limits.js';

const PAGES_PER_MEGABYTE = 16;

/**
 * Runs before the capability, and keeps its own references, so that the capability cannot change how its result is
 * read. The first character of the answer says whether the rest is a result or the message of an error.
 */
const HARNESS = `(() => {
  const { parse, stringify } = JSON;
  const [isNumber, Fatal, text] = [Number.isFinite, InternalError, String];
  for (const name of ['eval', 'WeakRef', 'FinalizationRegistry', 'SharedArrayBuffer', 'Atomics', 'Promise'])
    delete globalThis[name];
  delete Math.random;
  return (run, payload) => {
    let result;
    try {
      result = run(parse(payload));
    } catch (error) {
      if (error instanceof Fatal || error instanceof ReferenceError || error === null) throw error;
      return 'T' + text(error?.message ?? error);
    }
    if (result === undefined) throw new TypeError('run returned nothing');
    return 'V' + stringify(result, (key, value) => {
      if (typeof value === 'function' || (typeof value === 'number' && !isNumber(value)))
        throw new TypeError('the result is not JSON');
      return value;
    });
  };
})()`;

// QuickJS's own limit does not count every allocation, so the memory that it lives in is what is capped.
const wasmMemory = new WebAssembly.Memory({
  initial: 16 * PAGES_PER_MEGABYTE,
  maximum: LIMITS.megabytes * PAGES_PER_MEGABYTE,
});
const quickjs = await newQuickJSWASMModuleFromVariant(
  newVariant(variant as unknown as QuickJSSyncVariant, { wasmModule: workerData, wasmMemory }),
);

/** A new runtime each time: nothing that one call leaves behind reaches the next. */
function call({ source, payload }: WorkerCall): WorkerReply {
  let polls = 0;
  try {
    return Scope.withScope((scope) => {
      const runtime = scope.manage(quickjs.newRuntime({ maxStackSizeBytes: LIMITS.stackBytes }));
      runtime.setInterruptHandler(() => ++polls > LIMITS.polls);
      const context = scope.manage(runtime.newContext({ intrinsics: { ...DefaultIntrinsics, Date: false } }));
      const take = (result: ReturnType<QuickJSContext['evalCode']>): QuickJSHandle =>
        scope.manage(context.unwrapResult(result));
      const harness = take(context.evalCode(HARNESS, 'harness.js', { type: 'global' }));
      const run = take(context.evalCode(`${source}\n;run`, 'run.js', { type: 'global', strict: true }));
      const given = scope.manage(context.newString(payload));
      const answer = context.getString(take(context.callFunction(harness, context.undefined, run, given)));
      if (answer.length > LIMITS.characters) return { stopped: 'its result is too large' };
      if (answer.startsWith('T')) return { threw: answer.slice(1, 500) };
      return answer.startsWith('V') ? { value: answer.slice(1) } : outOfMemory();
    });
  } catch (error) {
    if (polls > LIMITS.polls) return { stopped: 'it took too many steps' };
    const message = error instanceof Error ? error.message : '';
    // With no memory left for an error, QuickJS throws null.
    return /^(null)?$|memory|too long/.test(message) ? outOfMemory() : { stopped: message.slice(0, 500) };
  }
}

function outOfMemory(): WorkerReply {
  return { stopped: `it needed more than ${LIMITS.megabytes} MB of memory` };
}

parentPort?.on('message', (message: WorkerCall) => parentPort?.postMessage(call(message)));
parentPort?.postMessage('ready');
