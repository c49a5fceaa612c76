import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkoutOf, type Files, manifest, outcomes, planAndRun } from '../../../test/support/testrun.js';

function run(script: string, tests: Files) {
  const files = { ...manifest({ scripts: { test: script }, jest: { transform: {} } }), ...tests };
  const checkout = checkoutOf(files);
  symlinkSync(resolve('node_modules'), join(checkout.dir, 'node_modules'));
  return planAndRun(files, { checkout });
}

test('reports cases, load errors and hook errors', async () => {
  const result = await run('jest -i --watchAll --colors test', {
    'test/a.test.js': `describe('sums', () => {
      test('adds', () => expect(1).toBe(2));
      test.todo('later');
    });`,
    'test/hook.test.js': "test('fine', () => {}); afterAll(() => { throw new Error('teardown'); });",
    'test/load.test.js': "require('./absent');",
  });
  expect(outcomes(result)).toEqual(['failed: sums > adds', 'passed: fine', 'skipped: sums > later']);
  expect(result.report?.tests).toContainEqual(
    expect.objectContaining({ file: 'test/a.test.js', line: 2, message: expect.stringContaining('Expected: 2') }),
  );
  expect(result.report?.suiteErrors.map((error) => error.file).sort()).toEqual([
    'test/hook.test.js',
    'test/load.test.js',
  ]);
});

test('still writes the file that the script asks for, and keeps the exit code', async () => {
  const result = await run('node node_modules/jest/bin/jest.js --json --outputFile out/r.json', {
    'a.test.js': "test('a', () => { throw new Error('no'); });",
  });
  expect([result.exitCode, outcomes(result)]).toEqual([1, ['failed: a']]);
  expect(JSON.parse(readFileSync(join(result.checkout.dir, 'out/r.json'), 'utf8')).numFailedTests).toBe(1);
});
