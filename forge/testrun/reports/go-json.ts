import * as z from 'zod';
import { ForgeError } from '../../model/errors.js';
import type { SuiteError, TestCase, TestReport, TestStatus } from '../../model/tests.js';

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().default(''),
  Test: z.string().optional(),
  Output: z.string().default(''),
  ImportPath: z.string().default(''),
  FailedBuild: z.string().optional(),
});

type GoEvent = z.infer<typeof eventSchema>;

/** A package whose result has not come yet. */
interface OpenPackage {
  output: string;
  /** What each test that is under way has printed. */
  running: Map<string, string>;
  failures: number;
  hasTests: boolean;
}

const RESULTS = new Map<string, TestStatus>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);
const FRAMING = /^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):) .*\n/gm;
const PAUSED = /=== PAUSE .*\n$/;
/** Before Go 1.24 this line was not JSON. */
const PLAIN_BUILD_FAILURE = /^FAIL\s+\S+ \[(build|setup) failed\]/;

/** Go prints compiler errors and downloads as plain lines, so the first event need not be the first line. */
export function isGoJson(text: string): boolean {
  return /^\{("\w+": ?"[^"\n]*", ?)*"Action": ?"/m.test(text);
}

/** Reads what `go test -json` prints. A test and each of its subtests are cases, and their suite is the package. */
export function readGoJson(text: string): TestReport {
  const report: TestReport = { tests: [], suiteErrors: [] };
  const open = new Map<string, OpenPackage>();
  const builds = new Map<string, string>();
  for (const [index, line] of text.split('\n').entries()) {
    if (PLAIN_BUILD_FAILURE.test(line)) report.suiteErrors.push({ message: line });
    if (!line.startsWith('{')) continue;
    const event = parseEvent(line, index + 1);
    if (event.Action.startsWith('build-')) {
      builds.set(event.ImportPath, `${builds.get(event.ImportPath) ?? ''}${event.Output}`);
      continue;
    }
    const state = open.get(event.Package) ?? { output: '', running: new Map(), failures: 0, hasTests: false };
    open.set(event.Package, state);
    if (event.Test !== undefined) report.tests.push(...followTest(event, event.Test, state));
    else if (!RESULTS.has(event.Action)) state.output += event.Output;
    else {
      open.delete(event.Package);
      report.tests.push(...neverStarted(event, state));
      report.suiteErrors.push(...packageErrors(event, state, builds.get(event.FailedBuild ?? '') ?? ''));
    }
  }
  for (const name of open.keys()) report.suiteErrors.push({ message: `The report ends before the result of ${name}.` });
  return report;
}

function parseEvent(line: string, number: number): GoEvent {
  try {
    return eventSchema.parse(JSON.parse(line));
  } catch (cause) {
    throw new ForgeError(
      `The report is cut short, or its line ${number} is no event of \`go test -json\`.`,
      'Check that the command ran to its end, and that nothing else writes to the file.',
      { cause },
    );
  }
}

/** Returns the case that this event ends, if it ends one. */
function followTest(event: GoEvent, name: string, state: OpenPackage): TestCase[] {
  state.hasTests = true;
  const output = state.running.get(name);
  const status = RESULTS.get(event.Action);
  if (status === undefined) {
    // A benchmark that passes gets no result.
    const starts = event.Action === 'run' && !name.startsWith('Benchmark');
    if (starts || output !== undefined) state.running.set(name, `${output ?? ''}${event.Output}`);
    return [];
  }
  state.running.delete(name);
  if (status === 'failed') state.failures += 1;
  const message = status === 'passed' ? '' : (output ?? '').replace(FRAMING, '').trim();
  return [{ name, suite: event.Package === '' ? [] : [event.Package], status, ...(message && { message }) }];
}

/** Go says `ok` of a package that exits with 0 before its tests. That is also how TestMain skips them, so it is a skip. */
function neverStarted(event: GoEvent, { output, hasTests }: OpenPackage): TestCase[] {
  if (event.Action !== 'pass' || hasTests || !/^ok\s/m.test(output) || /^PASS$/m.test(output)) return [];
  return [{ name: event.Package, suite: [], status: 'skipped', message: 'The package exited before its tests began.' }];
}

function packageErrors(event: GoEvent, state: OpenPackage, buildOutput: string): SuiteError[] {
  // A panic fails its test and leaves the parallel ones paused. That test is red all the same.
  const unfinished = [...state.running].findLast(([, output]) => state.failures === 0 || !PAUSED.test(output));
  if (unfinished !== undefined) {
    const [name, output] = unfinished;
    return [{ message: `${event.Package} ended before ${name} had finished.\n${output}${state.output}`.trim() }];
  }
  if (event.Action !== 'fail' || state.failures > 0) return [];
  return [{ message: `${buildOutput}${state.output}`.trim() || `${event.Package} failed outside its tests.` }];
}
