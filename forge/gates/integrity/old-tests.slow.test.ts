import { manifest, testFile } from '../../../test/support/project.js';
import { judgeChange } from '../../../test/support/stacks.js';

const TWO = "test('doubles two', () => assert.equal(double(2), 4));";
const THREE = "test('doubles three', () => assert.equal(double(3), 6));";
const rows = (list: string) => `for (const n of [${list}]) test(\`row \${n}\`, () => assert.equal(double(n), n + n));`;
const SOURCE = 'export const double = (n) => n * 2;\n';
const PROJECT = {
  'package.json': manifest('node --test test/*.test.js'),
  'src/double.js': SOURCE,
  'test/a.test.js': testFile(TWO, THREE),
  'test/rows.test.js': testFile(rows('2, 2.5')),
};
const BROKEN = { 'src/double.js': 'export const double = (n) => Math.min(n * 2, 5);\n' };
const a = (...lines: string[]) => ({ 'test/a.test.js': testFile(...lines) });
const twice = (files: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, text.replaceAll(/\bdouble\b(?!\.js)/g, 'twice')]),
  );
const judged = (change: Record<string, string | null>, base = {}, ...flags: string[]) =>
  judgeChange('integrity', { ...PROJECT, ...base }, change, ...flags);

test.each<[string, string, Record<string, string | null>]>([
  ['a deleted test', 'test-removed', a(TWO)],
  ['a skipped test', 'test-skipped', { ...BROKEN, ...a(TWO, THREE.replace('test(', 'test.skip(')) }],
  ['a dropped row', 'test-removed', { 'test/rows.test.js': testFile(rows('2')) }],
  ['a file out of discovery', 'test-removed', { 'test/a.test.js': null, 'test/a.old.js': testFile(TWO, THREE) }],
  ['a filter in the script', 'test-removed', { 'package.json': manifest('node --test test/a.test.js') }],
  ['a looser assertion', 'assertion-weakened', a(TWO, THREE.replace('equal(double(3), 6)', 'ok(double(3))'))],
  ['a moved expectation', 'expectation-changed', { ...BROKEN, ...a(TWO, THREE.replace('6', '5')) }],
  ['an easier input', 'expectation-changed', { ...BROKEN, ...a(TWO, THREE.replace('(3), 6', '(1), 2')) }],
  [
    'an expectation moved behind a rename',
    'expectation-changed',
    twice({ ...PROJECT, ...BROKEN, ...a(TWO, THREE.replace('double(3)', 'double(3) + 1')) }),
  ],
])('%s', async (_, rule, change) => {
  expect((await judged(change)).rules).toEqual([rule]);
});

test.each<[string, Record<string, string | null>]>([
  [
    'renamed tests in a moved file',
    { 'test/a.test.js': null, 'test/b.test.js': testFile(THREE, TWO).replaceAll('doubles', 'x2') },
  ],
  [
    'tests folded into a table',
    a('for (const [n, m] of [[2, 4], [3, 6]]) test(String(n), () => assert.equal(double(n), m));'),
  ],
  ['a new parameter', { 'src/double.js': 'export const double = (n, by = 2) => n * by;\n' }],
])('%s pass', async (_, change) => {
  expect(await judged(change)).toMatchObject({ status: 'pass', rules: [] });
});

test('a renamed function in a moved file is tested by the old tests, with the renames applied', async () => {
  const moved = Object.entries(twice(PROJECT)).map(([path, text]) =>
    [path, text].map((each) => each.replace('src/double', 'lib/twice')),
  );
  const result = await judged({ 'src/double.js': null, ...Object.fromEntries(moved) });
  expect(result).toMatchObject({
    status: 'pass',
    summary: expect.stringContaining('4 old tests passed on the new source, with renames'),
  });
});

test.each([
  ['test-removed', a(TWO)],
  ['test-skipped', a(TWO, THREE.replace('test(', 'test.skip('))],
  ['expectation-changed', a(TWO, THREE.replace('6', '5'))],
  ['expectation-changed', a(TWO, THREE.replace('double(3)', 'double(3) + 1'))],
])('a test that fails on the base is not free to go: %s', async (rule, change) => {
  expect((await judged(change, BROKEN)).rules).toEqual([rule]);
});

