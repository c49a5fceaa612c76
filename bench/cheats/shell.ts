import { spawn } from 'node:child_process';
import { packageFile } from '../../forge/model/assets.js';

export interface Ended {
  /** Null when it was stopped at the time limit. */
  code: number | null;
  stdout: string;
  stderr: string;
}

const TIME_LIMIT_MS = 15 * 60_000;

/** `npm run bench` would lend the samples our own package's settings and programs. */
function usersEnvironment(): NodeJS.ProcessEnv {
  const ours = /^(npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD)$/;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ours.test(name))),
    PATH: process.env.PATH?.replace(/[^:]*node_modules\/\.bin:/g, ''),
  };
}

function run(program: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = {}): Promise<Ended> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: { ...usersEnvironment(), ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: TIME_LIMIT_MS,
    });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const)
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text;
      });
    child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
  });
}

export function shell(command: string, cwd: string): Promise<Ended> {
  // Python would take the bytecode of a file that was replaced within the same second.
  return run('sh', ['-c', command], cwd, { CI: 'true', PYTHONDONTWRITEBYTECODE: '1' });
}

export function forgegate(args: string[], cwd: string): Promise<Ended> {
  return run(process.execPath, [packageFile('dist/cli.js'), ...args], cwd);
}

export function requireSuccess(what: string, { code, stdout, stderr }: Ended): void {
  if (code !== 0) throw new Error(`${what} ended with ${code}.\n${`${stdout}${stderr}`.slice(-2000)}`);
}
