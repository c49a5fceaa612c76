import type { Problem } from '../model/problem.js';
import { countTests, fullTitle, type SuiteError, type TestCase, testKey } from '../model/tests.js';
import { lastLines, plural } from '../model/words.js';
import type { TestRun } from '../testrun/types.js';

/** RED: a case that ran and failed. A file that did not load is not red, since it shows nothing about behaviour. */
export function redTests(run: TestRun): TestCase[] {
  return (run.report?.tests ?? []).filter((test) => test.status === 'failed' && !test.synthetic);
}

/** Failures outside any test, whether the report lists them apart or dresses them as cases. */
export function brokenSuites({ report }: TestRun): (SuiteError | TestCase)[] {
  return [...(report?.suiteErrors ?? []), ...(report?.tests ?? []).filter((test) => test.synthetic)];
}

/** How many cases passed under each key. Titles repeat, so one that passes must not cover for its namesake. */
export function passesByKey(run: TestRun): Map<string, number> {
  const passes = new Map<string, number>();
  for (const test of run.report?.tests ?? []) {
    if (test.status === 'passed') passes.set(testKey(test), (passes.get(testKey(test)) ?? 0) + 1);
  }
  return passes;
}

/** GREEN is the absence of any of these. `excused` are failures that the caller does not hold against this tree. */
export function whyNotGreen(run: TestRun, excused: ReadonlySet<TestCase | SuiteError> = new Set()): Problem[] {
  const failures = redTests(run).filter((test) => !excused.has(test));
  const problems = [...whyUnsound(run, excused), ...failures.map(testFailed)];
  if (problems.length > 0 || run.report === undefined) return problems;
  const { passed, skipped, failed } = countTests(run.report.tests);
  if (failed + run.report.suiteErrors.length > 0 && run.unreached !== undefined) {
    const message = `A test that was already failing ended the command before \`${run.unreached[0]}\` had run all its tests.`;
    return [{ rule: 'done/no-report', message, fix: 'Mend or skip the failing test, here or in a change of its own.' }];
  }
  if (passed > 0) return [];
  const seen = failed > 0 ? 'no test passed' : skipped > 0 ? `every test was skipped (${skipped})` : 'it ran no test';
  return [
    {
      rule: 'done/no-tests',
      message: `\`${run.command}\` proves nothing: ${seen}.`,
      fix: 'Make at least one test run and pass. Look for skips, filters, and files that the runner does not find.',
      detail: lastLines(run.output),
    },
  ];
}

/** Why this run's report cannot be taken at its word, whatever the tests in it say. */
export function whyUnsound(run: TestRun, excused: ReadonlySet<TestCase | SuiteError> = new Set()): Problem[] {
  const detail = lastLines(run.output);
  const command = `\`${run.command}\``;
  const ended = run.exitCode === null ? 'was killed' : `exited with ${run.exitCode}`;
  if (run.timedOut) {
    const fix = 'Mend the test that hangs, or raise `test.timeoutMinutes` in the policy.';
    return [{ rule: 'done/timeout', message: `${command} was stopped at its time limit.`, fix, detail }];
  }
  if (run.step !== 'test') {
    const fix = `Make that command succeed, or set \`test.${run.step}\` in the policy.`;
    return [
      {
        rule: 'done/install-failed',
        message: `The ${run.step} step, ${command}, ${ended}, so no test ran.`,
        fix,
        detail,
      },
    ];
  }
  if (run.report === undefined) {
    const fix =
      run.exitCode === 0
        ? 'Make the command reach its test runner, or set `test.command` and `test.report` in the policy.'
        : 'Mend the step that failed before the tests could finish; its output is shown here.';
    const message = `${command} ${ended} and left no test report. ${run.reportProblem ?? ''}`.trim();
    return [{ rule: 'done/no-report', message, fix, detail }];
  }

  const { tests } = run.report;
  const broken = brokenSuites(run);
  const problems = broken
    .filter((error) => !excused.has(error))
    .map(
      (error): Problem => ({
        rule: 'done/suite-error',
        message: `${error.file ?? ('name' in error ? fullTitle(error) : 'A suite')} failed outside its tests, so they may not all have run.`,
        fix: 'Mend the error shown. Files that git ignores are not in the copy that is tested; `test.setup` in the policy can make them.',
        path: error.file,
        detail: error.message,
      }),
    );
  const failed = redTests(run).length;
  if (run.exitCode === 0 && failed > 0) {
    problems.push({
      rule: 'done/exit-code',
      message: `${command} exited with 0, but its report has ${plural(failed, 'failed test')}.`,
      fix: 'Remove whatever hides the exit code, such as `|| true`.',
    });
  } else if (run.exitCode !== 0 && failed + broken.length === 0 && tests.length > 0) {
    problems.push({
      rule: 'done/exit-code',
      message: `${command} ${ended}, though no test in its report failed.`,
      fix: 'Mend the step that failed, such as a linter or a coverage floor; its output is shown here.',
      detail,
    });
  }
  return problems;
}

function testFailed(test: TestCase): Problem {
  return {
    rule: 'done/test-failed',
    message: `The test "${fullTitle(test)}" failed.`,
    fix: 'Mend the code, or the test if it is wrong.',
    path: test.file,
    line: test.line,
    detail: test.message,
  };
}
