import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { chooseRunName } from '../forge/pipeline/naming.js';
import { BREAKING, GREEN_PROJECT, SKIPPING, THREE } from '../test/support/hook.js';
import { connect } from '../test/support/mcp-client.js';
import { startMockModel } from '../test/support/mock-model.js';
import { scriptWith } from '../test/support/pipeline.js';
import { BUGGY_PROJECT, commit, forgegate, git, repositoryWith, testFile } from '../test/support/project.js';
import { RUN } from '../test/support/runs.js';
import { tempDir, writeFiles } from '../test/support/temp.js';

test("check gives the command's verdict, strictly, with progress, and takes no waiver", async () => {
  const dir = repositoryWith(GREEN_PROJECT);
  const { client, call } = await connect(tempDir());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    'check',
    'trace',
    'verify',
    'runs',
    'evidence',
    ...[
      'capability_request',
      'capability_submit',
      'capability_challenge',
      'capability_report',
      'capabilities',
      'lessons',
    ],
  ]);
  writeFiles(dir, BREAKING);
  const progress: string[] = [];
  const failed = await call('check', { dir }, { onprogress: ({ message }) => progress.push(message) });
  expect(failed).toMatchObject({ isError: false, text: expect.stringMatching(/doubles three.*FAIL/s) });
  expect(progress.join()).toContain('node --test');

  writeFiles(dir, SKIPPING);
  const gates = ['done', 'integrity'];
  const command = await forgegate(dir, ['check', '--json', '--strict', ...gates.flatMap((gate) => ['--gate', gate])]);
  expect([command.code, (await call('check', { dir, gates })).json]).toEqual([1, JSON.parse(command.stdout)]);
  expect((await call('check', { dir, waive: ['0'.repeat(20)] })).isError).toBe(true);
});

test('trace names the criterion that has no test', async () => {
  const dir = repositoryWith(GREEN_PROJECT);
  writeFiles(dir, {
    '.forge/runs/1-a/spec.md': '- AC-1: THE SYSTEM SHALL double.\n- AC-2: THE SYSTEM SHALL halve.\n',
    '.forge/runs/1-a/tasks.md': '- T-1: All (AC-1, AC-2)\n',
    'test/new.test.js': testFile(THREE.replace('doubles', 'AC-1.1')),
  });
  const { json } = await (await connect(dir)).call('trace');
  expect(json.gates[1]).toMatchObject({
    status: 'fail',
    findings: [{ rule: 'trace/no-test', message: expect.stringContaining('AC-2') }],
  });
});

test('runs, evidence and verify tell of a run, and of a ledger that was tampered with', async () => {
  const [dir, HOME] = [repositoryWith(BUGGY_PROJECT), tempDir()];
  const script = JSON.stringify(scriptWith());
  git(dir, 'switch', '--quiet', 'main');
  const { name, branch } = await playedRun(dir, HOME, script);
  const { call } = await connect(dir, { HOME });
  expect((await call('runs')).json.runs).toMatchObject([{ name, state: 'ready' }]);
  expect((await call('runs', { run: name })).json.stages).toHaveLength(6);
  for (const run of [name, branch, name.split('-')[0]]) {
    const { json } = await call('evidence', { run });
    expect(json).toMatchObject({
      run: name,
      trust: 'self-attested',
      documents: { [`.forge/runs/${name}/spec.md`]: expect.stringContaining('SHALL') },
    });
    expect(json.steps).toContainEqual(
      expect.objectContaining({ role: 'tester', result: 'red', red: [expect.any(String)] }),
    );
  }
  git(dir, 'switch', '--quiet', branch);
  expect((await call('verify')).json).toEqual(JSON.parse((await forgegate(dir, ['verify', '--json'])).stdout));
  const ledger = `.forge/runs/${name}/ledger.intoto.jsonl`;
  commit(dir, { [ledger]: `${git(dir, 'show', `HEAD:${ledger}`).split('\n').toSpliced(2, 1).join('\n')}\n` });
  expect((await call('evidence', { run: name })).json.trust).toBe('refused');
});

async function playedRun(dir: string, HOME: string, script: string) {
  const task = 'Double is wrong';
  const name = chooseRunName({ title: task, body: '', requestedBy: '' }, [], []);
  const model = await startMockModel(
    JSON.parse(script.replaceAll(RUN, name).replaceAll('AC-7.', `AC-${name.split('-')[0]}.`)),
  );
  const { stdout } = await forgegate(dir, ['run', task, '--no-sandbox', '--json'], { HOME, ...model.env.anthropic });
  await model.close();
  return JSON.parse(stdout);
}

test('what cannot be done is an error with its fix, and the server goes on', async () => {
  const { call } = await connect(repositoryWith(GREEN_PROJECT));
  for (const [name, input, fix] of [
    ['check', { dir: 'gone' }, 'is not a folder'],
    ['check', { dir: tempDir() }, 'not inside a git repository'],
    ['check', { base: '--output=x' }, 'is no branch'],
    ['verify', {}, 'holds no run'],
    ['evidence', { run: '../x' }, 'fetch that branch'],
    ['runs', { run: '9' }, 'no record'],
  ] as const)
    expect(await call(name, input)).toMatchObject({ isError: true, text: expect.stringContaining(fix) });
});

test('a cancelled check stops its tests, and the next one runs', async () => {
  const [dir, TMPDIR] = [repositoryWith(GREEN_PROJECT), tempDir()];
  const { call } = await connect(dir, { TMPDIR });
  writeFiles(dir, { 'src/double.js': 'export const double = () => { for (;;); };\n' });
  const cancel = new AbortController();
  const onprogress = ({ message }) => message.includes('--test') && sleep(200).then(() => cancel.abort());
  await expect(call('check', {}, { signal: cancel.signal, onprogress })).rejects.toThrow();
  writeFiles(dir, GREEN_PROJECT);
  expect((await call('check', { gates: ['done'] })).json.verdict).toBe('pass');
  expect(readdirSync(TMPDIR)).toEqual([]);
});
