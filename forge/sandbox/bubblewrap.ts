import { cleanEnvironment, environmentFor } from './environment.js';
import { surveyMachine } from './machine.js';
import { mountArguments, SANDBOX_HOME } from './mounts.js';
import { NO_NETWORK, networkSettings } from './network.js';
import { ASK_PARENT, runProcess } from './process.js';
import type { CommandRunner } from './runner.js';
import type { Environment } from './secrets.js';
import { GIB, PROBE_TIMEOUT_MS, PROCESS_LIMITS, probed, requireProgram } from './setup.js';

const SCRATCH_BYTES = 2 * GIB;

const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--new-session', '--as-pid-1'];
/**
 * This shell is process 1, so the kernel has ended every other process before bwrap sees it exit. With bwrap's own
 * init, a daemon could outlive the command for a moment and swap a folder for a symlink under a file tool.
 */
const INIT = `${ASK_PARENT}; printf %s "$2" >"$0/.npmrc"; /bin/sh -c "$1" sh 2>&1; exit $?`;

/** Bubblewrap alone cannot tell one domain from another, and macOS does not have it. */
export function sandboxKind(env: Environment): 'bubblewrap' | 'sandbox-runtime' {
  return process.platform === 'darwin' || env.FORGEGATE_ALLOWED_DOMAINS?.trim() ? 'sandbox-runtime' : 'bubblewrap';
}

/** A runner that holds every command in a sandbox. Rejects unless a command has really run in it. */
export async function openSandbox(
  env: Environment = process.env,
  workingFolder: string = process.cwd(),
  hidden: readonly string[] = [],
): Promise<CommandRunner> {
  if (sandboxKind(env) === 'bubblewrap') return openBubblewrap(env, workingFolder, hidden);
  return (await import('./runtime.js')).openRuntime(env, workingFolder, hidden);
}

async function openBubblewrap(
  env: Environment,
  workingFolder: string,
  hidden: readonly string[],
): Promise<CommandRunner> {
  const clean = cleanEnvironment(env);
  const bwrap = requireProgram('bwrap', clean);
  const prlimit = requireProgram('prlimit', clean);
  const machine = surveyMachine(clean, workingFolder, hidden);
  const online = networkSettings(clean, machine.home);
  const scratchBytes = (await canCapScratch(bwrap)) ? SCRATCH_BYTES : undefined;

  return probed({
    sandboxed: true,
    async run(command) {
      const network = command.network ? online : NO_NETWORK;
      const variables = environmentFor(command, { ...machine.env, ...network.env, HOME: SANDBOX_HOME, TMPDIR: '/tmp' });
      return runProcess({
        file: prlimit,
        args: [
          ...[...PROCESS_LIMITS, '--', bwrap, ...ISOLATION],
          ...(command.network ? ['--share-net'] : []),
          ...mountArguments(command, machine, network.files, scratchBytes),
          ...Object.entries(variables).flatMap(([name, value]) => ['--setenv', name, value]),
          ...['--chdir', command.cwd, '--', '/bin/sh', '-c', INIT, SANDBOX_HOME, command.script, network.npmrc],
        ],
        cwd: '/',
        // Not `--clearenv`: that would still hand our variables to bwrap, whose memory the sandbox starts from.
        env: {},
        lifeline: true,
        timeoutMs: command.timeoutMs,
        signal: command.signal,
      });
    },
  });
}

/** Older releases, such as Ubuntu 22.04's, lack `--size`. */
async function canCapScratch(bwrap: string): Promise<boolean> {
  const help = await runProcess({ file: bwrap, args: ['--help'], cwd: '/', env: {}, timeoutMs: PROBE_TIMEOUT_MS });
  return help.output.includes('--size');
}
