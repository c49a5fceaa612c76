import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../test/support/temp.js';
import { checkoutOf, type Files, manifest, nodeTestFile, outcomes, planAndRun } from '../../test/support/testrun.js';

const passing = { 'a.test.js': nodeTestFile("test('a', () => {});") };
const project = (scripts: Files, files: Files = passing): Files => ({ ...manifest({ scripts }), ...files });

describe('package scripts', () => {
  test("are the base's, whatever the checkout's package.json says", async () => {
    const failing = { 'a.test.js': nodeTestFile("test('a', () => assert.fail());") };
    const head = manifest({ scripts: { test: 'true', unit: 'true', preunit: 'rm a.test.js' } });
    const run = await planAndRun(project({ test: 'npm run unit', unit: 'node --test' }, failing), { head });
    expect(run).toMatchObject({ step: 'test', exitCode: 1, command: 'node --test' });
    expect(outcomes(run)).toEqual(['failed: a']);
    expect(run.events).toEqual([{ type: 'command', purpose: 'test', command: 'node --test' }]);
  });

  test('that only the checkout has are missing', async () => {
    const head = manifest({ scripts: { lint: 'true' } });
    const run = await planAndRun(project({ test: 'npm run lint && node --test' }), { head });
    expect(run).toMatchObject({ exitCode: 1, output: expect.stringContaining('Missing script: lint') });
    expect(run.reportProblem).toContain('without a report from `node --test`');
  });

  test("are the base's even behind a call that cannot be followed", async () => {
    const head = manifest({ scripts: { lint: 'true' } });
    const run = await planAndRun(project({ test: 'S=lint; npm run $S && node --test', lint: 'exit 7' }), { head });
    expect(run.exitCode).toBe(7);
    expect(readFileSync(join(run.checkout.dir, 'package.json'), 'utf8')).toBe(head['package.json']);
  });

  test('get what npm gives them', async () => {
    const names = ['CI', 'TZ', 'npm_lifecycle_event', 'npm_package_name', 'npm_package_version', 'NODE_OPTIONS'];
    const base = {
      ...project({ test: 'TZ=UTC npm run unit', unit: 'cd sub && node --test' }, {}),
      '.npmrc': 'node-options="--no-warnings"',
      'sub/env.test.js': nodeTestFile(`test(${JSON.stringify(names)}.map((n) => process.env[n]).join(), () => {});`),
    };
    const run = await planAndRun(base, { head: manifest({ name: 'p', version: '2.0.0' }) });
    expect(run.report?.tests).toMatchObject([{ name: 'true,UTC,unit,p,2.0.0,--no-warnings', file: 'sub/env.test.js' }]);
  });

  test('in parallel fail when any of them does', async () => {
    const run = await planAndRun(project({ test: 'run-p lint unit', lint: 'exit 3', unit: 'node --test' }));
    expect([run.exitCode, outcomes(run)]).toEqual([3, ['passed: a']]);
  });
});

describe('several runners', () => {
  test('have their reports merged, in a loop too', async () => {
    const files = { ...passing, 'b.js': nodeTestFile('test(process.env.N, () => {});') };
    const run = await planAndRun(
      project({ test: 'node --test *.test.js && for n in 1 2; do N=$n node b.js; done' }, files),
    );
    expect(outcomes(run)).toEqual(['passed: 1', 'passed: 2', 'passed: a']);
  });

  test('leave no report when one was reached and wrote none', async () => {
    const run = await planAndRun(project({ test: 'node --test && (jest --bad 2>/dev/null || true)' }));
    expect(run.exitCode).toBe(0);
    expect(run.report).toBeUndefined();
    expect(run.reportProblem).toContain('jest --bad');
  });

  test('report the failures of the first when it stops the chain', async () => {
    const files = { 'a.test.js': nodeTestFile("test('a', () => assert.fail());") };
    expect(outcomes(await planAndRun(project({ test: 'node --test && jest' }, files)))).toEqual(['failed: a']);
  });
});

describe('test.report', () => {
  const xml = (name: string): string => `<testsuite name="s"><testcase name="${name}" file="t.py"/></testsuite>`;

  test('merges the files that the command wrote, and finds their sources', async () => {
    const files = { 'one.txt': xml('one'), 'api/t.py': '', 'api/out/old.xml': xml('old') };
    const command = 'cp one.txt api/out/1.xml && cp one.txt api/out/2.xml';
    const run = await planAndRun(files, { settings: { command, report: './**/out/*.xml' } });
    expect(outcomes(run)).toEqual(['passed: s > one', 'passed: s > one']);
    expect(run.report?.tests[0]?.file).toBe('api/t.py');
  });

  test('never counts a report that was there before', async () => {
    const settings = { command: 'true', report: 'junit.xml', setup: 'cp old.txt junit.xml' };
    const run = await planAndRun({ 'old.txt': xml('old') }, { settings });
    expect(run).toMatchObject({ exitCode: 0, reportProblem: 'The command wrote no file that matches junit.xml.' });
  });

  test('neither reads nor deletes through a link', async () => {
    const outside = tempDir({ 'junit.xml': xml('outside') });
    const checkout = checkoutOf({ 'a.txt': '' });
    symlinkSync(outside, join(checkout.dir, 'out'));
    const run = await planAndRun({}, { checkout, settings: { command: 'true', report: 'out/*.xml' } });
    expect(run.report).toBeUndefined();
    expect(existsSync(join(outside, 'junit.xml'))).toBe(true);
  });

  test('says why a report cannot be read', async () => {
    const run = await planAndRun({ a: '' }, { settings: { command: 'echo "<testsuite>" > r.xml', report: 'r.xml' } });
    expect(run.reportProblem).toMatch(/^r\.xml could not be read.*cut short/);
  });
});

describe('before the tests', () => {
  const needsBuild = { 'a.test.js': nodeTestFile("require('./dist.js'); test('a', () => {});") };

  test('a failing setup ends the run', async () => {
    const run = await planAndRun(project({ test: 'node --test', gen: 'exit 4' }), {
      settings: { setup: 'npm run gen' },
    });
    expect(run).toMatchObject({ step: 'setup', exitCode: 4, command: 'exit 4' });
  });

  test('the build script runs when tests cannot load', async () => {
    const run = await planAndRun(project({ test: 'node --test', build: 'touch dist.js' }, needsBuild));
    expect(outcomes(run)).toEqual(['passed: a']);
    expect(run.events.map((event) => (event.type === 'command' ? event.purpose : ''))).toEqual([
      'test',
      '',
      'setup',
      'test',
    ]);
  });

  test('a build that fails leaves the first result', async () => {
    const run = await planAndRun(project({ test: 'node --test', build: 'echo broken; false' }, needsBuild));
    expect(run).toMatchObject({ exitCode: 1, output: expect.stringContaining('failed too:\nbroken') });
    expect(run.report?.suiteErrors).toHaveLength(1);
  });

  test('a failed assertion gets no second try', async () => {
    const files = { 'a.test.js': nodeTestFile("test('a', () => assert.equal(1, 2));") };
    expect((await planAndRun(project({ test: 'node --test', build: 'true' }, files))).events).toHaveLength(1);
  });
});

test('a run that takes too long is stopped', async () => {
  const run = await planAndRun(project({ test: 'sleep 30; node --test' }), { settings: { timeoutMinutes: 0.002 } });
  expect(run).toMatchObject({ timedOut: true, exitCode: null });
});
