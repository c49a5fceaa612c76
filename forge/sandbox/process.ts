import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { describeError } from '../model/errors.js';
import { BoundedOutput } from './output.js';
import type { CommandResult } from './runner.js';

const MAX_OUTPUT_BYTES = 256 * 1024;
/** How long to keep reading after the exit. A process that left the group may hold the pipe for ever. */
const DRAIN_MS = 500;
/** What a shell answers when it cannot start a program. */
const NOT_STARTED = 127;

/**
 * For a shell with a lifeline. The command has a process group of its own, so Ctrl-C does not reach it. A watcher in
 * that group waits for descriptor 3 to close and then kills the group. Unlike a signal handler, this also works after
 * SIGKILL.
 */
export const WATCH_PARENT = `( (trap '' HUP INT TERM; read -r line <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec 3<&-`;

/**
 * For the first shell inside bwrap. `--die-with-parent` holds only once bwrap has set itself up, and a kill before
 * that would leave the command running. So it starts only on an answer, which comes from a parent that is still there.
 */
export const ASK_PARENT = 'echo >&3 && read -r line <&3 || exit 1; exec 3<&-';

interface Launch {
  file: string;
  args: readonly string[];
  cwd: string;
  env: Record<string, string>;
  /** Gives it a descriptor 3, for `WATCH_PARENT` or `ASK_PARENT`. */
  lifeline?: boolean;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
}

/** Runs a program in a process group of its own, and ends the whole group with it. */
export async function runProcess(launch: Launch): Promise<CommandResult> {
  launch.signal?.throwIfAborted();
  let child: ChildProcess;
  try {
    child = spawn(launch.file, launch.args, {
      cwd: launch.cwd,
      env: launch.env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', launch.lifeline ? 'pipe' : 'ignore'],
    });
    await once(child, 'spawn');
  } catch (error) {
    const output = `Could not start the command in ${launch.cwd}: ${describeError(error)}`;
    return { exitCode: NOT_STARTED, output, timedOut: false };
  }
  const result = await supervise(child, launch);
  launch.signal?.throwIfAborted();
  return result;
}

function supervise(child: ChildProcess, { timeoutMs, signal }: Launch): Promise<CommandResult> {
  const output = new BoundedOutput(MAX_OUTPUT_BYTES);
  child.stdout?.on('data', (chunk: Buffer) => output.add(chunk));
  child.stderr?.on('data', (chunk: Buffer) => output.add(chunk));

  const lifeline = child.stdio[3] as Duplex | null;
  lifeline?.on('error', () => {}).once('data', () => lifeline.write('\n'));

  const kill = (): void => {
    lifeline?.destroy();
    killGroup(child);
  };
  let timedOut = false;
  let timer = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutMs);
  signal?.addEventListener('abort', kill);
  if (signal?.aborted) kill();

  child.once('exit', () => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
    kill();
    // setImmediate lets a busy event loop read what is already in the pipes first.
    timer = setTimeout(() => setImmediate(closePipes, child), DRAIN_MS);
  });
  return new Promise((resolve) => {
    child.once('close', (exitCode) => {
      clearTimeout(timer);
      resolve({ exitCode: timedOut ? null : exitCode, output: output.text(), timedOut });
    });
  });
}

function closePipes(child: ChildProcess): void {
  for (const pipe of child.stdio) pipe?.destroy();
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is already empty.
  }
}
