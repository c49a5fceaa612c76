import { ForgeError } from '../../model/errors.js';
import type { TestReport } from '../../model/tests.js';
import { readJestJson } from './jest-json.js';
import { readJunit } from './junit.js';
import { refuseOversized } from './limits.js';

const FORMATS = 'Give a JUnit XML report, or the JSON that Jest or Vitest writes.';

/** Reads a report by its content, whatever the file was called. Paths are left as the report spells them. */
export function readReport(text: string): TestReport {
  refuseOversized(Buffer.byteLength(text));
  // A byte order mark counts as white space here.
  const content = text.trimStart().replaceAll('\r\n', '\n');
  if (content.startsWith('<')) return readJunit(content);
  if (content.startsWith('{')) return readJestJson(content);
  throw new ForgeError(content === '' ? 'The report is empty.' : 'The report is neither XML nor JSON.', FORMATS);
}
