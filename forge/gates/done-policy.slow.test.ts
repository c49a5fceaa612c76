import { join } from 'node:path';
import { BUGGY_PROJECT, checked, commit, git, manifest, repositoryWith, testFile } from '../../test/support/project.js';
import { tempDir } from '../../test/support/temp.js';

function changed(policy: string, change: Record<string, string>, base: Record<string, string> = {}): string {
  const dir = repositoryWith({ ...BUGGY_PROJECT, '.github/forge.yml': policy, ...base });
  commit(dir, change);
  return dir;
}

test("every check runs, with the base's scripts, on files that the tests have not touched", async () => {
  const scripts = (lint: string) =>
    JSON.stringify({ type: 'module', scripts: { test: 'node --test && rm litter', lint } });
  const dir = changed(
    'checks: { lint: npm run lint, types: "true", audit: exit 3 }',
    { litter: '', 'package.json': scripts('true') },
    { 'package.json': scripts('test ! -e litter') },
  );
  const { code, errors, verdict, finding } = await checked(dir);
  expect([code, errors, verdict.gates[0]?.summary]).toEqual([
    1,
    ['done/check-failed', 'done/check-failed'],
    '1 passed; 1 of 3 checks passed',
  ]);
  expect(finding('done/check-failed').message).toBe('The check "lint", `test ! -e litter`, exited with 1.');
});

describe('a change that edits a check together with its files', () => {
  const policy = 'checks: { lint: npm run lint }';
  const scripts = (lint: string) => ({
    'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test', lint } }),
  });
  const base = { ...scripts('sh tools/lint.sh'), 'tools/lint.sh': 'test ! -e litter\n' };

  test('passes when the script only follows a rename', async () => {
    const dir = changed(policy, scripts('sh bin/lint.sh'), base);
    git(dir, 'mv', 'tools', 'bin');
    expect(await checked(dir, '--strict')).toMatchObject({ code: 0, warnings: [] });
    commit(dir, { litter: '' });
    expect((await checked(dir)).errors).toEqual(['done/check-failed']);
  });

  test.each([
    ['script', scripts('true')],
    ['entry in the policy', { '.github/forge.yml': 'checks: {}' }],
  ])('blocks until it is waived when the %s is another', async (_, change) => {
    const dir = changed(policy, { ...change, litter: '' }, base);
    const { errors, finding } = await checked(dir);
    expect(errors).toEqual(['done/check-changed']);
    expect((await checked(dir, '--waive', finding('done/check-changed').id)).code).toBe(0);
  });
});

test('a change to the policy alone is held to its own checks, so a wrong one is caught, and can be mended', async () => {
  const [right, wrong] = [
    'checks: { lint: "true" }',
    'checks: { lint: no-such-program }\ncoverage: { report: nowhere }',
  ];
  expect((await checked(changed(right, { '.github/forge.yml': wrong }))).errors).toEqual([
    'done/check-failed',
    'done/no-coverage',
  ]);
  expect((await checked(changed(wrong, { '.github/forge.yml': right }))).code).toBe(0);
  expect((await checked(changed(wrong, { '.github/forge.yml': right, 'src/extra.js': '' }))).code).toBe(1);
});

describe("coverage, from Node's own lcov reporter", () => {
  const policy = (floor: number) => `coverage: { report: lcov.info, changedLines: ${floor}, exclude: [scripts/**] }`;
  const base = {
    'package.json': manifest(
      'node --test --experimental-test-coverage --test-reporter=lcov --test-reporter-destination=lcov.info',
    ),
  };
  const half = { 'src/double.js': `${BUGGY_PROJECT['src/double.js']}export function half(n) {\n  return n / 2;\n}\n` };

  test('changed lines that no test runs are shown, and block only under a floor', async () => {
    const { code, finding, verdict } = await checked(changed(policy(80), half, base), '--strict');
    expect([code, finding('done/uncovered-lines').path]).toEqual([1, 'src/double.js']);
    expect(verdict.gates[0]?.summary).toMatch(/^1 passed; [01] of 3 changed lines covered$/);
    expect(await checked(changed(policy(0), half, base), '--strict')).toMatchObject({ code: 0, warnings: [] });
  });

  test('a file that no test loads does not escape, unless it is excluded or was only moved', async () => {
    const dir = changed(
      policy(80),
      {
        'src/new.mjs': 'export const a = 1;\n',
        'src/new.d.ts': 'export {};\n',
        'scripts/a.js': '1;\n',
        'README.md': 'Hi.\n',
      },
      { ...base, 'src/old.js': 'export const old = 2;\n' },
    );
    git(dir, 'mv', 'src/old.js', 'src/moved.js');
    const { errors, finding } = await checked(dir, '--strict');
    expect([errors, finding('done/unmeasured-file').path]).toEqual([['done/unmeasured-file'], 'src/new.mjs']);
  });

  test('a committed report does not count', async () => {
    const dir = changed(policy(80), { ...half, 'lcov.info': 'SF:src/double.js\nDA:3,1\nend_of_record\n' });
    expect((await checked(dir)).errors).toEqual(['done/no-coverage']);
  });
});

describe('a test that fails only the first time', () => {
  const flaky = () => ({
    'test/flaky.test.js': testFile(
      "import { mkdirSync } from 'node:fs';",
      `test('sometimes', () => assert.equal(mkdirSync(${JSON.stringify(join(tempDir(), 'ran'))}, { recursive: true }), undefined));`,
    ),
  });

  test('is flaky when the change leaves it alone', async () => {
    expect(await checked(changed('', { 'README.md': '' }, flaky()), '--strict')).toMatchObject({
      code: 0,
      warnings: ['done/flaky'],
    });
  });

  test('blocks when it is new, or when the policy allows no retry', async () => {
    expect((await checked(changed('', flaky()))).errors).toEqual(['done/test-failed']);
    expect((await checked(changed('rules: { done/flaky: error }', { 'README.md': '' }, flaky()))).errors).toEqual([
      'done/test-failed',
    ]);
  });
});