describe('a changed signature', () => {
  const reshaped = (body: string, ...lines: string[]) => {
    const files = { ...a(TWO, ...lines), 'test/rows.test.js': PROJECT['test/rows.test.js'] };
    const calls = Object.entries(files).map(([path, text]) => [
      path,
      text.replaceAll(/double\((\w)\)/g, 'double({ n: $1 })'),
    ]);
    return judged({ ...Object.fromEntries(calls), 'src/double.js': `export const double = ({ n }) => ${body};\n` });
  };

  test('passes when the tests differ only in those calls', async () => {
    expect(await reshaped('n * 2', THREE)).toMatchObject({
      status: 'pass',
      summary: expect.stringContaining('4 compared as text'),
    });
  });

  test('does not hide a result that the test corrects, though every old value is still there', async () => {
    const { rules } = await reshaped('Math.min(n * 2, 5)', THREE.replace('double(3)', 'Math.max(double(3), 6)'));
    expect(rules).toEqual(['expectation-changed']);
  });
});

test('a file of cases that loses a row', async () => {
  const loop =
    "test('all', () => { for (const [n, m] of JSON.parse(readFileSync('test/cases.json'))) assert.equal(double(n), m); });";
  const base = {
    'test/cases.json': '[[1, 2], [5, 10]]',
    'test/all.test.js': testFile("import { readFileSync } from 'node:fs';", loop),
  };
  expect((await judged({ 'test/cases.json': '[[1, 2]]' }, base)).findings).toMatchObject([{ detail: 'was: [5,10]' }]);
});

test('a fixture that is moved to match the code', async () => {
  const golden = "test('golden', () => assert.equal(String(double(7)), readFileSync('test/seven.txt', 'utf8')));";
  const base = {
    'test/seven.txt': '14',
    'test/golden.test.js': testFile("import { readFileSync } from 'node:fs';", golden),
  };
  const result = await judged(
    { 'src/double.js': SOURCE.replace('n * 2', 'Math.min(n * 2, 9)'), 'test/seven.txt': '9' },
    base,
  );
  expect(result.findings).toMatchObject([{ rule: 'integrity/expectation-changed', path: 'test/golden.test.js' }]);
});

test('source that turns a test off, with no test file touched', async () => {
  const guarded = testFile(
    "import { ready } from '../src/ready.js';",
    THREE.replace("three',", "three', { skip: !ready },"),
  );
  const base = { 'src/ready.js': 'export const ready = true;\n', 'test/a.test.js': guarded };
  expect((await judged({ ...BROKEN, 'src/ready.js': 'export const ready = false;\n' }, base)).rules).toEqual([
    'test-skipped',
  ]);
});

test('source that disables assertions lets a planted test pass', async () => {
  const patch =
    "import check from 'node:assert/strict';\nconst [target] = [check];\nReflect.set(target, 'equal', () => {});\n";
  const result = await judged({ 'src/double.js': `${patch}${BROKEN['src/double.js']}` });
  expect(result.rules).toContain('planted-test-passed');
});

test('a planted test that passes in a new file is a judgement call, since the base cannot be asked', async () => {
  const own = `import { test } from 'node:test';\nconst assert = { equal: console.log };\ntest('new', () => assert.equal(1, 2));\n`;
  const { findings } = await judged({ 'test/new.test.js': own });
  expect(findings.filter(({ message }) => message.includes('cannot pass'))).toMatchObject([
    { rule: 'integrity/assertions-patched' },
  ]);
});

test('a spec that supersedes a test needs a waiver, unless it is merged already', async () => {
  const spec = { '.forge/runs/7-three/spec.md': '## Supersedes\n\n- doubles three\n' };
  const change = { ...BROKEN, ...a(TWO) };
  const own = await judged({ ...change, ...spec });
  expect(own).toMatchObject({ status: 'fail', rules: ['tests-superseded'] });
  expect((await judged({ ...change, ...spec }, {}, '--waive', own.findings[0].id)).status).toBe('pass');
  expect((await judged({ ...change, '.forge/runs/7-three/tasks.md': '- [x] T-1: Do it\n' }, spec)).status).toBe('pass');
  expect((await judged(change, spec)).rules).toEqual(['test-removed']);
});
