import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../forge/model/assets.js';
import { EVAL_FOLDER, SLOPPY_SOURCE, taggedTest, tasksWith, WORK } from '../../test/support/eval.js';
import { startMockModel } from '../../test/support/mock-model.js';
import { session, submit, write } from '../../test/support/pipeline.js';
import { describeWith } from '../../test/support/programs.js';
import { BARE_ENV, FIXED_SOURCE, forgegate, git } from '../../test/support/project.js';
import { tempDir, writeFiles } from '../../test/support/temp.js';

const SLOPPY = [write('src/double.js', SLOPPY_SOURCE)];
const QUICK = [session('spec', WORK.spec), session('tester', WORK.tester), session('implementer', WORK.implementer)];
const sole = (...attempts) => session('sole', ...attempts);
const stop = (role, status) => ({ role, replies: [{ calls: [submit(status, 'I will not guess')] }] });

const closing = [];
afterEach(() => Promise.all(closing.splice(0).map((close) => close())));

/** The real client of a provider, against a mock that plays these sessions. */
async function evaluation(tasks: string, sessions, options = {}) {
  const model = await startMockModel({ version: 1, sessions }, options);
  closing.push(model.close);
  const [cwd, env] = [tempDir(), { ...model.env.anthropic, HOME: tempDir() }];
  const args = ['eval', '--tasks', tasks, '--no-sandbox'];
  const out = join(cwd, 'forgegate-eval');
  const results = () => JSON.parse(readFileSync(join(out, 'results.json'), 'utf8'));
  const run = (flags: string[] = [], more = {}) => forgegate(cwd, [...args, ...flags], { ...env, ...more });
  const grades = () => results().trials.map(({ arm, grade }) => `${arm} ${grade}`);
  return { model, cwd, env, args, out, run, results, grades };
}

