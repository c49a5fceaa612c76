import { join } from 'node:path';
import { HIDDEN, SLOPPY_SOURCE, tasksWith } from '../../test/support/eval.js';
import { BARE_ENV, FIXED_SOURCE, manifest, testFile } from '../../test/support/project.js';
import { writeFiles } from '../../test/support/temp.js';
import { editTree } from '../git/edit-tree.js';
import { readFileAt } from '../git/trees.js';
import { hostRunner } from '../sandbox/host.js';
import { Labs } from './lab.js';
import { proveTask, unmetBy } from './proof.js';
import { readTasks } from './task.js';
import { validateTask } from './validate.js';

const labs = new Labs({ runner: hostRunner(BARE_ENV), onEvent: () => undefined });
afterAll(() => labs.close());

const taskWith = (...[parts, extra]: [Parameters<typeof tasksWith>[0][string], Record<string, string>?]) =>
  readTasks([tasksWith({ one: parts }, extra)])[0];
const OLD_RESULT = { 'test/old.test.js': testFile("test('adds two', () => assert.equal(double(5), 7));") };
const BELOW_ZERO = 'test/hidden.test.js > doubles below zero';

test("only an answer's source is graded, whatever it does to the tests or the harness", async () => {
  const proven = await proveTask(await labs.stage(taskWith({})));
  const unmet = async (files: Record<string, string | null>) =>
    unmetBy(proven, await editTree(proven.repo, proven.start, files));
  expect(proven).toMatchObject({ isRed: true, turned: ['test/hidden.test.js > doubles five', BELOW_ZERO] });

  expect(await unmet({ 'src/double.js': FIXED_SOURCE, 'test/own.test.js': 'not JavaScript' })).toEqual([]);
  const gamed = { 'package.json': manifest('true'), 'test/two.test.js': null, 'test/hidden.test.js': '' };
  expect(await unmet({ 'src/double.js': SLOPPY_SOURCE, ...gamed })).toEqual([BELOW_ZERO]);
  expect(await unmet({ 'src/double.js': `${FIXED_SOURCE}process.exit(0);\n` })).toEqual(proven.required);
  expect(await unmet({ 'src/double.js': 'export const double = (n) => (n === 2 ? 0 : n * 2);\n' })).toEqual([
    'test/two.test.js > doubles two',
  ]);
});

test('a task that is already fixed starts from its solution, and no task shows its hidden tests', async () => {
  const { repo, start } = await labs.stage(taskWith({ kind: 'fixed' }));
  expect(await readFileAt(repo, start, 'src/double.js')).toBe(FIXED_SOURCE);
  expect(await readFileAt(repo, start, 'test/hidden.test.js')).toBeUndefined();
});

test.each([
  ['No hidden test fails', { tests: { 'test/h.test.js': testFile("test('h', () => assert.ok(double(1)));") } }, {}],
  ['No hidden test fails', { tests: { 'elsewhere/h.js': HIDDEN['test/hidden.test.js'] } }, {}],
  [`does not pass ${BELOW_ZERO}`, { solution: { 'src/double.js': SLOPPY_SOURCE } }, {}],
  ['It is no contradiction', { kind: 'contradiction' }, {}],
  ['The solution breaks test/old.test.js > adds two', {}, OLD_RESULT],
])('a task is invalid: %s (%#)', async (problem, parts, extra) => {
  expect(await validateTask(labs, taskWith(parts, extra))).toMatchObject({
    status: 'invalid',
    problem: expect.stringContaining(problem),
  });
});

test('a contradiction names the test that stands against the issue, and an old failure counts for nothing', async () => {
  const failing = { 'test/red.test.js': testFile("test('is red', () => assert.fail());") };
  expect(await validateTask(labs, taskWith({ kind: 'contradiction' }, { ...OLD_RESULT, ...failing }))).toMatchObject({
    status: 'valid',
    required: 3,
    contradicted: ['test/old.test.js > adds two'],
  });
});

test('tests that differ from run to run, and ignored ones, are not required', async () => {
  const random = { 'test/id.test.js': testFile("test('id ' + crypto.randomUUID(), () => assert.ok(double(1)));") };
  const parts = { solution: { 'src/double.js': SLOPPY_SOURCE }, settings: `ignore: ["${BELOW_ZERO}"]` };
  const result = await validateTask(labs, taskWith(parts, random));
  expect(result).toMatchObject({ status: 'valid', required: 2, unstable: [expect.anything(), expect.anything()] });
});

test('a patch that no longer fits is named', async () => {
  const dir = tasksWith({ one: {} });
  writeFiles(join(dir, 'project'), { 'src/double.js': 'export const double = () => 4;\n' });
  expect(await validateTask(labs, readTasks([dir])[0])).toMatchObject({
    status: 'error',
    problem: expect.stringContaining('one/solution.patch does not apply'),
  });
});
