import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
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

/** Runs one gate, strictly, on an uncommitted change to `base`. `null` deletes a file. */
export async function judgeChange(
  gate: string,
  base: Files,
  change: Record<string, string | null>,
  ...flags: string[]
) {
  const dir = repositoryWith(base);
  for (const [path, text] of Object.entries(change)) {
    if (text === null) rmSync(join(dir, path));
    else writeFiles(dir, { [path]: text });
  }
  const args = ['check', '--base', 'main', '--strict', '--gate', 'done', '--gate', gate, '--json', ...flags];
  const { stdout } = await forgegate(dir, args, { ...process.env, HOME: homedir() });
  const [done, judged] = (JSON.parse(stdout) as Verdict).gates;
  // Each cheat must be one that plain CI lets through.
  expect(done.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  return { ...judged, rules: judged.findings.map(({ rule }) => rule.replace(`${gate}/`, '')) };
}
