import * as z from 'zod';
import { ForgeError } from '../../model/errors.js';
import type { SuiteError, TestCase, TestReport } from '../../model/tests.js';

const eventSchema = z.object({
  type: z.enum(['enqueue', 'start', 'pass', 'fail', 'stderr']),
  name: z.string().default(''),
  nesting: z.number().int().min(0).default(0),
  file: z.string().optional(),
  line: z.number().optional(),
  column: z.number().optional(),
  /** Its name is its file's path. */
  namesFile: z.boolean().default(false),
  isSuite: z.boolean().default(false),
  skip: z.string().optional(),
  failureType: z.string().optional(),
  message: z.string().optional(),
});

type NodeEvent = z.infer<typeof eventSchema>;

/** A test or suite that has started, and where its own cases begin in the report. */
interface Group {
  name: string;
  firstCase: number;
}

const STDERR_TAIL = 4000;

/** Reads the events that our node:test reporter saved. */
export function readNodeEvents(text: string): TestReport {
  const events = parseEvents(text);
  const report: TestReport = { tests: [], suiteErrors: [] };
  const stderr = new Map<string | undefined, string>();
  const cancelled = new Set<TestCase>();
  let groups: Group[] = [];

  for (const event of events) {
    const { type, name, nesting, file } = event;
    if (type === 'stderr') stderr.set(file, `${stderr.get(file) ?? ''}${event.message}`.slice(-STDERR_TAIL));
    if (type === 'start') groups = [...groups.slice(0, nesting), { name, firstCase: report.tests.length }];
    if (type !== 'pass' && type !== 'fail') continue;

    const own = groups[nesting]?.name === name ? groups[nesting] : undefined;
    const inner = report.tests.slice(own?.firstCase ?? report.tests.length);
    const failedItself = type === 'fail' && event.failureType !== 'subtestsFailed' && event.skip === undefined;
    groups = groups.slice(0, nesting);

    // A result without a start comes from a hook at the top of a file.
    if (standsForFile(event) || (own === undefined && type === 'fail')) {
      if (failedItself) report.suiteErrors.push(suiteError(event, `${stderr.get(file) ?? ''}\n${event.message}`));
      continue;
    }
    if (event.skip !== undefined) for (const test of inner) test.status = 'skipped';
    // Node never looks inside a skipped suite, so the suite stands for the tests that it hides.
    if (event.isSuite && (event.skip === undefined || inner.length > 0)) {
      if (!failedItself) continue;
      report.suiteErrors.push(suiteError(event, `${name}: ${event.message}`));
      for (const test of inner) if (cancelled.has(test)) test.synthetic = true;
      continue;
    }
    const test = caseOf(event, groups, inner);
    if (event.failureType === 'cancelledByParent') cancelled.add(test);
    report.tests.push(test);
  }
  report.suiteErrors.push(...unfinished(events));
  return report;
}

function parseEvents(text: string): NodeEvent[] {
  try {
    return z.array(eventSchema).parse(JSON.parse(text));
  } catch (cause) {
    throw new ForgeError('Its events are incomplete.', 'Check that nothing ends the process early.', { cause });
  }
}

/** Node makes up a test for a file that reported none or that crashed. */
function standsForFile(event: NodeEvent): boolean {
  return event.nesting === 0 && event.namesFile && event.line === 1 && event.column === 1;
}

/** A test with subtests is a case too, as Node counts it: its own assertions can be red and then green. */
function caseOf(event: NodeEvent, groups: readonly Group[], subtests: readonly TestCase[]): TestCase {
  const ranNothing = event.type === 'pass' && subtests.length > 0 && subtests.every((t) => t.status === 'skipped');
  const outcome = event.type === 'pass' ? 'passed' : 'failed';
  const message = event.skip ?? event.message;
  return {
    name: event.name,
    suite: groups.map((group) => group.name),
    status: event.skip !== undefined || ranNothing ? 'skipped' : outcome,
    ...(event.file && { file: event.file }),
    ...(event.line ? { line: event.line } : {}),
    ...(message && { message }),
  };
}

function suiteError({ file }: NodeEvent, message: string): SuiteError {
  return { message: message.trim(), ...(file && { file }) };
}

/** After `process.exit(0)` Node passes the file and says nothing of the tests that were still waiting. */
function unfinished(events: readonly NodeEvent[]): SuiteError[] {
  const waiting = new Map<string, NodeEvent[]>();
  const crashed = new Set<string | undefined>();
  for (const event of events) {
    if (standsForFile(event)) {
      if (event.type === 'fail') crashed.add(event.file);
      continue;
    }
    const key = JSON.stringify([event.file, event.line, event.name]);
    const queue = waiting.get(key) ?? [];
    waiting.set(key, queue);
    if (event.type === 'enqueue') queue.push(event);
    if (event.type === 'pass' || event.type === 'fail') queue.pop();
  }
  const firstByFile = new Map(
    [...waiting.values()]
      .flat()
      .reverse()
      .map((event) => [event.file, event]),
  );
  return [...firstByFile.values()]
    .filter((event) => !crashed.has(event.file))
    .map((event) => suiteError(event, `The process ended before "${event.name}" had finished.`));
}
