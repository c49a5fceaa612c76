import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { ForgeError } from '../model/errors.js';
import { lastLines, oneLine } from '../model/words.js';

export interface GitOptions {
  cwd: string;
  env?: Readonly<Record<string, string | undefined>>;
  input?: string | Buffer;
  /** Each as `name=value`, over any configuration. */
  settings?: readonly string[];
}

export interface GitResult {
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

/** For repositories of our own: no user's setting, filter or attribute may change what git computes there. */
export const NO_USER_CONFIG = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  // Settings also come through the environment, as when an alias or a hook starts us.
  GIT_CONFIG_PARAMETERS: undefined,
  GIT_CONFIG_COUNT: undefined,
  GIT_ATTR_SOURCE: undefined,
  GIT_DIFF_OPTS: undefined,
  GIT_TEMPLATE_DIR: undefined,
};

/** Git sets these for its hooks. Inherited, they would point our commands at another repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|(AUTHOR|COMMITTER)_\w+|\w+_PATHSPECS)$/;

export const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'gc.auto=0',
  'maintenance.auto=false',
];

export function spawnGit(args: readonly string[], options: GitOptions): ChildProcessWithoutNullStreams {
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    // Replace refs and grafts would let a repository show us other commits than the ones that get merged.
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_GRAFT_FILE: '',
    GIT_TERMINAL_PROMPT: '0',
    GIT_OPTIONAL_LOCKS: '0',
    LC_ALL: 'C',
    ...options.env,
  };
  const settings = [...SETTINGS, ...(options.settings ?? [])].flatMap((setting) => ['-c', setting]);
  const child = spawn('git', [...settings, ...args], { cwd: options.cwd, env });
  // Git may exit without reading its input; its exit code tells the rest.
  child.stdin.on('error', () => {});
  return child;
}

/** Runs git and reports how it ended, for commands whose exit code is an answer. */
export function tryGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(args, options);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.on('error', (cause) =>
      reject(
        new ForgeError(`git could not be started (${cause.message}).`, 'Install git and put it on PATH.', { cause }),
      ),
    );
    child.on('close', (exitCode) =>
      resolve({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
    child.stdin.end(options.input);
  });
}

/** Runs git and returns its output without the final newline. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const result = await tryGit(args, options);
  if (result.exitCode !== 0) {
    throw new ForgeError(`git ${args[0]} failed: ${gitComplaint(result)}`, 'Mend what git reports, then try again.');
  }
  return result.stdout.toString().replace(/\n$/, '');
}

export function gitComplaint(result: GitResult): string {
  const text = oneLine(lastLines(result.stderr.replace(/^hint:.*$/gm, ''), 6)) || `exit code ${result.exitCode}`;
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

export function splitNul(output: string): string[] {
  return output === '' ? [] : output.replace(/\0$/, '').split('\0');
}
