import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { clientOf } from './api.js';

export function start(t, script, env) {
  const child = spawn(process.execPath, ['--import', 'tsx', script], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  t.after(() => child.kill('SIGKILL'));
  return child;
}

/** Starts the real server on a free port. */
export async function startServer(t, file) {
  const child = start(t, 'src/main.ts', { LEDGER_DB: file, PORT: '0' });
  for await (const line of createInterface(child.stdout)) {
    const url = /^Listening on (\S+)$/.exec(line)?.[1];
    if (url !== undefined) return clientOf(url);
  }
  throw new Error('The server ended before it listened.');
}

/** Retries on 503, as a client would. */
export async function persist(request) {
  for (let tries = 1; ; tries += 1) {
    const answer = await request();
    if (answer.status !== 503 || tries === 20) return answer;
  }
}
