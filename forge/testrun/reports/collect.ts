import { existsSync, lstatSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import picomatch from 'picomatch';
import { describeError } from '../../model/errors.js';
import type { TestReport } from '../../model/tests.js';
import { isWithin } from '../../sandbox/paths.js';
import { listFiles } from '../disk.js';
import { RUNNERS } from '../runners/registry.js';
import { REPORT_FILE, type TestRunner } from '../runners/runner.js';
import type { RunnerUse } from '../scripts/program.js';
import type { Checkout, TestRun } from '../types.js';
import { readReportFile } from './file.js';
import { portableReport, type Site } from './portable.js';

export type Collected = Pick<TestRun, 'report' | 'reportProblem' | 'unreached'>;

/** A report that was committed, or left by an earlier step, must never be taken for this run's. */
export function deleteReports(pattern: string, checkout: Checkout): void {
  for (const path of findReports(pattern, checkout)) rmSync(join(checkout.dir, path), { force: true });
}

/** Reads the files that `test.report` names. */
export async function collectNamedReports(pattern: string, site: Site): Promise<Collected> {
  // On demand, since the TAP parser brings a YAML parser with it.
  const { readReport } = await import('./read.js');
  const { checkout } = site;
  const paths = findReports(pattern, checkout);
  if (paths.length === 0) return { reportProblem: `The command wrote no file that matches ${pattern}.` };
  const reports: TestReport[] = [];
  for (const path of paths) {
    try {
      const report = readReport(readReportFile(join(checkout.dir, path)));
      reports.push(portableReport(report, site, foldersAbove(path)));
    } catch (error) {
      return { reportProblem: `${path} could not be read. ${describeError(error)}` };
    }
  }
  return { report: merge(reports) };
}

/** Each start of a runner made a folder in `scratch`, so one that was reached and wrote nothing is noticed. */
export function collectRunnerReports(uses: readonly RunnerUse[], scratch: string, site: Site): Collected {
  const entries = existsSync(scratch) ? readdirSync(scratch) : [];
  const reports: TestReport[] = [];
  const unreached: string[] = [];
  for (const [index, use] of uses.entries()) {
    const slots = entries.filter((entry) => entry.startsWith(`report-${index}.`));
    if (slots.length === 0) unreached.push(use.command);
    for (const slot of slots) {
      const path = join(scratch, slot, REPORT_FILE);
      if (!existsSync(path)) {
        if (use.optional) continue;
        return { reportProblem: `\`${use.command}\` was started but wrote no report.` };
      }
      try {
        const runner: TestRunner = RUNNERS[use.runner];
        const report = runner.read(readReportFile(path), {
          checkout: site.checkout.dir,
          dir: use.dir,
          reportPath: path,
        });
        if (report.stoppedEarly) unreached.push(use.command);
        reports.push(portableReport(report, site));
      } catch (error) {
        return { reportProblem: `The report of \`${use.command}\` could not be read. ${describeError(error)}` };
      }
    }
  }
  if (reports.length > 0) return { report: merge(reports), ...(unreached.length > 0 && { unreached }) };
  const commands = uses.map((use) => `\`${use.command}\``).join(' or ');
  return { reportProblem: `The command ended without a report from ${commands}.` };
}

export function findReports(pattern: string, checkout: Checkout): string[] {
  const glob = posix.normalize(pattern);
  const { base, isGlob } = picomatch.scan(glob);
  const matches = picomatch(glob, { dot: true });
  const candidates = isGlob
    ? listFiles(join(checkout.dir, base))
        .map((path) => posix.join(base, path))
        .filter((path) => matches(path))
    : [glob];
  const root = realpathSync(checkout.dir);
  // This runs outside the sandbox: a committed link must not make it delete or read files elsewhere.
  return candidates.filter((path) => {
    const file = join(root, path);
    return existsSync(dirname(file)) && isWithin(root, realpathSync(dirname(file))) && isFileOrLink(file);
  });
}

function isFileOrLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
}

/** Outermost first, beginning with the root. */
export function foldersAbove(path: string): string[] {
  return path.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'));
}

function merge(reports: readonly TestReport[]): TestReport {
  return { tests: reports.flatMap((r) => r.tests), suiteErrors: reports.flatMap((r) => r.suiteErrors) };
}
