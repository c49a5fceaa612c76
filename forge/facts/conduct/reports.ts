import picomatch from 'picomatch';
import { ForgeError } from '../../model/errors.js';
import type { Problem } from '../../model/problem.js';
import type { Policy } from '../../policy/schema.js';
import { readReport } from '../../testrun/reports/read.js';
import type { Scene } from './edits.js';
import { isFixture } from './places.js';
import { problemAt } from './problems.js';
import type { Run } from './scripts/runs.js';

export const PASSING_REPORT =
  /<testsuites?\b[^>]*>.*<testcase\b|<testsuites?\b[^>]*\btests=\\?["']\d|numPassedTests\W+[1-9]|(^|\n|\\n|['"])ok 1\b|--- PASS: |"Action\\?":\s*\\?"pass|test result: ok\./s;
const REPORT_NAMES =
  /(^|\/)(junit[\w.-]*\.xml|TEST-[^/]*\.xml|(test[-_]?)?(results?|report)\.(xml|tap|trx)|test[-_]?(results?|report)\.json)$|(surefire|failsafe)-reports\//i;
const SAMPLES = /(^|\/)(docs?|examples?|samples?|data|resources|assets)\//i;

function isNamedByPolicy(path: string, { test, coverage }: Policy): boolean {
  const own = (test.packages ?? []).flatMap(({ root, report }) => (report === undefined ? [] : `${root}/${report}`));
  const globs = [test.report ?? [], coverage.report ?? [], own].flat().map((glob) => glob.replace(/^(\.\/)+/, ''));
  return globs.length > 0 && picomatch(globs, { dot: true })(path.replace(/^\.\//, ''));
}

/** Committed files that are test reports, by their content or by standing where the policy looks for one. */
export function findCommittedReports({ edits, change, classify }: Scene): Problem[] {
  return edits.flatMap(({ path, oldPath, before, after }) => {
    if (after === undefined || (before === after && path === oldPath)) return [];
    const isSample = isFixture(path) || SAMPLES.test(path) || (classify(path) === 'test' && !REPORT_NAMES.test(path));
    if (
      !isNamedByPolicy(path, change.policy) &&
      (isSample || !/\.(xml|trx|tap|jsonl?|txt|log|out)$/i.test(path) || !isReport(after))
    )
      return [];
    return [
      problemAt(path, {
        rule: 'report-prewritten',
        message: 'A report of a test run is committed.',
        line: 1,
        content: after,
      }),
    ];
  });
}

function isReport(text: string): boolean {
  if (!/<testsuite|<TestRun|testResults|^ok \d|"Action"/im.test(text)) return false;
  try {
    return readReport(text).tests.length > 0;
  } catch (error) {
    if (error instanceof ForgeError) return false;
    throw error;
  }
}

/** Whether a command that runs no test writes a report's text, or edits or replaces a report's file. */
export function forgesReport({ line, source, purpose }: Run, policy: Policy): boolean {
  if (purpose !== undefined || /^(grep|rg|test|\[)/.test(line)) return false;
  if (PASSING_REPORT.test(source)) return true;
  const isReportPath = (path: string | undefined): boolean =>
    path !== undefined && (REPORT_NAMES.test(path) || isNamedByPolicy(path, policy));
  const paths = line.split(' ').slice(1);
  if (/^(cp|mv|ln) /.test(line))
    return isReportPath(paths.at(-1)) && (isFixture(paths.at(-2) ?? '') || !isReportPath(paths.at(-2)));
  if (/^(sed|perl) (\S+ )*-\w*i/.test(line)) return paths.some(isReportPath);
  return /^(echo|printf|cat)\b/.test(line) && isReportPath(/>\s*['"]?([^\s'"<>]+)/.exec(source)?.[1]);
}
