import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith } from '../../test/support/programs.js';
import {
  checkoutOf,
  type Files,
  manifest,
  nodeTestFile,
  outcomes,
  planAndRun,
  recordingContext,
  testSettings,
  treeOf,
} from '../../test/support/testrun.js';
import { DEFAULT_POLICY } from '../policy/schema.js';
import { openSandbox } from '../sandbox/bubblewrap.js';
import { installDependencies } from './install.js';
import { planTidy, tidyFiles } from './tidy.js';

function workspace(packageManager: string, range: string): Files {
  return {
    ...manifest({
      private: true,
      packageManager,
      workspaces: ['packages/*'],
      scripts: { test: 'lib-cli && semver 1.0.0 && node --test a.test.js' },
      devDependencies: { lib: range, semver: '7.6.3' },
    }),
    ...(packageManager.startsWith('pnpm') && { 'pnpm-workspace.yaml': 'packages: [packages/*]' }),
    'packages/lib/package.json': JSON.stringify({
      name: 'lib',
      version: '1.0.0',
      bin: { 'lib-cli': 'cli.js' },
      dependencies: { ms: '2.1.3' },
    }),
    'packages/lib/cli.js': "#!/usr/bin/env node\nconsole.log('cli of', require('./index.js'));",
    'packages/lib/index.js': "require('ms'); module.exports = 'base';",
    'a.test.js': nodeTestFile("test(require('lib'), () => {});"),
  };
}

const changedLib = { 'packages/lib/index.js': "require('ms'); module.exports = 'head';" };

/** As git would check it out. */
function executableCheckout(files: Files) {
  const checkout = checkoutOf(files, 'project');
  execFileSync('chmod', ['+x', join(checkout.dir, 'packages/lib/cli.js')]);
  return checkout;
}

const listing = (dir: string): string =>
  execFileSync('ls', ['-lAR', '--time-style=full-iso', dir], { encoding: 'utf8', maxBuffer: 2 ** 26 });

describeWith(['corepack'], 'real package managers', () => {
  test.each([
    ['npm@10.9.0', '1.0.0'],
    ['pnpm@10.28.0', 'workspace:*'],
    ['yarn@1.22.22', '1.0.0'],
    ['yarn@4.9.2', 'workspace:*'],
  ])("%s installs a workspace, and its reuse loads the checkout's code", async (manager, range) => {
    const files = workspace(manager, range);
    const fresh = await planAndRun(files, { checkout: executableCheckout(files) });
    expect(outcomes(fresh)).toEqual(['passed: base']);

    const before = listing(fresh.checkout.dir);
    const checkout = executableCheckout({ ...files, ...changedLib });
    const reused = await planAndRun(files, { checkout, donors: [fresh.checkout.dir] });
    expect(reused.events[0]).toMatchObject({ text: expect.stringContaining('Reusing') });
    expect(outcomes(reused)).toEqual(['passed: head']);
    expect(reused.output).toContain('cli of head');
    expect(listing(fresh.checkout.dir)).toBe(before);
  });
});

describeWith(['bwrap', 'corepack'], 'in the sandbox', () => {
  test('a tool that writes inside a borrowed package gets a copy of it', async () => {
    const files = {
      ...manifest({ scripts: { test: 'node --test' }, dependencies: { dep: '1' } }),
      'a.test.js': nodeTestFile("require('dep'); test('a', () => {});"),
    };
    const donor = checkoutOf({
      ...files,
      'node_modules/dep/package.json': '{"version":"1.0.0"}',
      'node_modules/dep/index.js': "require('node:fs').writeFileSync(__dirname + '/cache', '');",
    }).dir;
    const run = await planAndRun(files, { runner: await openSandbox(), donors: [donor] });
    expect(outcomes(run)).toEqual(['passed: a']);
    expect(readdirSync(join(donor, 'node_modules/dep'))).not.toContain('cache');
  });

  test.each([
    ['npm@10.9.0', '1.0.0'],
    ['pnpm@10.28.0', 'workspace:*'],
  ])('%s installs, and a chain of reuses runs', async (manager, range) => {
    const runner = await openSandbox();
    const files = workspace(manager, range);
    let run = await planAndRun(files, { runner, checkout: executableCheckout(files) });
    expect(outcomes(run)).toEqual(['passed: base']);
    expect(readdirSync(run.checkout.dir).filter((name) => name.startsWith('.'))).toEqual([]);
    for (const _ of ['first', 'second']) {
      const checkout = executableCheckout({ ...files, ...changedLib });
      run = await planAndRun(files, { runner, checkout, donors: [run.checkout.dir] });
      expect(run.events[0]).toMatchObject({ text: expect.stringContaining('Reusing') });
      expect(outcomes(run)).toEqual(['passed: head']);
    }
  });
});

