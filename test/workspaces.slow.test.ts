import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readTasks, TASK_KINDS } from '../forge/eval/task.js';
import { packageFile } from '../forge/model/assets.js';
import { exec } from './support/action.js';
import { describeWith } from './support/programs.js';
import { forgegate, git } from './support/project.js';
import { tempDir } from './support/temp.js';

const MINUTES = 60_000;

function cloneOfBundle(): string {
  const dir = tempDir();
  git(dir, 'clone', '--quiet', packageFile('workspaces/history/ledger.bundle'), '.');
  return dir;
}

test("a plain clone of the ledger's bundle passes every gate, with RED and GREEN commits by a model's hand", async () => {
  const dir = cloneOfBundle();
  expect(git(dir, 'log', '--reverse', '--format=%s')).toMatch(
    /RED tests.*GREEN implement.*RED review.*GREEN fix.*PASS verify/s,
  );
  const { code, stdout } = await forgegate(dir, ['check', '--json'], process.env);
  const { gates, strict, evidence } = JSON.parse(stdout);
  expect([code, strict, gates.map(({ status }) => status)]).toEqual([0, true, Array(7).fill('pass')]);
  expect(evidence.runs).toMatchObject([{ trust: 'verified', finished: true }]);
  for (const player of evidence.runs[0].players)
    expect(player).toEqual({ engine: 'manual', model: expect.stringContaining('a model'), scripted: false });
});

test('the folder differs from the bundle in exactly the files that are listed, and passes its own checks', async () => {
  const dir = cloneOfBundle();
  git(dir, 'rm', '--quiet', '-r', '--', '.', ':!.forge');
  cpSync(packageFile('workspaces/ledger'), dir, { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  git(dir, 'add', '--all');
  const listed = parse(readFileSync(packageFile('workspaces/history/ledger-changes.yml'), 'utf8')) ?? {};
  expect(git(dir, 'diff', '--cached', '--name-only', '--no-renames').split('\n').filter(Boolean)).toEqual(
    Object.keys(listed).sort(),
  );

  expect(
    await exec('sh', ['-c', 'npm ci && npm run typecheck && npm test'], { cwd: dir, env: process.env }),
  ).toMatchObject({ code: 0 });
});

test('the bundled tasks are of every kind, over every workspace', () => {
  const tasks = readTasks([packageFile('workspaces/tasks')]);
  expect(tasks.length).toBeGreaterThanOrEqual(20);
  expect(new Set(tasks.map(({ kind }) => kind))).toEqual(new Set(TASK_KINDS));
  expect(new Set(tasks.map(({ project }) => project))).toEqual(
    new Set(['billing', 'ledger', 'throttle', 'toolkit'].map((name) => join(packageFile('workspaces'), name))),
  );
});

describeWith(['bwrap', 'go', 'python3'], 'the bundled tasks', () => {
  test(
    'are all valid in the sandbox',
    async () => {
      const { code, stdout } = await forgegate(tempDir(), ['eval', '--validate', '--json'], process.env);
      expect([code, JSON.parse(stdout).tasks.filter(({ status }) => status !== 'valid')]).toEqual([0, []]);
    },
    25 * MINUTES,
  );

  test('include a new Go method, which the pipeline takes from a stub to ready', async () => {
    const out = join(tempDir(), 'results');
    const args = ['scripts/bench.js', 'eval', '--only', 'throttle-sweep', '--out', out];
    const { stdout } = await exec(process.execPath, args, { env: { ...process.env, BENCH_KEEP_BUILD: '1' } });
    expect(stdout).toContain('Scripted: no model');
    const [trial] = JSON.parse(readFileSync(join(out, 'results.json'), 'utf8')).trials;
    expect(trial).toMatchObject({ arm: 'full', grade: 'solved' });
    const written = git(join(out, trial.repository), 'log', '--all', '--grep=^RED', '--format=', '--name-only');
    expect(written.split('\n')).toEqual(expect.arrayContaining(['keyed.go', 'sweep_test.go']));
  });
});
