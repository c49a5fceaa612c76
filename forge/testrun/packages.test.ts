import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../test/support/temp.js';
import { checkoutOf, manifest, nodeTestFile, placedOutcomes, planAndRun } from '../../test/support/testrun.js';
import { policySchema } from '../policy/schema.js';

const tap = (lines: string, code = 0) => ({ command: `printf '${lines}' >out.tap; exit ${code}`, report: 'out.tap' });
const PASSING = { root: 'a', ...tap('1..1\\nok 1 - a\\n') };
const FAILING = { root: 'a', ...tap('1..1\\nnot ok 1 - a\\n', 1) };
const FOLDERS = { 'a/file': '', 'b/file': '' };

test("merges packages, with paths from the repository's root and the base's scripts", async () => {
  const files = {
    'web/package.json': '{"scripts":{"test":"node --test"}}',
    'web/a.test.js': nodeTestFile("test('web', () => {});"),
    'api/t.rb': '',
  };
  const api = {
    root: './api/',
    install: 'echo installed >a',
    setup: `echo '<testsuite><testcase name="'$(cat a)'" file="t.rb"/></testsuite>' >b`,
    command: 'cp b junit.xml',
    report: 'junit.xml',
  };
  const head = { 'web/package.json': '{"scripts":{"test":"true"}}' };
  const run = await planAndRun(files, { head, settings: { packages: [{ root: 'web' }, api] } });
  expect(run).toMatchObject({ exitCode: 0, command: '(cd web && node --test); (cd api && cp b junit.xml)' });
  expect(placedOutcomes(run)).toEqual(['passed: api/t.rb installed', 'passed: web/a.test.js:2 web']);
});

test.each([
  ['no report', { command: 'true', report: 'out.tap' }, 'no file that matches b/out.tap'],
  ['no tests', tap('1..0\\n'), 'ran no test'],
  ['only skipped tests', tap('1..1\\nok 1 # SKIP\\n'), 'ran no test'],
])('a package with %s does not hide behind another', async (_, second, problem) => {
  const run = await planAndRun(FOLDERS, { settings: { packages: [PASSING, { root: 'b', ...second }] } });
  expect(run.report).toBeUndefined();
  expect(run).toMatchObject({
    command: expect.stringContaining('cd b'),
    reportProblem: expect.stringContaining(problem),
  });
});

test("one package's failing test does not explain another's exit code", async () => {
  const run = await planAndRun(FOLDERS, {
    settings: { packages: [FAILING, { root: 'b', ...tap('1..1\\nok 1\\n', 3) }] },
  });
  expect(run.report?.suiteErrors).toEqual([{ message: expect.stringContaining('exited with 3') }]);
});

test('a root that has become a link is not installed into', async () => {
  const checkout = checkoutOf(manifest({}));
  symlinkSync(tempDir(), join(checkout.dir, 'a'));
  const run = await planAndRun(FOLDERS, { checkout, settings: { packages: [PASSING] } });
  expect(run).toMatchObject({ step: 'install', output: expect.stringContaining('a is not a folder') });
});

test('a package in which nothing is detected is an error', async () => {
  const planned = planAndRun(FOLDERS, { settings: { packages: [PASSING, { root: 'b' }] } });
  await expect(planned).rejects.toThrow('The package b has no test command');
});

test.each([
  [{ packages: [] }],
  [{ packages: [{ root: '../a' }] }],
  [{ packages: [{ root: '/a' }] }],
  [{ packages: [{ root: 'a' }, { root: './a/' }] }],
  [{ packages: [{ root: 'a' }], command: 'jest' }],
])('the policy refuses %j', (settings) => {
  expect(policySchema.safeParse({ test: settings }).success).toBe(false);
});
