import { homedir } from 'node:os';
import type { Finding, Verdict } from '../../forge/model/verdict.js';
import { forgegate, git, repositoryWith } from './project.js';
import { writeFiles } from './temp.js';
import type { Files } from './testrun.js';

interface DoneGate {
  code: number;
  summary: string;
  findings: Pick<Finding, 'rule' | 'path'>[];
  stderr: string;
}

/** Runs the `done` gate with the developer's home and settings, where toolchains keep their caches. */
export async function checkDone(dir: string, env: NodeJS.ProcessEnv = {}): Promise<DoneGate> {
  const args = ['check', '--base', 'main', '--gate', 'done', '--json'];
  const { code, stdout, stderr } = await forgegate(dir, args, { ...process.env, HOME: homedir(), ...env });
  const gate = (JSON.parse(stdout) as Verdict).gates.find((found) => found.gate === 'done');
  const findings = (gate?.findings ?? []).map(({ rule, path }) => ({ rule, path }));
  return { code, summary: gate?.summary ?? '', findings, stderr: `${stderr}${stdout}` };
}

/** Checks an uncommitted change to `base`, and that doing so left no file in the working tree. */
export async function checkChange(base: Files, change: Files, env: NodeJS.ProcessEnv = {}): Promise<DoneGate> {
  const dir = repositoryWith(base);
  writeFiles(dir, change);
  const status = (): string => git(dir, 'status', '--porcelain', '--ignored', '--untracked-files=all');
  const before = status();
  const result = await checkDone(dir, env);
  expect(status()).toBe(before);
  return result;
}
