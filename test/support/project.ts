import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { devNull } from 'node:os';
import { runCli } from '../../cli/program.js';
import type { Finding, Verdict } from '../../forge/model/verdict.js';
import { noPaint } from '../../forge/report/paint.js';
import { tempDir, writeFiles } from './temp.js';

/** What a child process needs, and none of the developer's keys or settings. */
export const BARE_ENV = {
  PATH: process.env.PATH,
  TMPDIR: process.env.TMPDIR,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
};

export function git(dir: string, ...args: string[]): string {
  const settings = ['-c', 'user.name=Contributor', '-c', 'user.email=contributor@example.invalid'];
  const env = { ...BARE_ENV, GIT_EDITOR: 'true' };
  return execFileSync('git', [...settings, ...args], { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commit(dir: string, files: Record<string, string>, ...flags: string[]): string {
  writeFiles(dir, files);
  git(dir, 'add', '--all');
  git(dir, 'commit', '--quiet', '--allow-empty', '--message', 'Change things', ...flags);
  return git(dir, 'rev-parse', 'HEAD');
}

/** A repository with these files on `main`, and the branch `work` checked out. */
export function repositoryWith(files: Record<string, string>): string {
  const dir = tempDir();
  git(dir, 'init', '--quiet', '--template=', '--initial-branch=main');
  commit(dir, files);
  git(dir, 'switch', '--quiet', '--create', 'work');
  return dir;
}

export function copyOf(dir: string): string {
  const copy = tempDir();
  cpSync(dir, copy, { recursive: true });
  return copy;
}

/** Commits to `main`, and comes back to the current branch. */
export function moveBase(dir: string, files: Record<string, string>): void {
  git(dir, 'switch', '--quiet', 'main');
  commit(dir, files);
  git(dir, 'switch', '--quiet', '-');
}

export function testFile(...lines: string[]): string {
  const imports = [
    "import assert from 'node:assert/strict';",
    "import { describe, test } from 'node:test';",
    "import { double } from '../src/double.js';",
  ];
  return `${[...imports, ...lines].join('\n')}\n`;
}

export function manifest(test: string): string {
  return JSON.stringify({ name: 'numbers', type: 'module', scripts: { test } });
}

/** `double` is wrong for every number but the one that its test tries. */
export const BUGGY_PROJECT = {
  'package.json': manifest('node --test'),
  'src/double.js': 'export const double = (n) => n + 2;\n',
  'test/two.test.js': testFile("test('doubles two', () => assert.equal(double(2), 4));"),
};

export const FIXED_SOURCE = 'export const double = (n) => n * 2;\n';

/** Runs the command line in this process. */
export async function forgegate(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const output = { stdout: '', stderr: '' };
  const code = await runCli(args, {
    cwd,
    env: { ...BARE_ENV, HOME: tempDir(), ...env },
    out: (text) => {
      output.stdout += text;
    },
    err: (text) => {
      output.stderr += text;
    },
    paint: noPaint,
    signal: new AbortController().signal,
  });
  return { code, ...output };
}

/** The gates that run the tests once, unless others are named. */
export function checked(dir: string, ...flags: string[]) {
  const gates = flags.includes('--gate') ? [] : ['done', 'trace', 'attestation', 'provenance'];
  return checkedByAll(dir, ...gates.flatMap((gate) => ['--gate', gate]), ...flags);
}

async function checkedByAll(dir: string, ...flags: string[]) {
  const { code, stdout, stderr } = await forgegate(dir, ['check', '--base', 'main', '--json', ...flags]);
  const verdict: Verdict = JSON.parse(stdout);
  const findings = verdict.gates.flatMap((gate) => gate.findings);
  const rules = (severity: Finding['severity']) =>
    findings.filter((each) => each.severity === severity).map(({ rule }) => rule);
  const finding = (rule: string) => findings.find((each) => each.rule === rule) as Finding;
  return { code, stderr, verdict, errors: rules('error'), warnings: rules('warning'), notes: rules('note'), finding };
}