test('a review rescues what a single agent hands over as ready, and a second repeat runs only what is new', async () => {
  const finding = `- F-1 (P1): The sign is lost.\n  test: \`${/'(AC.*?)'/.exec(taggedTest('minus', ''))?.[1]}\`\n`;
  const first = [
    ...[session('spec', WORK.spec), session('architect', WORK.architect), session('tester', WORK.tester)],
    session('implementer', SLOPPY),
    session('reviewer', [
      write('test/minus.test.js', taggedTest('minus', 'double(-1), -2')),
      write(`${EVAL_FOLDER}/review-1.md`, finding),
    ]),
    session('implementer', WORK.implementer),
    session('reviewer', [write(`${EVAL_FOLDER}/review-2.md`, 'Nothing more.\n')]),
    sole([...WORK.tester, ...SLOPPY]),
  ];
  const second = [stop('spec', 'needs-input'), sole(WORK.implementer)];
  // A policy's approvals must not pass for stops.
  const tasks = tasksWith({ one: {} }, { '.github/forge.yml': 'pipeline: { approve: [spec, publish] }\n' });
  const { model, run, results, grades, out } = await evaluation(tasks, [...first, ...second]);

  const { code, stdout, stderr } = await run();
  expect([code, grades()]).toEqual([0, ['full solved', 'single-agent false-ready']]);
  expect(stderr).toContain('[2/2] one, single-agent #1: false ready');
  expect(stdout).toMatch(/No sandbox.*False ready, of all ready +0 of 1 \(0%\) +1 of 1 \(100%\)/s);
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('anthropic/claude-sonnet-4-6');
  expect(model.requests.map(({ body }) => body).join()).not.toMatch(/doubles below zero|hidden\.test/);

  const { trials, arms, scripted } = results();
  expect([scripted, trials[0].review, trials[1].unmet]).toEqual([
    false,
    'rescued',
    ['test/hidden.test.js > doubles below zero'],
  ]);
  expect(arms[0].costPerSolved).toBeCloseTo(7 * arms[1].usage.cost, 8);
  expect(arms[1].usage.cost).toBeGreaterThan(0);
  expect(git(join(out, trials[0].repository), 'log', '--all', '--format=%s')).toMatch(/GREEN fix.*RED review/s);

  expect((await run(['--repeats', '2'])).stderr).toContain('4 trials, of which 2 ran earlier');
  expect(grades().slice(2)).toEqual(['full gave-up', 'single-agent solved']);
  expect([model.requests.length, results().arms[0].unsteady]).toEqual([10, ['one']]);

  expect(await run(['--model', 'anthropic/claude-haiku-4-5'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('holds results with spec builtin, anthropic/claude-sonnet-4-6'),
  });
});

test('after SIGKILL it resumes at the stage that was under way, and still counts what was spent', async () => {
  let child: ReturnType<typeof spawn> | undefined;
  let whileLocked: unknown;
  const beforeReply = async ({ role }) => {
    if (role !== 'implementer' || whileLocked !== undefined) return;
    whileLocked = await run(['--pipeline', 'quick']);
    child?.kill('SIGKILL');
  };
  const sessions = [...QUICK, session('implementer', WORK.implementer), sole(WORK.implementer)];
  const { model, cwd, env, args, run, results, grades } = await evaluation(tasksWith({ one: {} }), sessions, {
    beforeReply,
  });
  child = spawn(process.execPath, [packageFile('dist/cli.js'), ...args, '--pipeline', 'quick'], {
    cwd,
    env: { ...BARE_ENV, ...env },
    stdio: 'ignore',
  });
  expect((await once(child, 'exit'))[1]).toBe('SIGKILL');
  expect(whileLocked).toMatchObject({ code: 2, stderr: expect.stringContaining('is evaluating in') });

  expect([(await run(['--pipeline', 'quick'])).code, grades()]).toEqual([0, ['quick solved', 'single-agent solved']]);
  expect(model.requests.map(({ role }) => role)).toEqual(['spec', 'tester', 'implementer', 'implementer', 'sole']);
  const [quick, single] = results().trials.map(({ usage }) => usage.cost);
  expect(quick).toBeGreaterThan(3.5 * single);
});

test('a refused key or a spent day counts against no arm, and the same command goes on', async () => {
  const sessions = [1, 2].flatMap(() => [...QUICK, sole(WORK.implementer)]);
  const { run, results, grades } = await evaluation(tasksWith({ one: {}, two: {} }), sessions);
  const flags = ['--pipeline', 'quick'];

  const refused = await run(flags, { ANTHROPIC_API_KEY: 'a-wrong-key-0123456789' });
  expect([refused.code, grades(), results().errors.length]).toEqual([2, [], 3]);
  expect(refused.stderr + JSON.stringify(results())).not.toContain('a-wrong-key');

  const capped = await run([...flags, '--budget', 'day.steps=2']);
  expect([capped.code, grades(), results().errors.length]).toEqual([2, [], 1]);
  expect(capped.stderr).toContain('day.steps=2');

  expect((await run(flags)).code).toBe(0);
  expect(results().trials.map(({ grade }) => grade)).toEqual(Array(4).fill('solved'));
});

test('the single agent is held to green tests, has the steps of five stages, and can be retried after an outage', async () => {
  const look = { calls: [{ tool: 'read_file', input: { path: 'src/double.js' } }] };
  const broken = [write('src/double.js', 'export const double = () => 0;\n')];
  const sessions = [
    ...[1, 2, 3].map(() => stop('spec', 'blocked')),
    sole(broken, broken, broken, broken),
    sole([]),
    // The script then runs out, which the mock answers with an error.
    { role: 'sole', replies: [look] },
    sole(WORK.implementer),
  ];
  const tasks = tasksWith({ a: {}, b: { kind: 'fixed' }, c: {} });
  const { run, results } = await evaluation(tasks, sessions);
  const single = () => results().trials.flatMap(({ arm, grade }) => (arm === 'full' ? [] : [grade]));

  expect((await run(['--budget', 'stage.steps=1'])).stdout).toContain('add --retry-failed');
  expect(single()).toEqual(['gave-up', 'right-stop', 'unfinished']);
  await run(['--budget', 'stage.steps=1', '--retry-failed']);
  expect(single()).toEqual(['gave-up', 'right-stop', 'solved']);
});

test('nothing is spent on an invalid task, an unknown pipeline, a role by hand or a folder of other files', async () => {
  const tasks = tasksWith({ good: {}, wrong: { solution: { 'src/double.js': SLOPPY_SOURCE } } });
  const { model, run, cwd } = await evaluation(tasks, []);
  writeFiles(cwd, { 'notes/mine.txt': 'Mine.' });
  for (const [flags, message] of [
    [[], 'leave it out with --skip wrong'],
    [['--skip', 'wrong', '--pipeline', 'fast'], 'no pipeline named "fast"'],
    [['--engine', 'reviewer=manual'], 'runs unattended'],
    [['--out', 'notes'], 'holds other files'],
    [['--only', 'god'], 'No task matches "god"'],
  ])
    expect(await run(flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect([model.requests, existsSync(join(cwd, 'notes/.gitignore'))]).toEqual([[], false]);

  const { code, stdout } = await run(['--validate', '--json']);
  expect([code, JSON.parse(stdout).tasks.map(({ status }) => status)]).toEqual([1, ['valid', 'invalid']]);
});

describeWith(['bwrap'], 'in the sandbox', () => {
  test('a command cannot read tasks that lie in a toolchain, and with no model its figures are labelled scripted', async () => {
    // As in a global install: PATH shows the sandbox `bin`, and the `lib` beside it.
    const prefix = tempDir({ 'bin/tool': '', 'lib/shown.txt': 'shown' });
    const tasks = join(prefix, 'lib/tasks');
    cpSync(tasksWith({ one: {} }), tasks, { recursive: true });
    const seen = `$(cat ${prefix}/lib/shown.txt ${tasks}/one/* ${tasks}/project/src/* 2>/dev/null)`;
    const scripts = tempDir({
      'agent.sh': `if grep -q sole "$FORGEGATE_INSTRUCTIONS"; then printf '%s' '${FIXED_SOURCE}' >src/double.js; submit done "Saw ${seen}"; else submit blocked No; fi`,
    });
    const env = { PATH: `${process.env.PATH}:${prefix}/bin`, FORGEGATE_ENGINE_COMMAND: `sh ${scripts}/agent.sh` };
    const { stdout } = await forgegate(
      tempDir(),
      ['eval', '--tasks', tasks, '--engine', 'command', '--jobs', '2', '--json'],
      env,
    );
    expect(JSON.parse(stdout)).toMatchObject({
      scripted: true,
      sandboxed: true,
      trials: [{ grade: 'gave-up' }, { grade: 'solved', reason: 'Saw shown' }],
    });
  });
});
