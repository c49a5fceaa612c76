import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { SuiteError, TestCase, TestReport } from '../../model/tests.js';
import { listFiles } from '../disk.js';
import type { RunPlace } from '../runners/runner.js';
import { declarationFinder } from '../runners/source-lines.js';
import { readReportFile } from './file.js';
import { readJunit } from './junit.js';
import { parseXml } from './xml.js';

const REPORT = /^(|.*\/)[^/]+\/(?:surefire|failsafe)-reports\/TEST-[^/]*\.xml$/;
/** Maven copies a project's fixtures here, which makes them new files. */
const COPIED_RESOURCE = /\/(test-)?classes\//;
const SOURCE = /\.(java|kt|groovy|scala)$/;
/** Told to ignore failing tests, Surefire also ignores a JVM that died, and only logs it. */
const BROKEN_BUILD =
  /^\[ERROR\] .*(COMPILATION ERROR|Failed to execute goal|forked VM terminated|(error|timeout) in the fork|Error occurred in starting fork|The build could not read)/m;

/** Reads the XML that Surefire and Failsafe wrote in every module, and Maven's `log` for what kept them from it. */
export function readSurefire(log: string, { checkout, reportPath }: RunPlace): TestReport {
  const paths = listFiles(checkout);
  const written = (path: string): number => lstatSync(path).mtimeMs;
  const [start, end] = [written(`${reportPath}.start`), written(`${reportPath}.end`)];
  const sources = paths.filter((path) => SOURCE.test(path));
  const lineOf = declarationFinder(checkout, /\b(?:void|fun|def)\s+([\p{L}\p{N}_$]+)\s*\(/gu);
  const report: TestReport = { tests: [], suiteErrors: buildErrors(log) };

  for (const path of paths) {
    const module = REPORT.exec(path)?.[1];
    if (module === undefined || COPIED_RESOURCE.test(path)) continue;
    // One that was committed, or left by an earlier step, is not this run's.
    const time = written(join(checkout, path));
    if (time <= start || time > end) continue;
    const { tests, suiteErrors } = readJunit(parseXml(readReportFile(join(checkout, path))));
    const classes = new Set(tests.map(({ suite }) => suite[0]));
    const files = new Map([...classes].map((name) => [name, sourceOf(name ?? '', module, sources)]));
    report.suiteErrors.push(...suiteErrors);
    for (const test of tests) {
      const file = files.get(test.suite[0]);
      const located = file === undefined ? {} : { file, line: lineOf(file, test.name.replace(/[([{].*/s, '')) };
      if (!standsForClass(test)) report.tests.push({ ...test, ...located });
      else report.suiteErrors.push({ message: test.message ?? `${test.suite[0]} failed.`, ...(file && { file }) });
    }
  }
  return report;
}

/** A class that fails in `@BeforeAll` or cannot be loaded gets a case with no name, or with its own. */
function standsForClass({ name, suite, status, synthetic }: TestCase): boolean {
  return status === 'failed' && (synthetic === true || name === '' || name === suite[0]);
}

function sourceOf(className: string, module: string, sources: readonly string[]): string | undefined {
  const path = `/${className.replace(/\$.*/, '').replaceAll('.', '/')}`;
  const named = sources.filter((file) => file.startsWith(module) && `/${file.replace(SOURCE, '')}`.endsWith(path));
  return named.find((file) => file.startsWith(`${module}src/test/`)) ?? named[0];
}

function buildErrors(log: string): SuiteError[] {
  const text = stripVTControlCharacters(log);
  const start = text.search(BROKEN_BUILD);
  if (start === -1) return [];
  const message = text.slice(start);
  const file = /^\[ERROR\] (\/.+\.java):\[\d+/m.exec(message)?.[1];
  return [{ message, ...(file && { file }) }];
}
