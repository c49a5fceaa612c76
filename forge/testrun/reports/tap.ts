import { type FinalResults, Parser, type Result } from 'tap-parser';
import * as z from 'zod';
import { ForgeError } from '../../model/errors.js';
import type { TestCase, TestReport } from '../../model/tests.js';
import { MAX_DEPTH } from './limits.js';

const optionalText = z.string().optional().catch(undefined);

/** The parts of a point's YAML block that node:test, node-tap and tape agree on, or nearly. */
const diagnosticsSchema = z
  .object({
    type: optionalText,
    failureType: optionalText,
    message: optionalText,
    error: optionalText,
    diff: optionalText,
    stack: optionalText,
    location: optionalText,
    exitCode: z.unknown().optional(),
    at: z.object({ file: optionalText, fileName: optionalText }).optional().catch(undefined),
  })
  .catch({});

type Diagnostics = z.infer<typeof diagnosticsSchema>;

export function isTap(text: string): boolean {
  return /^(TAP version \d+|1\.\.\d+|(not )?ok( \d+| - .*)?)([ \t].*)?$/m.test(text);
}

/** Only the innermost points are cases. A point that closes subtests is their suite. */
export function readTap(text: string): TestReport {
  const parser = new Parser();
  const report = follow(parser);
  // The parser stops for good at any other line break, and misses a YAML block whose marks have spaces after them.
  const lines = text.replace(/[\r\u2028\u2029]/g, ' ').split('\n');
  parser.end(lines.map((line) => line.trimEnd()).join('\n'));
  return report;
}

/** The report fills as the parser goes. */
function follow(parser: Parser): TestReport {
  if (parser.level > MAX_DEPTH) {
    throw new ForgeError(`The report nests subtests more than ${MAX_DEPTH} deep.`, 'Flatten its suites.');
  }
  const report: TestReport = { tests: [], suiteErrors: [] };
  let subtests: TestReport | undefined;
  const addUnclosed = (): void => {
    if (subtests !== undefined)
      addGroup({ name: '', ok: true, skip: false, todo: false, diag: null }, subtests, report);
  };
  parser.on('child', (child: Parser) => {
    addUnclosed();
    subtests = follow(child);
  });
  parser.on('assert', (point: Result) => {
    if (subtests !== undefined && subtests.tests.length + subtests.suiteErrors.length > 0) {
      addGroup(point, subtests, report);
    } else addPoint(point, report);
    subtests = undefined;
  });
  parser.on('complete', (results: FinalResults) => {
    addUnclosed();
    const flaw = flawOf(results, parser);
    if (flaw !== undefined) report.suiteErrors.push({ message: flaw });
  });
  return report;
}

type Point = Pick<Result, 'name' | 'ok' | 'skip' | 'todo' | 'diag'>;

function addGroup(point: Point, subtests: TestReport, report: TestReport): void {
  const skipped = Boolean(point.skip || point.todo);
  for (const test of subtests.tests) {
    const suite = point.name === '' ? test.suite : [point.name, ...test.suite];
    report.tests.push({ ...test, suite, status: skipped ? 'skipped' : test.status });
  }
  for (const error of subtests.suiteErrors) report.suiteErrors.push(error);
  const explained = subtests.suiteErrors.length > 0 || subtests.tests.some(({ status }) => status === 'failed');
  if (point.ok || skipped || explained) return;
  const detail = messageOf(diagnosticsSchema.parse(point.diag));
  report.suiteErrors.push({ message: `${point.name} failed outside its subtests.\n${detail}`.trim() });
}

function addPoint(point: Point, report: TestReport): void {
  const diagnostics = diagnosticsSchema.parse(point.diag);
  const directive = point.skip || point.todo;
  const failed = !point.ok && !directive;
  const message = failed ? messageOf(diagnostics) : typeof directive === 'string' ? directive : '';
  // An empty suite is no case, and neither is the point that stands for a file whose process failed.
  if (diagnostics.type === 'suite' || (failed && diagnostics.exitCode !== undefined)) {
    if (failed) report.suiteErrors.push({ message: `${point.name}: ${message}` });
    return;
  }
  report.tests.push({
    name: point.name,
    suite: [],
    status: directive ? 'skipped' : failed ? 'failed' : 'passed',
    ...placeOf(diagnostics),
    ...(message && { message }),
    ...(failed && diagnostics.failureType === 'cancelledByParent' && { synthetic: true }),
  });
}

function messageOf({ message, error, diff, stack }: Diagnostics): string {
  return [message, error, diff, stack].filter(Boolean).join('\n').trim();
}

function placeOf({ location = '', at }: Diagnostics): Pick<TestCase, 'file' | 'line'> {
  const [, path, line] = /^(.+):(\d+):\d+$/.exec(location) ?? [];
  const file = path ?? at?.file ?? at?.fileName;
  return { ...(file && { file }), ...(line && { line: Number(line) }) };
}

/** The plan is TAP's only proof that nothing was cut off. */
function flawOf({ bailout, count, failures }: FinalResults, { planStart, planEnd }: Parser): string | undefined {
  if (bailout) return `The run bailed out. ${bailout === true ? '' : bailout}`.trim();
  if (planStart === -1) return 'The report has no plan, such as 1..3, so it may be cut short.';
  const planned = planEnd - planStart + 1;
  if (count !== planned) return `The report plans ${planned} tests and holds ${count}.`;
  const error = failures.find(({ tapError }) => tapError)?.tapError;
  return error ? `The report is not valid TAP: ${error}.` : undefined;
}
