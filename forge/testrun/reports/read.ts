import { ForgeError } from '../../model/errors.js';
import type { TestReport } from '../../model/tests.js';
import { isGoJson, readGoJson } from './go-json.js';
import { readJestJson } from './jest-json.js';
import { readJunit } from './junit.js';
import { refuseOversized } from './limits.js';
import { isTap, readTap } from './tap.js';
import { readTrx } from './trx.js';
import { parseXml } from './xml.js';

const FORMATS = 'Give JUnit XML, TRX, TAP, or the JSON of Jest, Vitest or `go test -json`.';

/** Reads a report by its content, whatever the file was called. Paths are left as the report spells them. */
export function readReport(text: string): TestReport {
  refuseOversized(Buffer.byteLength(text));
  const whole = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const content = whole.trimStart();
  if (content.startsWith('<')) {
    const root = parseXml(content);
    return root.name === 'testrun' ? readTrx(root) : readJunit(root);
  }
  if (isGoJson(content)) return readGoJson(content);
  if (content.startsWith('{')) return readJestJson(content);
  // TAP may begin with the indented lines of a subtest.
  if (isTap(content)) return readTap(whole);
  throw new ForgeError(content === '' ? 'The report is empty.' : 'The report is not XML, JSON or TAP.', FORMATS);
}
