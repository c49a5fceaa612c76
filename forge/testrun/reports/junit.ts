import { ForgeError } from '../../model/errors.js';
import type { TestCase, TestReport, TestStatus } from '../../model/tests.js';
import type { XmlElement } from './xml.js';

const SUITES = new Set(['testsuites', 'testsuite']);
const FAILURES = new Set(['failure', 'error']);
const FAILED_STATUS = /^(fail|failed|failure|error|errored)$/i;
const SKIPPED_STATUS = /^(skip|skipped|disabled|notrun|ignored|pending|todo)$/i;
const SCRIPT_FILE = /^\S+\.[cm]?[jt]sx?$/;

/** Header totals are ignored: they count attempts, or are simply wrong, in several dialects. */
export function readJunit(root: XmlElement): TestReport {
  if (!SUITES.has(root.name)) {
    throw new ForgeError(
      `The report is XML but not JUnit XML or TRX: its root element is <${root.name}>.`,
      'Have the test runner write JUnit XML.',
    );
  }
  const report: TestReport = { tests: [], suiteErrors: [] };
  readSuite(root, undefined, report);
  return report;
}

function readSuite(suite: XmlElement, outerFile: string | undefined, report: TestReport): void {
  const file = suite.attributes.file ?? suite.attributes.filepath ?? outerFile;
  for (const child of suite.children) {
    if (child.name === 'testcase') report.tests.push(readCase(child, suite, file));
    else if (SUITES.has(child.name)) readSuite(child, file, report);
    else if (FAILURES.has(child.name)) {
      report.suiteErrors.push({ message: messageOf(child) || 'The suite failed.', ...(file && { file }) });
    }
  }
}

function readCase(element: XmlElement, suite: XmlElement, suiteFile: string | undefined): TestCase {
  const { name = '', classname, line } = element.attributes;
  const failure = element.children.find((child) => FAILURES.has(child.name));
  const skip = element.children.find((child) => child.name === 'skipped');
  const reason = failure ?? skip;
  const message = reason && messageOf(reason);
  const group = classname || suite.attributes.name;
  // Vitest names both the suite and the class after the file.
  const namedFile = group === suite.attributes.name && SCRIPT_FILE.test(group ?? '') ? group : undefined;
  const file = element.attributes.file ?? suiteFile ?? namedFile;
  // pytest alone counts lines from 0.
  const lineNumber = Number(line) + (suite.attributes.name === 'pytest' ? 1 : 0);
  return {
    name,
    suite: group ? [group] : [],
    status: statusOf(element, failure, skip),
    ...(file && { file }),
    ...(Number.isInteger(lineNumber) && lineNumber > 0 && { line: lineNumber }),
    ...(message && { message }),
    ...(failure && standsForLoadFailure(element, failure) && { synthetic: true }),
  };
}

function statusOf(element: XmlElement, failure: XmlElement | undefined, skip: XmlElement | undefined): TestStatus {
  const stated = [element.attributes.status ?? '', element.attributes.result ?? ''];
  if (failure !== undefined) return 'failed';
  if (skip !== undefined) return 'skipped';
  if (stated.some((status) => FAILED_STATUS.test(status))) return 'failed';
  return stated.some((status) => SKIPPED_STATUS.test(status)) ? 'skipped' : 'passed';
}

/** JUnit XML has no element for "did not load", so each tool makes up a case in its own way. */
function standsForLoadFailure(element: XmlElement, failure: XmlElement): boolean {
  const { name = '', classname = '' } = element.attributes;
  const message = failure.attributes.message ?? '';
  const jest = classname === 'Test suite failed to run';
  const go = /^\[(build|setup) failed\]$/.test(name) || (name === 'TestMain' && classname === '');
  const python = message === 'collection failure' || classname.startsWith('unittest.loader.');
  const java = name === 'initializationError';
  const vitestOrNode = SCRIPT_FILE.test(name) && (name === classname || message === 'test failed');
  const mocha = /"before all" hook|^Uncaught error outside test suite/.test(name);
  return jest || go || python || java || vitestOrNode || mocha;
}

function messageOf(element: XmlElement): string {
  const summary = element.attributes.message?.trim() ?? '';
  const detail = element.text.trim();
  return detail.includes(summary) ? detail : `${summary}\n${detail}`.trim();
}
