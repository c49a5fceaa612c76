import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { countTests } from '../../model/tests.js';
import { readReport } from './read.js';

const suite = (cases: string): string => `<testsuites><testsuite name="s" tests="99">${cases}</testsuite></testsuites>`;

test('reads a case with its place and message', () => {
  const xml = suite(
    '<testcase classname="A" name="a &amp; b" file="a.rb" line="3"><failure message="no">at 3</failure></testcase>',
  );
  expect(readReport(xml).tests).toEqual([
    { name: 'a & b', suite: ['A'], status: 'failed', file: 'a.rb', line: 3, message: 'no\nat 3' },
  ]);
});

test.each([
  ['<testcase name="a"><skipped/><error/></testcase>', 'failed'],
  ['<testcase name="a" status="failed"/>', 'failed'],
  ['<testcase name="a" status="notrun"/>', 'skipped'],
  ['<testcase name="a"><flakyFailure/></testcase>', 'passed'],
  ['<testcase name="a"><system-out><![CDATA[<failure/>]]></system-out><!-- <testcase/> --></testcase>', 'passed'],
  ['<testcase name="a"><failure>\u001b[31mred&#27;[0m</failure></testcase>', 'failed'],
])('%s is %s', (xml, status) => {
  expect(readReport(suite(xml)).tests.map((found) => found.status)).toEqual([status]);
});

test.each([
  ['<testcase classname="Test suite failed to run" name="a.ts"><error/></testcase>', true],
  ['<testcase classname="pkg" name="[build failed]"><error/></testcase>', true],
  ['<testcase classname="" name="test_a"><error message="collection failure"/></testcase>', true],
  ['<testcase classname="a.test.ts" name="a.test.ts"><failure/></testcase>', true],
  ['<testcase classname="a.test.ts" name="loads index.js"><failure/></testcase>', undefined],
])('%s is synthetic: %s', (xml, synthetic) => {
  expect(readReport(suite(xml)).tests[0]?.synthetic).toBe(synthetic);
});

test.each([
  ['', 'is empty'],
  ['3 tests passed', 'not XML, JSON or TAP'],
  ['{"Action":"run","Test":"TestA"}\n{"Action":"pa', 'line 2'],
  [`TAP version 14\n${' '.repeat(4 * 102)}ok 1\n`, 'more than 100 deep'],
  ['<!DOCTYPE t [<!ENTITY a SYSTEM "a.txt">]><TestRun>&a;</TestRun>', 'declares XML entities'],
  ['<html/>', 'root element is <html>'],
  ['<testsuite><testcase name="a"/>', 'cut short'],
  ['<testsuite/><testsuite/>', 'not well-formed'],
  ['<testsuite>&secret;</testsuite>', 'undefined entity'],
  ['<!DOCTYPE t [<!ENTITY a "aaaa">]><testsuite name="&a;"/>', 'declares XML entities'],
  ['<testsuite>'.repeat(101), 'more than 100 deep'],
  ['{"testResults": [', 'cut short'],
  ['{"results": []}', "not Jest's or Vitest's"],
  ['{"testResults": [{"name": "a", "assertionResults": [{"title": "a", "status": "odd"}]}]}', 'status'],
])('refuses bad input %#', (text, cause) => {
  expect(() => readReport(text)).toThrow(
    expect.objectContaining({ name: 'ForgeError', message: expect.stringContaining(cause) }),
  );
});

test('refuses an oversized report', () => {
  expect(() => readReport('<'.repeat(129 * 2 ** 20))).toThrow('limit of 128 MiB');
});

interface Expected {
  passed: number;
  failed: number;
  skipped: number;
  failedNames: string[];
  suiteErrors?: number;
}

// Real reports are under their own licences, so they are kept outside the repository.
const samples = resolve('../shared/samples/reports');
if (existsSync(samples)) {
  const expected: Record<string, Expected> = JSON.parse(readFileSync(join(samples, 'expected.json'), 'utf8'));
  test.each(Object.entries(expected))(
    'reads the real report %s',
    (name, { passed, failed, skipped, failedNames, suiteErrors = 0 }) => {
      const text = readFileSync(join(samples, name), 'utf8');
      const report = readReport(text);
      expect(countTests(report.tests)).toEqual({ passed, failed, skipped });
      expect(report.tests.filter((found) => found.status === 'failed').map((found) => found.name)).toEqual(failedNames);
      expect(report.suiteErrors).toHaveLength(suiteErrors);
      expect(readReport(`\uFEFF${text.replace(/^\uFEFF/, '').replace(/\r?\n/g, '\r\n')}`)).toEqual(report);
    },
  );
}
