import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, manifest, nodeTestFile, outcomes, planAndRun } from '../../../test/support/testrun.js';

function run(script: string, bodies: Files) {
  const files = Object.entries(bodies).map(([path, body]) => [path, nodeTestFile(body)]);
  return planAndRun({ ...manifest({ scripts: { test: script } }), ...Object.fromEntries(files) });
}

test('cases have their title, suite, place and a portable message', async () => {
  const result = await run('FORCE_COLOR=1 node --test test/*.js', {
    'test/a.js':
      "describe('outer', () => { describe('inner', () => {\nit('sums', () => assert.strictEqual(1, 2)); }); });",
  });
  expect(result.report).toEqual({
    tests: [
      {
        name: 'sums',
        suite: ['outer', 'inner'],
        status: 'failed',
        file: 'test/a.js',
        line: 3,
        message: expect.stringContaining('(test/a.js:3:'),
      },
    ],
    suiteErrors: [],
  });
  expect(result.output).toContain('sums');
  expect(result.output + JSON.stringify(result.report)).not.toMatch(/forgegate-test-|\\u001b/);
});

test('empty files, empty suites and an early exit are no cases', async () => {
  const result = await run('node --test', {
    'empty.test.js': '',
    'suite.test.js': "describe('nothing', () => {});",
    'exit.test.js': "process.exit(0); test('never', () => assert.fail());",
  });
  expect(result).toMatchObject({ exitCode: 0, report: { tests: [], suiteErrors: [] } });
});

test('a skipped suite shows as a skip', async () => {
  const result = await run('node --test', {
    'a.test.js': "describe.skip('later', () => { it('fails', () => assert.fail()); });",
  });
  expect(result.report?.tests).toMatchObject([{ name: 'later', status: 'skipped' }]);
});

test('an exit that leaves tests waiting is a suite error', async () => {
  const result = await run('node --test', {
    'a.test.js': `test('first', () => {});
      test('exits', () => new Promise(() => setTimeout(() => process.exit(0), 200)));
      test('never', () => assert.fail());`,
  });
  expect(result.exitCode).toBe(0);
  expect(result.report?.suiteErrors).toEqual([
    { file: 'a.test.js', message: 'The process ended before "exits" had finished.' },
  ]);
});

test('failures outside a case are suite errors', async () => {
  const result = await run('node --test', {
    'hook.test.js':
      "describe('db', () => { before(() => { throw new Error('no database'); }); it('reads', () => {}); });",
    'load.test.js': "require('./absent.js');",
  });
  expect(result.report).toMatchObject({
    tests: [{ name: 'reads', status: 'failed', synthetic: true }],
    suiteErrors: [
      { file: 'hook.test.js', message: expect.stringContaining('no database') },
      { file: 'load.test.js', message: expect.stringContaining("Cannot find module './absent.js'") },
    ],
  });
});

test('todo is skipped, and a parent is judged for itself', async () => {
  const result = await run('node --test', {
    'a.test.js': `test('later', { todo: true }, () => assert.fail());
      test('off', (t) => t.skip());
      test('parent', async (t) => { await t.test('child', () => {}); assert.fail(); });
      test('hollow', (t) => t.test('child', { skip: true }));
      test(__filename, () => {});`,
  });
  expect(outcomes(result)).toEqual([
    'failed: parent',
    'passed: a.test.js',
    'passed: parent > child',
    'skipped: hollow',
    'skipped: hollow > child',
    'skipped: later',
    'skipped: off',
  ]);
});

test('filtered tests are not taken for an early exit', async () => {
  const result = await run('node --test --test-name-pattern wanted', {
    'a.test.js':
      "test('wanted', () => {}); test('other', () => {}); describe('group', () => { it('inner', () => {}); });",
  });
  expect(result.report?.suiteErrors).toEqual([]);
  expect(outcomes(result).filter((line) => line.startsWith('passed'))).toEqual(['passed: wanted']);
});

test.each([
  'node --test --test-reporter tap > out.txt',
  'node --test-reporter=tap --test-reporter-destination=out.txt --test a.test.js',
  'NODE_OPTIONS=--test-reporter=tap node --test > out.txt',
  'export NODE_OPTIONS=--test-reporter=tap; node --test > out.txt',
])("the script's own reporter keeps working: %s", async (script) => {
  const result = await run(script, { 'a.test.js': "test('a', () => {});" });
  expect(outcomes(result)).toEqual(['passed: a']);
  expect(readFileSync(join(result.checkout.dir, 'out.txt'), 'utf8')).toContain('ok 1 - a');
});

test('a forced exit waits for the report', async () => {
  const result = await run('node --test --test-force-exit', {
    'a.test.js': "test('a', () => { setInterval(() => {}, 1000); });",
  });
  expect(outcomes(result)).toEqual(['passed: a']);
});

test("the reporter stays out of the project's coverage", async () => {
  const result = await run('node --experimental-test-coverage a.js', { 'a.js': "test('a', () => {});" });
  expect(result.output).toContain('coverage report');
  expect(result.output).not.toContain('reporter.mjs');
});

test('a file that is run directly reports the tests that it loads', async () => {
  const result = await planAndRun({
    ...manifest({ scripts: { test: 'node test/setup.js && node test/index.js' } }),
    'test/setup.js': '',
    'test/index.js': "require('./a.js');",
    'test/a.js': nodeTestFile("test('a', () => {});"),
  });
  expect(result.report?.tests).toMatchObject([{ name: 'a', file: 'test/a.js', status: 'passed' }]);
});

test('a file that is run directly and exits early leaves no report', async () => {
  const result = await run('node a.js', { 'a.js': "test('a', () => {}); test('b', () => process.exit(0));" });
  expect(result.exitCode).toBe(0);
  expect(result.report).toBeUndefined();
});

test('tests that start node:test themselves do not overwrite the report', async () => {
  const result = await run('node a.js', {
    'a.js': "test('outer', (t, done) => { require('node:child_process').fork('inner.js').on('exit', () => done()); });",
    'inner.js': "test('inner', () => {});",
  });
  expect(outcomes(result)).toEqual(['passed: outer']);
});
