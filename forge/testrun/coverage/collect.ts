import { existsSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { describeError } from '../../model/errors.js';
import { isWithin } from '../../sandbox/paths.js';
import { findReports, foldersAbove } from '../reports/collect.js';
import { readReportFile } from '../reports/file.js';
import type { Checkout } from '../types.js';
import { type CoverageReport, type LineCoverage, readCoverage } from './read.js';

/** The reports that `pattern` names, merged, by paths from the repository's root; or why there are none. */
export function collectCoverage(pattern: string, checkout: Checkout): LineCoverage | string {
  const reports = findReports(pattern, checkout);
  if (reports.length === 0) return `The test command wrote no file that matches ${pattern}.`;
  const merged: LineCoverage = new Map();
  for (const reportPath of reports) {
    let report: CoverageReport;
    try {
      report = readCoverage(readReportFile(join(checkout.dir, reportPath)));
    } catch (error) {
      return `${reportPath} could not be read. ${describeError(error)}`;
    }
    for (const [named, lines] of report.files) {
      const [path, other] = locate(named, report, foldersAbove(reportPath).toReversed(), checkout.dir);
      if (other !== undefined)
        return `In ${reportPath}, ${named} could be ${path} or ${other}. Measure from the folder above both.`;
      if (path === undefined) continue;
      const known = merged.get(path) ?? new Map<number, boolean>();
      for (const [line, covered] of lines) known.set(line, covered || known.get(line) === true);
      merged.set(path, known);
    }
  }
  return merged;
}

/** The files that a name could mean. One outside the checkout is dropped: its coverage says nothing of the tree under test. */
function locate(named: string, report: CoverageReport, origins: readonly string[], root: string): string[] {
  const parts = posix.normalize(named.replaceAll('\\', '/')).split('/');
  // Go gives import paths, which begin with the module's name.
  const spellings = report.format === 'go' ? parts.map((_, skip) => parts.slice(skip).join('/')) : [parts.join('/')];
  const found = (report.sources.length > 0 ? report.sources : ['.']).flatMap((folder) => {
    const candidates = spellings.flatMap((path) => origins.map((origin) => resolve(root, origin, folder, path)));
    return candidates.find((path) => isWithin(root, path) && existsSync(path)) ?? [];
  });
  return [...new Set(found)].map((path) => relative(root, path));
}
