import { execFileSync } from 'node:child_process';
import { repositoryWith } from '../../../test/support/project.js';
import { checkDone } from '../../../test/support/stacks.js';
import { writeFiles } from '../../../test/support/temp.js';
import { manifest, placedOutcomes, planAndRun } from '../../../test/support/testrun.js';

const source = (body: string) => ({ 'double.js': `module.exports = (n) => ${body};\n` });

describe.each(['8.4.0', '11.7.5'])('Mocha %s', (version) => {
  const project = (script: string) => ({
    ...manifest({ scripts: { test: script }, devDependencies: { mocha: version } }),
    ...source('n * 2'),
    '.gitignore': 'node_modules\n',
    '.mocharc.json': '{"reporter":"dot"}',
    'test/a.js': `const assert = require('assert'); const double = require('../double');
describe('double', () => { it('of three', () => assert.equal(double(3), 6)); it('later'); });`,
  });
  let dir: string;
  beforeAll(() => {
    dir = repositoryWith(project('mocha --reporter spec --check-leaks test/'));
    execFileSync('npm', ['install', '--no-package-lock', '--no-audit', '--no-fund'], { cwd: dir, stdio: 'pipe' });
  });

  test.each([
    ['passes', 'n + n', 0, []],
    ['fails', 'n + 2', 1, [{ rule: 'done/test-failed', path: 'test/a.js' }]],
    ['does not load', '(', 1, [{ rule: 'done/suite-error' }]],
    ['ends the process', 'process.exit(0)', 1, [{ rule: 'done/suite-error' }]],
  ])('%s', async (_, body, code, findings) => {
    writeFiles(dir, source(body));
    expect(await checkDone(dir)).toMatchObject({ code, findings });
  });

  test.each(['mocha', 'mocha --parallel --jobs 2', 'mocha --no-warnings'])(
    '%s: a failing hook is a suite error',
    async (script) => {
      const head = {
        'test/b.js': "describe('b', () => { before(() => { throw new Error('closed'); }); it('c', () => {}); });",
      };
      const run = await planAndRun(project(script), { head, donors: [dir] });
      expect(placedOutcomes(run)).toEqual(['passed: test/a.js double > of three', 'skipped: test/a.js double > later']);
      expect(run.report?.suiteErrors).toMatchObject([{ message: expect.stringContaining('closed') }]);
    },
  );

  test('says when --bail kept tests from running', async () => {
    const run = await planAndRun(project('mocha --bail'), { head: source('0'), donors: [dir] });
    expect(run.unreached).toEqual(['mocha --bail']);
  });
});
