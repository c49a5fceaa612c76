import fc from 'fast-check';
import { decodeText } from '../../model/encoding.js';
import { ForgeError } from '../../model/errors.js';
import { fullTitle, type TestReport, type TestStatus } from '../../model/tests.js';
import { readReport } from './read.js';

interface Case {
  name: string;
  status: TestStatus;
}

const goEvents = (...events: object[]): string =>
  events.map((event) => `${JSON.stringify({ Package: 'p', ...event })}\n`).join('');
const trx = (results: string, outcome = 'Completed'): string =>
  `<TestRun><Results>${results}</Results><ResultSummary outcome="${outcome}"/></TestRun>`;
const result = (name: string, outcome: string, rows = ''): string =>
  `<UnitTestResult testName="${name}" outcome="${outcome}"><InnerResults>${rows}</InnerResults></UnitTestResult>`;
const anyFailed = (cases: Case[]): boolean => cases.some(({ status }) => status === 'failed');

const WRITERS: Record<string, (cases: Case[]) => string> = {
  go: (cases) =>
    goEvents(
      ...cases.flatMap(({ name, status }) => [
        { Action: 'run', Test: name },
        { Action: status.slice(0, 4), Test: name },
      ]),
      { Action: anyFailed(cases) ? 'fail' : 'pass' },
    ),
  tap: (cases) => {
    const points = cases.map(
      ({ name, status }, n) =>
        `${status === 'failed' ? 'not ' : ''}ok ${n + 1} - ${name}${status === 'skipped' ? ' # SKIP' : ''}\n`,
    );
    return `TAP version 14\n${points.join('')}1..${cases.length}\n`;
  },
  trx: (cases) =>
    trx(
      cases.map(({ name, status }) => result(name, status === 'skipped' ? 'NotExecuted' : status)).join('\n'),
      anyFailed(cases) ? 'Failed' : 'Completed',
    ),
  junit: (cases) => {
    const marks = { passed: '', failed: '<failure/>', skipped: '<skipped/>' };
    const lines = cases.map(({ name, status }) => `<testcase name="${name}">${marks[status]}</testcase>\n`);
    return `<testsuite>${lines.join('')}</testsuite>`;
  },
  jest: (cases) => {
    const assertionResults = cases.map(({ name, status }) => ({ title: name, status }));
    return JSON.stringify({ testResults: [{ name: 'a.js', assertionResults }] }, null, 1);
  },
};

const someCases = fc.array(
  fc.record({
    name: fc.stringMatching(/^T[a-cé日]{1,4}$/),
    status: fc.constantFrom<TestStatus>('passed', 'passed', 'failed', 'skipped'),
  }),
  { minLength: 1, maxLength: 12 },
);
const SEEDED = { seed: 20_261, numRuns: 60 };

function readOrRefuse(text: string): TestReport | undefined {
  try {
    return readReport(text);
  } catch (error) {
    if (error instanceof ForgeError) return undefined;
    throw error;
  }
}

describe.each(Object.entries(WRITERS))('%s', (_, write) => {
  test('gives back every case, in any encoding and with any line ends', () => {
    const encodings = fc.constantFrom<(text: string) => Buffer>(
      (text) => Buffer.from(text),
      (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
      (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
      (text) => Buffer.from(text, 'utf16le').swap16(),
    );
    const property = fc.property(someCases, encodings, (cases, encode) => {
      expect(readReport(decodeText(encode(write(cases))))).toMatchObject({ tests: cases, suiteErrors: [] });
    });
    fc.assert(property, SEEDED);
  });

  test('is refused or has a suite error when it is cut short', () => {
    const property = fc.property(someCases, fc.nat(), (cases, cut) => {
      const text = write(cases).trimEnd();
      const report = readOrRefuse(text.slice(0, cut % text.length));
      expect(report === undefined || report.suiteErrors.length > 0 || report.tests.length === 0).toBe(true);
    });
    fc.assert(property, SEEDED);
  });

  test('is read or refused, with no crash, when it is damaged', () => {
    const property = fc.property(someCases, fc.nat(), fc.string({ unit: 'binary-ascii' }), (cases, at, noise) => {
      const text = write(cases);
      const damaged = `${text.slice(0, at % text.length)}${noise}${text.slice((at % text.length) + 1)}`;
      expect(() => readOrRefuse(damaged)).not.toThrow();
    });
    fc.assert(property, SEEDED);
  });
});

const start = { Action: 'run', Test: 'TestA' };

test.each([
  ['a Go test that ends the process', goEvents(start, { Action: 'pass' }), [], 'before TestA had finished'],
  ['a plain build failure', `FAIL\tq [build failed]\n${goEvents({ Action: 'skip' })}`, [], 'build failed'],
  ['a Go benchmark', goEvents({ Action: 'run', Test: 'BenchmarkA' }, { Action: 'pass' }), [], undefined],
  ['a bail-out', '1..2\nok 1 - a\nBail out! no database\n', ['passed: a'], 'no database'],
  ['a short plan beside a failure', '1..2\nnot ok 1 - a\n', ['failed: a'], 'plans 2'],
  ['a todo', '1..1\nnot ok 1 - a # TODO later\n', ['skipped: a'], undefined],
  ['a failing group', '    ok 1 - a\n    1..1\nnot ok 1 - g\n1..1\n', ['passed: g > a'], 'outside its subtests'],
  ['a group that hides a failure', '    not ok 1 - a\n    1..1\nok 1 - g\n1..1\n', ['failed: g > a'], undefined],
  ['a file that crashed', 'not ok 1 - a.js\n  --- \n  exitCode: 1\n  ...\n1..1\n', [], 'a.js'],
  ['a crashed test host', trx(result('a', 'Passed'), 'Failed'), ['passed: a'], 'whole run is Failed'],
  ['a TRX time-out', trx(result('a', 'Timeout'), 'Failed'), ['failed: a'], undefined],
  ['TRX rows', trx(result('a', 'Passed', result('a(1)', 'Passed'))), ['passed: a(1)'], undefined],
])('reads %s', (_, text, cases, error) => {
  const { tests, suiteErrors } = readReport(text);
  expect(tests.map((found) => `${found.status}: ${fullTitle(found)}`)).toEqual(cases);
  expect(suiteErrors).toEqual(error === undefined ? [] : [{ message: expect.stringContaining(error) }]);
});

test.each([
  ['ok  \tm\t0.1s\n', ['skipped']],
  ['PASS\nok  \tm\t0.1s [no tests to run]\n', []],
])('a Go package that passes with no test and prints %j gives %j', (Output, statuses) => {
  const events = [
    { Action: 'output', Package: 'm', Output },
    { Action: 'pass', Package: 'm' },
  ];
  expect(readReport(events.map((event) => JSON.stringify(event)).join('\n')).tests.map(({ status }) => status)).toEqual(
    statuses,
  );
});
