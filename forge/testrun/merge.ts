import type { SuiteError } from '../model/tests.js';
import { lastLines } from '../model/words.js';
import type { TestRun } from './types.js';

/** `counted` is false for a command that is known to give no report, and is judged by its exit code. */
export interface PartRun {
  run: TestRun;
  counted: boolean;
}

/** Makes one run of several, in which no part that proves nothing can hide behind the others' tests. */
export function mergeRuns(command: string, parts: readonly PartRun[]): TestRun {
  const runs = parts.map(({ run }) => run);
  const [only] = runs;
  if (only !== undefined && runs.length === 1) return only;
  const stopped = runs.find(({ step, timedOut }) => step !== 'test' || timedOut);
  if (stopped !== undefined) return stopped;

  const hollow = parts.find(({ run, counted }) => counted && whyHollow(run) !== undefined)?.run;
  if (hollow !== undefined) {
    const { exitCode, output } = hollow;
    return {
      command: hollow.command,
      step: 'test',
      exitCode,
      timedOut: false,
      output,
      reportProblem: whyHollow(hollow),
    };
  }
  const unreached = runs.flatMap((run) => run.unreached ?? []);
  return {
    command,
    step: 'test',
    exitCode: (runs.find(({ exitCode }) => exitCode !== 0) ?? { exitCode: 0 }).exitCode,
    timedOut: false,
    output: runs.map(({ output }) => output).join('\n'),
    report: {
      tests: runs.flatMap(({ report }) => report?.tests ?? []),
      suiteErrors: runs.flatMap((run) => [...(run.report?.suiteErrors ?? []), ...exitCodeErrors(run)]),
    },
    ...(unreached.length > 0 && { unreached }),
  };
}

function whyHollow({ report, reportProblem = 'It wrote no report.' }: TestRun): string | undefined {
  if (report === undefined) return reportProblem;
  const ran = report.suiteErrors.length > 0 || report.tests.some(({ status }) => status !== 'skipped');
  return ran ? undefined : "It ran no test, and the other commands' tests cannot stand in for its own.";
}

/** The merged run has one exit code, which another part's failing test would seem to explain. */
function exitCodeErrors({ command, exitCode, output, report }: TestRun): SuiteError[] {
  if (report !== undefined && report.suiteErrors.length > 0) return [];
  const failed = report?.tests.some(({ status }) => status === 'failed') ?? false;
  if (failed === (exitCode !== 0)) return [];
  const seen = failed ? 'though a test failed' : 'and reported no failed test';
  return [{ message: `\`${command}\` exited with ${exitCode}, ${seen}.\n${lastLines(output)}` }];
}
