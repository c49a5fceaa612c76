import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { project } from '../test/support/pipeline.js';
import { FIXED_SOURCE, forgegate, git, testFile } from '../test/support/project.js';
import { SECRET, SPEC } from '../test/support/runs.js';
import { tempDir, writeFiles } from '../test/support/temp.js';

/** A manual run whose branch is checked out. No model is set up, and an operator's secret is. */
async function byHand(policy: string, ...flags: string[]) {
  const dir = project(policy);
  git(dir, 'config', 'user.name', 'Maintainer');
  git(dir, 'switch', '--quiet', 'main');
  const env = { HOME: tempDir(), FORGEGATE_SECRET: SECRET };
  const cli = (...args: string[]) => forgegate(dir, [...args, ...(args[0] === 'cancel' ? [] : ['--no-sandbox'])], env);
  const started = await cli('run', 'Double is wrong', '--engine', 'manual', ...flags);
  const [, branch = '', number = ''] = /git switch (forge\/(\d+)-[\w-]+)/.exec(started.stdout) ?? [];
  git(dir, 'switch', '--quiet', branch);
  const tagged = (title: string, check: string) =>
    testFile(`test('AC-${number}.1 ${title}', () => assert.equal(${check}));`);
  return { dir, cli, started, branch, number, tagged, folder: `.forge/runs/${branch.slice('forge/'.length)}` };
}

test('a person plays every role, and work that is turned down is neither sealed nor undone', async () => {
  const { dir, cli, started, branch, number, tagged, folder } = await byHand(
    'pipelines:\n  short: { stages: [spec, tests, implement, verify], heldOut: asked, approve: [spec] }\n',
    ...['--pipeline', 'short'],
  );
  expect(started).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/# Role: spec.*Double is wrong.*forgegate continue/s),
  });

  writeFiles(dir, { [`${folder}/spec.md`]: SPEC, 'src/double.js': FIXED_SOURCE });
  const tip = git(dir, 'rev-parse', 'HEAD');
  expect(await cli('continue')).toMatchObject({ code: 1, stdout: expect.stringContaining('src/double.js is source') });
  expect([git(dir, 'rev-parse', branch), readFileSync(join(dir, 'src/double.js'), 'utf8')]).toEqual([
    tip,
    FIXED_SOURCE,
  ]);

  git(dir, 'checkout', '--', 'src');
  expect((await cli('continue', '-m', 'Specify doubling')).stdout).toContain('forgegate approve');
  expect((await cli('approve', number, 'Looks right')).stdout).toContain('# Role: tester');
  writeFiles(dir, {
    'test/three.test.js': tagged('three', 'double(3), 6'),
    'test/held-out.test.js': tagged('nine', 'double(9), 18'),
  });
  git(dir, 'add', '--all');
  const tested = JSON.parse((await cli('continue', '--json', '--played-by', 'some-model')).stdout);
  expect(tested).toMatchObject({
    outcome: 'needs-input',
    awaits: 'work',
    handover: { role: 'implementer', objections: [] },
  });
  expect([existsSync(join(dir, 'test/held-out.test.js')), git(dir, 'status', '--porcelain')]).toEqual([false, '']);

  writeFiles(dir, { 'src/double.js': FIXED_SOURCE, '.env': 'TOKEN=mine\n' });
  expect(await cli('continue')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('.env looks like a private'),
  });
  rmSync(join(dir, '.env'));
  git(dir, 'switch', '--quiet', 'main');
  expect(await cli('continue')).toMatchObject({ code: 2, stderr: expect.stringContaining('Nothing was handed in') });
  git(dir, 'switch', '--quiet', branch);
  const briefed = await cli('continue', '--brief');
  expect(briefed.stdout).toMatch(/^\n# Playing this role by hand.*# Role: implementer/s);
  expect([started.stderr, briefed.stderr].map((text) => text.includes('$ node --test'))).toEqual([true, false]);
  expect(briefed.stderr).toContain('Waiting for work by hand');
  const { code, stdout } = await cli('continue', '--json');
  expect([code, git(dir, 'branch', '--show-current'), git(dir, 'status', '--porcelain')]).toEqual([0, branch, '']);
  expect(JSON.parse(stdout).verdict.evidence.runs[0]).toMatchObject({
    trust: 'self-attested',
    finished: true,
    players: [
      { engine: 'manual', model: 'Maintainer' },
      { engine: 'manual', model: 'some-model' },
    ],
    decisions: [{ decision: 'approve', by: 'Maintainer', reason: 'Looks right' }],
  });
  expect(git(dir, 'fsck', '--no-dangling')).toBe('');
});

test('stops, decisions and a checkout that was left behind lose no edit', async () => {
  const { dir, cli, branch, number, folder } = await byHand('', '--pipeline', 'quick');
  const spec = join(dir, folder, 'spec.md');
  writeFiles(dir, { [`${folder}/spec.md`]: SPEC });
  expect(await cli('continue', '--status', 'blocked')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs a reason'),
  });
  expect((await cli('continue', '--status', 'needs-input', '-m', 'Floats?')).stdout).toMatch(
    /Floats\?.*forgegate retry/s,
  );
  expect((await cli('retry', branch, 'Floats too')).stdout).toContain('Floats too');
  expect(JSON.parse((await cli('cancel', number, '--json')).stdout)).toMatchObject({
    decision: 'cancelled',
    by: 'Maintainer',
  });
  expect(await cli('retry', '404')).toMatchObject({ code: 2, stderr: expect.stringContaining(branch) });
  await cli('retry', number, '--no-continue');
  expect(readFileSync(spec, 'utf8')).toBe(SPEC);

  // As a kill would leave it: the stage is sealed, and the checkout is still where the work was done.
  expect((await cli('continue')).stdout).toContain('# Role: tester');
  git(dir, 'switch', '--quiet', '--detach', `${branch}~1`);
  writeFiles(dir, { [`${folder}/spec.md`]: `${SPEC}\nMore.\n` });
  expect(await cli('continue')).toMatchObject({ code: 2, stderr: expect.stringContaining('git stash') });
  expect(readFileSync(spec, 'utf8')).toContain('More.');
  rmSync(spec);
  expect([(await cli('continue')).code, git(dir, 'branch', '--show-current')]).toEqual([0, branch]);
});

test('an edit to a regenerated file is refused, not dropped, and nothing unapproved is pushed', async () => {
  const policy = 'regenerate: [{ command: "true", paths: [golden] }]\npipeline: { approve: [publish] }\n';
  const { dir, cli, number, folder } = await byHand(policy, '--pipeline', 'quick');
  writeFiles(dir, { [`${folder}/spec.md`]: SPEC, 'golden/new.txt': 'Mine.\n' });
  expect(await cli('continue')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('golden/new.txt is regenerated'),
  });
  expect(existsSync(join(dir, 'golden/new.txt'))).toBe(true);

  const origin = tempDir();
  git(origin, 'init', '--quiet', '--bare');
  git(dir, 'remote', 'add', 'origin', origin);
  expect((await cli('cancel', number, '--push')).stderr).toContain('Not pushed');
  expect(git(origin, 'branch')).toBe('');
});
