import { cleanEnvironment, environmentFor } from './environment.js';
import { runProcess } from './process.js';
import type { CommandRunner } from './runner.js';
import type { Environment } from './secrets.js';

/**
 * The command has a process group of its own, so Ctrl-C does not reach it. A watcher in that group waits for
 * descriptor 3 to close and then kills the group. Unlike a signal handler, this also works after SIGKILL.
 */
const WATCHED = `( (trap '' HUP INT TERM; read -r line <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" sh 2>&1 3<&-`;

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
