import { whyNotGreen } from '../facts/colour.js';
import type { TestResults } from '../facts/test-results.js';
import type { Problem } from '../model/problem.js';
import { countTests, fullTitle } from '../model/tests.js';
import { plural } from '../model/words.js';
import type { TestRun } from '../testrun/types.js';
import type { Judgement, TestFacts } from './gate.js';

/** Did the tests really run on this exact tree, and pass? */
export function done({ results, change }: TestFacts): Judgement {
  const { runs, alreadyFailing } = results;
  const moved = results.behind
    ? 'The base has changed its test command since this branch began'
    : change.base !== change.mergeBase && 'The base has moved on';
  const problems = runs
    .flatMap((run) => whyNotGreen(run, alreadyFailing))
    .map((problem) =>
      moved ? { ...problem, fix: `${problem.fix} ${moved}, so merging it in may be enough.` } : problem,
    );
  for (const test of alreadyFailing) {
    problems.push({
      rule: 'done/already-failing',
      message: `The test "${fullTitle(test)}" is already failing on the base, and this change leaves it alone.`,
      fix: 'Mend it, here or in a change of its own.',
      path: test.file,
      line: test.line,
    });
  }
  if (results.commandChange !== undefined) problems.push(commandChanged(results.commandChange));

  const [first, second] = runs.map(describeRun);
  const skipped = countTests(runs[0]?.report?.tests ?? []).skipped;
  return {
    summary: second === undefined ? `${first}` : `${first} with the base's command; ${second} with the change's own`,
    problems,
    notChecked: [
      ...(skipped > 0 ? [`${plural(skipped, 'skipped test')}.`] : []),
      ...(alreadyFailing.size > 0 ? ['Any step that the command takes only after its tests pass.'] : []),
    ],
  };
}

function describeRun({ report }: TestRun): string {
  if (report === undefined) return 'no test report';
  const { passed, failed, skipped } = countTests(report.tests);
  const counts = [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`];
  return [...counts, report.suiteErrors.length > 0 && plural(report.suiteErrors.length, 'suite error')]
    .filter(Boolean)
    .join(', ');
}

function commandChanged({ base, own, content }: NonNullable<TestResults['commandChange']>): Problem {
  let message = `The base's test command, \`${base}\`, does not pass here; only the change's own, \`${own}\`, does.`;
  if (base === undefined) message = `The base has no test command, so the change chose its own: \`${own}\`.`;
  if (own === undefined) message = `The change leaves no test command that gives a report; the base's is \`${base}\`.`;
  return {
    rule: 'done/command-changed',
    message,
    fix: 'Check that the new way of testing runs everything it should, then waive this finding or merge the command first.',
    content,
  };
}
