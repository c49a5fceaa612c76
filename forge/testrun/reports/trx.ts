import type { SuiteError, TestCase, TestReport, TestStatus } from '../../model/tests.js';
import type { XmlElement } from './xml.js';

const SKIPPED = new Set(['notexecuted', 'inconclusive', 'pending']);
const SOUND_RUN = new Set(['completed', 'passed', 'warning']);

/** Reads Visual Studio's format, which `dotnet test --logger trx` writes. Its counters are ignored. */
export function readTrx(run: XmlElement): TestReport {
  const classes = new Map(
    below(run, 'testdefinitions', 'unittest').map((definition) => [
      definition.attributes.id,
      // MSTest adds the assembly after a comma.
      below(definition, 'testmethod')[0]?.attributes.className?.split(',')[0],
    ]),
  );
  const tests = below(run, 'results')
    .flatMap((results) => results.children.flatMap(innermost))
    .map((result) => readResult(result, classes.get(result.attributes.testId)));
  return { tests, suiteErrors: runErrors(run, tests) };
}

function below(element: XmlElement, ...path: string[]): XmlElement[] {
  return path.reduce(
    (found, name) => found.flatMap(({ children }) => children.filter((child) => child.name === name)),
    [element],
  );
}

/** A data-driven test holds a result for each row. It counts itself only for a failure that no row shows. */
function innermost(result: XmlElement): XmlElement[] {
  const rows = below(result, 'innerresults').flatMap(({ children }) => children.flatMap(innermost));
  const failsAlone = statusOf(result) === 'failed' && !rows.some((row) => statusOf(row) === 'failed');
  return rows.length === 0 || failsAlone ? [...rows, result] : rows;
}

/** The format has many outcomes, such as Timeout and Aborted. One that we do not know is no pass. */
function statusOf({ attributes }: XmlElement): TestStatus {
  const outcome = attributes.outcome?.toLowerCase() ?? '';
  if (outcome === 'passed') return 'passed';
  return SKIPPED.has(outcome) ? 'skipped' : 'failed';
}

function readResult(result: XmlElement, className: string | undefined): TestCase {
  const message = textOf(below(result, 'output', 'errorinfo').flatMap(({ children }) => children));
  return {
    name: result.attributes.testName ?? '',
    suite: className ? [className] : [],
    status: statusOf(result),
    ...(message && { message }),
  };
}

/** When the test host crashes, the results that it had sent are all passes, and only the summary tells. */
function runErrors(run: XmlElement, tests: readonly TestCase[]): SuiteError[] {
  const outcome = below(run, 'resultsummary')[0]?.attributes.outcome ?? 'missing';
  if (SOUND_RUN.has(outcome.toLowerCase())) return [];
  const notes = textOf(below(run, 'resultsummary', 'runinfos', 'runinfo', 'text'));
  const explained = outcome.toLowerCase() === 'failed' && tests.some(({ status }) => status === 'failed');
  if (explained && !/test run was aborted/i.test(notes)) return [];
  return [{ message: `The outcome of the whole run is ${outcome}.\n${notes}`.trim() }];
}

function textOf(elements: readonly XmlElement[]): string {
  return elements.map(({ text }) => text.trim()).join('\n');
}
