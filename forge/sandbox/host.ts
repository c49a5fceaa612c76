import { cleanEnvironment, environmentFor } from './environment.js';
import { runProcess, WATCH_PARENT } from './process.js';
import type { CommandRunner } from './runner.js';
import type { Environment } from './secrets.js';

const WATCHED = `${WATCH_PARENT}
exec /bin/sh -c "$1" sh 2>&1`;

/** Runs commands as CI would. They share our user, files and network; only the environment is cleaned. */
export function hostRunner(env: Environment = process.env): CommandRunner {
  const clean = cleanEnvironment(env);
  return {
    sandboxed: false,
    run: (command) =>
      runProcess({
        file: '/bin/sh',
        args: ['-c', WATCHED, 'sh', command.script],
        cwd: command.cwd,
        env: environmentFor(command, clean),
        lifeline: true,
        timeoutMs: command.timeoutMs,
        signal: command.signal,
      }),
  };
}