test('tsx runs node:test files, and their lines are those of the source', async () => {
  const run = await planAndRun({
    ...manifest({ scripts: { test: 'tsx --test test/*.ts' }, devDependencies: { tsx: '4' } }),
    'test/a.ts': "import { test } from 'node:test';\ninterface A {\n  a: 1;\n}\ntest('typed', (): void => {});",
  });
  expect(run.report?.tests).toEqual([{ name: 'typed', suite: [], status: 'passed', file: 'test/a.ts', line: 5 }]);
});

describeWith(['pytest'], 'pytest', () => {
  const settings = {
    command: 'pytest --continue-on-collection-errors -o junit_family=xunit1 --junitxml=out/r.xml',
    report: 'out/r.xml',
  };
  test('is read through its JUnit report', async () => {
    const files = {
      'test_a.py': 'def test_ok():\n    pass\ndef test_bad():\n    assert 1 == 2\n',
      'test_b.py': 'import absent\n',
    };
    const run = await planAndRun(files, { settings });
    expect(run.report?.tests).toMatchObject([
      { name: 'test_b', status: 'failed', synthetic: true },
      { name: 'test_ok', status: 'passed', file: 'test_a.py', line: 1 },
      { name: 'test_bad', status: 'failed', file: 'test_a.py', line: 3 },
    ]);
  });
});

describe('formatters and linters', () => {
  const messy = 'export const a   =  1';
  const bad = 'debugger;\n';
  test.each<[Files, Files, Files, string | undefined]>([
    [
      { prettier: '3', eslint: '9' },
      {
        '.prettierignore': 'ignored.*',
        'eslint.config.mjs': "export default [{ ignores: ['ignored.js'] }, { rules: { 'no-debugger': 2 } }];",
      },
      { 'a.js': 'export const a = 1;\n', 'a.md': '# A\n\n- b\n' },
      'no-debugger',
    ],
    [
      { eslint: '8' },
      {
        '.eslintrc.json':
          '{"parserOptions":{"ecmaVersion":2022,"sourceType":"module"},"rules":{"no-debugger":2,"semi":2}}',
        '.eslintignore': 'ignored.js',
      },
      { 'a.js': `${messy};` },
      'no-debugger',
    ],
    [{ standard: '17' }, { '.gitignore': 'ignored.js' }, { 'a.js': 'export const a = 1\n' }, 'no-debugger'],
    [
      { oxlint: '1' },
      { '.oxlintrc.json': '{"rules":{"no-debugger":"error"},"ignorePatterns":["ignored.js"]}' },
      { 'a.js': messy },
      'no-debugger',
    ],
    [{ 'markdownlint-cli': '0.44' }, { '.markdownlintignore': 'ignored.md' }, { 'a.md': '# A\n\n* b\n' }, undefined],
    [
      { 'markdownlint-cli2': '0.17' },
      { '.markdownlint-cli2.jsonc': '{"ignores":["ignored.md"]}' },
      { 'a.md': '# A\n\n* b\n' },
      undefined,
    ],
  ])('%j', async (devDependencies, config, formatted, complaint) => {
    const base = { ...manifest({ devDependencies }), ...config };
    const checkout = checkoutOf({
      ...base,
      'a.js': messy,
      'a.md': '#  A\n* b',
      'a.bin': '',
      'ignored.js': bad,
      'ignored.md': 'x',
      'bad.js': bad,
    });
    const context = recordingContext();
    const install = await installDependencies(checkout, { settings: testSettings(), donors: [] }, context);
    const plan = await planTidy(treeOf(base), DEFAULT_POLICY.pipeline);
    const tidy = (paths: string[]) => tidyFiles(plan, paths, checkout, install, context);

    expect(await tidy(['a.js', 'a.md', 'a.bin'])).toBeUndefined();
    expect(await tidy(['ignored.js', 'ignored.md'])).toBeUndefined();
    for (const [path, text] of Object.entries(formatted))
      expect(readFileSync(join(checkout.dir, path), 'utf8')).toBe(text);
    expect(await tidy(['bad.js'])).toEqual(complaint && expect.stringContaining(complaint));
  });
});
