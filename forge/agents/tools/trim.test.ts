import type { TestCase } from '../../model/tests.js';
import { describeFailures } from './failures.js';
import { trimOutput } from './trim.js';

const lines = (count: number, line: (n: number) => string): string[] =>
  Array.from({ length: count }, (_, n) => line(n));

test('short output loses only colours and redrawn lines', () => {
  expect(trimOutput('\u001b[32m✓ a\u001b[0m\r\n10%\r100%\nsame\nsame\n\n  node_modules/a.js\n', 999)).toBe(
    '✓ a\n100%\nsame\nsame\n\n  node_modules/a.js\n',
  );
});

test.each([
  [
    '    at total (/w/src/total.js:3:9)',
    '    at run (/w/node_modules/jest/run.js:1:2)',
    '    at node:internal/main:5:1',
  ],
  [
    '    TestContext.<anonymous> (/w/a.test.js:3:9)',
    '    Test.run (node:internal/test_runner/test:796:25)',
    '    node:internal/x:1:2',
  ],
  [
    '\tat shop.TotalTest.adds(TotalTest.java:9)',
    '\tat org.junit.Assert.fail(Assert.java:89)',
    '\tat java.base/java.util.List.of(List.java:1)',
  ],
  [
    '  File "/w/total.py", line 3, in total\n    return json.loads(text)',
    '  File "/usr/lib/python3.11/json/__init__.py", line 346, in loads\n    return decode(s)\n           ^^^^^^^^^',
    '  File "/w/.venv/site-packages/x.py", line 1, in f\n    raise E',
  ],
])("keeps the project's frame %j and drops the libraries'", (own, ...library) => {
  expect(trimOutput(['Boom', own, ...library, 'End'].join('\n'), 9999)).toBe(
    `Boom\n${own}\n    [2 library frames]\nEnd`,
  );
});

test('passing tests go before anything else is cut', () => {
  const output = [...lines(900, (n) => `  ✓ case ${n}`), '  ✕ the one', ...lines(900, () => 'warning'), '1 failed'];
  expect(trimOutput(output.join('\n'), 500)).toBe(
    '[Left out: 1,799 lines of passing tests and repeats.]\n  ✕ the one\nwarning\n1 failed',
  );
});

test.each([
  'not ok 7 - adds',
  '--- FAIL: TestAdds',
  'TypeError: x is undefined',
  'a.ts(1,2): error TS2322: no',
  'E   assert 1 == 2',
])('%j in the middle of long output comes first, with its reason', (failure) => {
  const output = [
    ...lines(5000, (n) => `log ${n}`),
    failure,
    '  expected 4',
    ...lines(5000, (n) => `more ${n}`),
    'Summary',
  ];
  const trimmed = trimOutput(output.join('\n'), 4000);
  expect(trimmed.slice(0, 150)).toContain(`${failure}\n  expected 4`);
  expect(trimmed).toMatch(/\nlog 0\n.*\nSummary$/s);
  expect(trimmed.length).toBeLessThan(4200);
});

test('output that is all failures, or one line, is bounded too', () => {
  expect(trimOutput(lines(9999, (n) => `Error: ${n}`).join('\n'), 4000).length).toBeLessThan(4200);
  expect(trimOutput(' '.repeat(1_000_000), 4000).length).toBeLessThan(4200);
});

test('many tests that fail alike do not hide one that fails otherwise', () => {
  const failed = (name: string, message: string): TestCase => ({ name, suite: [], status: 'failed', message });
  const alike = lines(40, String).map((n) => failed(`t${n}`, `f is not a function\n    at /w/a.test.js:${n}:1`));
  expect(describeFailures([...alike, failed('odd', 'expected 4')])).toEqual([
    expect.stringMatching(/^RED t0\n.*RED t7\nAnd 32 more, for the same reason.\nf is not a function\n +at \S+:0:1$/s),
    'RED odd\nexpected 4',
  ]);
  expect(describeFailures(lines(15, String).map((n) => failed(n, n))).at(-1)).toBe('Not shown: 3 more failures.');
});
