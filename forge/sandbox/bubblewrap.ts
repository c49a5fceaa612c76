import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { ForgeError } from '../model/errors.js';
import { cleanEnvironment, environmentFor } from './environment.js';
import { surveyMachine } from './machine.js';
import { mountArguments, SANDBOX_HOME } from './mounts.js';
import { NO_NETWORK, networkSettings } from './network.js';
import { runProcess } from './process.js';
import type { CommandRunner } from './runner.js';
import type { Environment } from './secrets.js';

const GIB = 1024 ** 3;
/** `--as` would count the address space that V8 only reserves, and Node would not start. */
const PROCESS_LIMITS = [`--data=${4 * GIB}`, `--fsize=${2 * GIB}`, '--core=0'];
const SCRATCH_BYTES = 2 * GIB;
const PROBE_TIMEOUT_MS = 30_000;

const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--new-session', '--as-pid-1'];
/**
 * This shell is process 1, so the kernel has ended every other process before bwrap sees it exit. With bwrap's own
 * init, a daemon could outlive the command for a moment and swap a folder for a symlink under a file tool.
 */
const INIT = 'printf %s "$2" >"$0/.npmrc"; /bin/sh -c "$1" sh 2>&1; exit $?';

const HOW_TO_FIX =
  'On Linux, install bubblewrap and util-linux (`sudo apt install bubblewrap util-linux`). On Ubuntu 24.04 and later, ' +
  'AppArmor must also allow it: `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`, or a profile that ' +
  "grants bwrap `userns`. Or pass --no-sandbox, which lets a model's code read your files and use your network.";

/** A runner that holds every command in bubblewrap. Rejects unless a command has really run in it. */
export async function openSandbox(
  env: Environment = process.env,
  workingFolder: string = process.cwd(),
): Promise<CommandRunner> {
  const clean = cleanEnvironment(env);
  const bwrap = requireProgram('bwrap', clean);
  const prlimit = requireProgram('prlimit', clean);
  const machine = surveyMachine(clean, workingFolder);
  const online = networkSettings(clean, machine.home);
  const scratchBytes = (await canCapScratch(bwrap)) ? SCRATCH_BYTES : undefined;

  const runner: CommandRunner = {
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
        timeoutMs: command.timeoutMs,
        signal: command.signal,
      });
    },
  };
  await probe(runner);
  return runner;
}

function requireProgram(name: string, env: Environment): string {
  const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const program = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (program === undefined) throw new ForgeError(`There is no sandbox: ${name} is not on PATH.`, HOW_TO_FIX);
  return program;
}

/** Older releases, such as Ubuntu 22.04's, lack `--size`. */
async function canCapScratch(bwrap: string): Promise<boolean> {
  const help = await runProcess({ file: bwrap, args: ['--help'], cwd: '/', env: {}, timeoutMs: PROBE_TIMEOUT_MS });
  return help.output.includes('--size');
}

async function probe(runner: CommandRunner): Promise<void> {
  const cwd = await mkdtemp(join(tmpdir(), 'forgegate-probe-'));
  try {
    const { exitCode, output } = await runner.run({
      script: 'node --version >ran',
      cwd,
      writable: cwd,
      timeoutMs: PROBE_TIMEOUT_MS,
    });
    if (exitCode !== 0 || !existsSync(join(cwd, 'ran'))) {
      const cause = output.trim().split('\n')[0] || 'bwrap ran nothing';
      throw new ForgeError(`The sandbox does not work on this machine (${cause}).`, HOW_TO_FIX);
    }
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
