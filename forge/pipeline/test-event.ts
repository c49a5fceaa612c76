import { brokenSuites, redTests } from '../facts/colour.js';
import { listChanges } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import type { RunEvent } from '../model/events.js';
import { addsHeldOutFile } from '../model/run-folder.js';
import { countTests, testKey } from '../model/tests.js';
import { clip, lastLines, withoutStack } from '../model/words.js';
import type { TestRun } from '../testrun/types.js';

const MOST_FAILURES = 10;
const LONGEST_MESSAGE = 1500;

/** Whether a commit has held-out tests that the run's branch does not show yet. */
export async function hasHeldOutTests(repo: Repository, commit: string, tip: string): Promise<boolean> {
  return (await listChanges(repo, tip, commit)).some(addsHeldOutFile);
}

/** `redact` comes before any text is cut, since half a secret would no longer be recognised. */
export function testedEvent(
  run: TestRun,
  redact: (text: string) => string,
  { isHeldOut }: { isHeldOut: boolean },
): RunEvent {
  const counts = { type: 'tested', ...countTests(run.report?.tests ?? []), exitCode: run.exitCode } as const;
  // Events are read by whoever watches the run, and that may be whoever plays the implementer.
  if (isHeldOut)
    return { ...counts, failures: [], output: 'The output is left out, since it would show held-out tests.' };
  const failures = [
    ...redTests(run).map((test) => ({ test: testKey(test), message: test.message })),
    ...brokenSuites(run).map(({ file = 'A suite', message }) => ({ test: file, message })),
  ];
  return {
    ...counts,
    failures: failures.slice(0, MOST_FAILURES).map(({ test, message = '' }) => ({
      test,
      message: clip(redact(withoutStack(message)).trim(), LONGEST_MESSAGE),
    })),
    output: lastLines(withoutStack(redact(run.output)), 40),
  };
}
