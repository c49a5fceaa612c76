import { ForgeError } from '../../model/errors.js';
import { parseXml, type XmlElement } from '../reports/xml.js';

/** For each file, whether each line that can run did run. */
export type LineCoverage = Map<string, Map<number, boolean>>;

export interface CoverageReport {
  format: 'lcov' | 'cobertura' | 'go';
  /** By the paths that the report gives. */
  files: LineCoverage;
  /** Folders that those paths may start from. */
  sources: string[];
}

/** A block in a Go profile is expanded line by line, so a wild number must not be taken at its word. */
const LONGEST_BLOCK = 100_000;

/** Reads lcov, Cobertura XML or a Go cover profile. Lines are counted; the totals that a report states are ignored. */
export function readCoverage(raw: string): CoverageReport {
  const text = raw.trimStart();
  if (text.startsWith('<')) return readCobertura(parseXml(text));
  const lines = text
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter(Boolean);
  if (text.startsWith('mode:')) return { format: 'go', files: readGoProfile(lines), sources: [] };
  if (/^(TN|SF):/.test(text)) return { format: 'lcov', files: readLcov(lines), sources: [] };
  throw malformed('is not lcov, Cobertura XML or a Go cover profile');
}

function malformed(what: string): ForgeError {
  return new ForgeError(
    `The coverage report ${what}.`,
    'Check that the test command writes one of those formats, to its end.',
  );
}

/** A line that is listed twice, by two test runs or two blocks, is covered if either says so. */
function mark(files: LineCoverage, path: string, line: number, hits: number): void {
  if (!Number.isInteger(line) || Number.isNaN(hits)) throw malformed(`has a malformed line for ${path}`);
  const lines = files.get(path) ?? new Map<number, boolean>();
  files.set(path, lines.set(line, lines.get(line) === true || hits > 0));
}

function readLcov(records: readonly string[]): LineCoverage {
  const files: LineCoverage = new Map();
  let path: string | undefined;
  for (const record of records) {
    if (record.startsWith('SF:')) {
      path = record.slice(3);
      if (!files.has(path)) files.set(path, new Map());
    } else if (record === 'end_of_record') {
      path = undefined;
    } else if (record.startsWith('DA:') && path !== undefined) {
      const [line, hits] = record.slice(3).split(',');
      mark(files, path, Number(line), Number(hits));
    }
  }
  if (path !== undefined) throw malformed('is cut short');
  return files;
}

function readGoProfile(records: readonly string[]): LineCoverage {
  const files: LineCoverage = new Map();
  for (const record of records.filter((line) => !line.startsWith('mode:'))) {
    const [, path, first, last, hits] = /^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/.exec(record) ?? [];
    if (path === undefined || Number(last) - Number(first) > LONGEST_BLOCK) throw malformed('has a malformed block');
    for (let line = Number(first); line <= Number(last); line += 1) mark(files, path, line, Number(hits));
  }
  return files;
}

function readCobertura(root: XmlElement): CoverageReport {
  const below = (from: XmlElement, ...names: string[]): XmlElement[] =>
    names.reduce(
      (elements, name) => elements.flatMap(({ children }) => children.filter((child) => child.name === name)),
      [from],
    );
  if (root.name !== 'coverage' || below(root, 'packages').length === 0) throw malformed('is XML, but not Cobertura');
  const files: LineCoverage = new Map();
  for (const type of below(root, 'packages', 'package', 'classes', 'class')) {
    const path = type.attributes.filename ?? '';
    if (!files.has(path)) files.set(path, new Map());
    // Methods repeat some of these lines, with other counts.
    for (const { attributes } of below(type, 'lines', 'line'))
      mark(files, path, Number(attributes.number), Number(attributes.hits));
  }
  return { format: 'cobertura', files, sources: below(root, 'sources', 'source').map(({ text }) => text.trim()) };
}
