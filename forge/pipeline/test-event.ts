import { brokenSuites, redTests } from '../facts/colour.js';
import type { RunEvent } from '../model/events.js';
import { countTests, testKey } from '../model/tests.js';
import { clip, lastLines, withoutStack } from '../model/words.js';
import type { TestRun } from '../testrun/types.js';

const MOST_FAILURES = 10;
const LONGEST_MESSAGE = 1500;

/** `redact` comes before any text is cut, since half a secret would no longer be recognised. */
export function testedEvent(run: TestRun, redact: (text: string) => string): RunEvent {
  const failures = [
    ...redTests(run).map((test) => ({ test: testKey(test), message: test.message })),
    ...brokenSuites(run).map(({ file = 'A suite', message }) => ({ test: file, message })),
  ];
  return {
    type: 'tested',
    ...countTests(run.report?.tests ?? []),
    exitCode: run.exitCode,
    failures: failures.slice(0, MOST_FAILURES).map(({ test, message = '' }) => ({
      test,
      message: clip(redact(withoutStack(message)).trim(), LONGEST_MESSAGE),
    })),
    output: lastLines(withoutStack(redact(run.output)), 40),
  };
}
