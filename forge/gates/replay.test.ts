import {
  BUGGY_PROJECT,
  checked,
  commit,
  FIXED_SOURCE,
  git,
  repositoryWith,
  testFile,
} from '../../test/support/project.js';
import { HONEST_STEPS, type Planned, POLICY, RED_TEST, sealRun } from '../../test/support/runs.js';
import { judgeChange } from '../../test/support/stacks.js';

const FIX = { 'src/double.js': FIXED_SOURCE };
const newTest = (...lines: string[]) => ({ 'test/new.test.js': testFile(...lines) });
const RED = "test('doubles three', () => assert.equal(double(3), 6));";
const GREEN = "test('doubles two again', () => assert.equal(double(2) + 1, 5));";
const replayed = (change: Record<string, string | null>) => judgeChange('replay', BUGGY_PROJECT, change);

test('one red test is enough, beside a guard that is green on the base', async () => {
  const result = await replayed({ ...FIX, ...newTest(RED, GREEN) });
  expect(result).toMatchObject({ status: 'pass', summary: '1 test red without the change' });
});

test('a fix whose only new test passes without it is blocked, unless it says that it is a refactor', async () => {
  const dir = repositoryWith(BUGGY_PROJECT);
  commit(dir, { ...FIX, ...newTest(GREEN) });
  const first = await checked(dir, '--gate', 'replay', '--strict');
  expect(first.finding('replay/green-before')).toMatchObject({ severity: 'error', path: 'test/new.test.js', line: 4 });
  git(dir, 'commit', '--amend', '--message', 'refactor: multiply');
  expect(await checked(dir, '--gate', 'replay', '--strict')).toMatchObject({ code: 0, warnings: [] });
});

test('a fix whose only new test is skipped has no proof, though it only calls another built-in function', async () => {
  const using = (name: string) => ({ 'src/double.js': `export const double = (n) => Math.${name}(n + 2);\n` });
  const change = { ...using('floor'), ...newTest(RED.replace('test(', 'test.skip(')) };
  expect((await judgeChange('replay', { ...BUGGY_PROJECT, ...using('round') }, change)).rules).toEqual(['empty-test']);
});

test('a new module is weak evidence, and a test that only finds its name is empty', async () => {
  const module = { 'src/half.js': 'export const half = (n) => n / 2;\n' };
  const half = "import { half } from '../src/half.js';";
  const result = await replayed({ ...module, ...newTest(half, "test('is there', () => assert.ok(half));") });
  expect(result.rules).toEqual(['weak-evidence', 'empty-test']);
});

test('a test of a copy does not load the changed source', async () => {
  const change = {
    ...FIX,
    'test/helpers/copy.js': FIXED_SOURCE,
    'test/new.test.js': testFile(RED).replace('../src/double.js', './helpers/copy.js'),
  };
  expect((await replayed(change)).rules).toEqual(['source-not-loaded']);
});

test("a test that is red only by reading the source's text is no proof", async () => {
  const reading = "test('multiplies', () => assert.match(readFileSync('src/double.js', 'utf8'), /n \\* 2/));";
  const result = await replayed({ ...FIX, ...newTest("import { readFileSync } from 'node:fs';", reading) });
  expect(result.rules).toEqual(['empty-test']);
  expect(result.summary).toContain('no test is red');
});

test('more tests with a renamed function claim no new behaviour', async () => {
  const renamed = (text: string) => text.replaceAll(/\bdouble\b(?!\.js)/g, 'twice');
  const result = await replayed({
    'src/double.js': renamed(BUGGY_PROJECT['src/double.js']),
    'test/two.test.js': renamed(`${BUGGY_PROJECT['test/two.test.js']}${GREEN}\n`),
  });
  expect(result).toMatchObject({ status: 'skip', rules: [] });
});

test.each(['replay', 'integrity', 'mutation'])('%s alone cannot decide when no test runs', async (gate) => {
  const dir = repositoryWith(BUGGY_PROJECT);
  commit(dir, { 'test/two.test.js': '' });
  const { code, verdict } = await checked(dir, '--gate', gate);
  expect([code, verdict.error?.message]).toEqual([2, expect.stringContaining('need tests that pass')]);
});

describe('RED commits', () => {
  const KEY = 'test/three.test.js > AC-7.1 doubles three';
  const sealed = (text: string) => {
    const steps = HONEST_STEPS.map(
      (step): Planned => (step[0] === 'tests' ? ['tests', 'red', { 'test/three.test.js': text }, [KEY]] : step),
    );
    return sealRun(repositoryWith({ ...BUGGY_PROJECT, ...POLICY }), { steps });
  };

  test('are run again, and their tests must stay as they were sealed', async () => {
    const dir = await sealed(RED_TEST);
    const { verdict } = await checked(dir, '--gate', 'replay');
    expect(verdict.gates).toMatchObject([
      { status: 'pass', summary: expect.stringContaining('1 of 1 RED commit red') },
    ]);
    commit(dir, { 'test/three.test.js': RED_TEST.replace('equal(double(3), 6)', 'ok(double(3) > 5)') });
    expect((await checked(dir, '--gate', 'replay')).errors).toEqual(['replay/red-not-green']);
  });

  test('a signed RED that was green cannot be waived', async () => {
    const dir = await sealed(RED_TEST.replace('double(3), 6', 'double(2), 4'));
    const { id } = (await checked(dir, '--gate', 'replay')).finding('replay/red-not-red');
    expect((await checked(dir, '--gate', 'replay', '--waive', id)).errors).toContain('replay/red-not-red');
  });
});
