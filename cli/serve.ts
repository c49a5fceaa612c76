import { once } from 'node:events';
import { constants, getPriority, setPriority } from 'node:os';
import { type Duties, serve } from '../app/serve.js';
import type { Terminal } from './terminal.js';

interface WorkerOptions {
  port?: number;
  host?: string;
  dataDir?: string;
  sandbox: boolean;
}

export function serveCommand(options: WorkerOptions & { worker?: boolean }, terminal: Terminal): Promise<number> {
  return runUntilStopped(options, options.worker === false ? 'receive' : 'both', terminal);
}

export function workerCommand(options: WorkerOptions, terminal: Terminal): Promise<number> {
  // On a shared machine, a receiver's answer goes before a run's tests.
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  return runUntilStopped(options, 'work', terminal);
}

async function runUntilStopped(
  options: WorkerOptions,
  duties: Duties,
  { env, signal, err }: Terminal,
): Promise<number> {
  const showLink = (url: string): void => err(`Mission Control: ${url}\n`);
  const service = await serve({ ...options, duties, env, showLink });
  if (!signal.aborted) await once(signal, 'abort');
  await service.stop();
  return 0;
}
