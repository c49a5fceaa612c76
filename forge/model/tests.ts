export type TestStatus = 'passed' | 'failed' | 'skipped';

/** One case that a runner reported. Suites are not cases, and neither is a file that holds no test. */
export interface TestCase {
  /** The case's own title. */
  name: string;
  /** The titles of the groups around it, outermost first; for JUnit XML, its class name. Never an absolute path. */
  suite: string[];
  status: TestStatus;
  /** From the repository's root, with forward slashes, where the report says. */
  file?: string;
  line?: number;
  /** Why it failed or was skipped. */
  message?: string;
  /** Reported as a failed case, but no test body ran: a file did not load or build. It is not a red test. */
  synthetic?: true;
}

/** A failure outside any case, such as a file that did not load. It is neither red nor green. */
export interface SuiteError {
  message: string;
  file?: string;
}

export interface TestReport {
  tests: TestCase[];
  suiteErrors: SuiteError[];
}

export function countTests(tests: readonly TestCase[]): Record<TestStatus, number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const test of tests) counts[test.status] += 1;
  return counts;
}

export function fullTitle(test: Pick<TestCase, 'name' | 'suite'>): string {
  return [...test.suite, test.name].join(' > ');
}

/** Names a case across runs of different trees. Titles can repeat, so several cases may share one key. */
export function testKey(test: TestCase): string {
  return test.file === undefined ? fullTitle(test) : `${test.file} > ${fullTitle(test)}`;
}
