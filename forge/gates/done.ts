import { whyNotGreen } from '../facts/colour.js';
import { followsRenames } from '../facts/moved-paths.js';
import type { TestResults } from '../facts/test-results.js';
import type { Problem } from '../model/problem.js';
import { countTests, fullTitle } from '../model/tests.js';
import { lastLines, listSome, plural } from '../model/words.js';
import type { CheckRun } from '../testrun/checks.js';
import type { TestRun } from '../testrun/types.js';
import { judgeCoverage } from './coverage.js';
import { type GitFacts, type Judgement, joinJudgements, type TestFacts } from './gate.js';

/** Did the tests really run on this exact tree, and pass? And the policy's other checks? */
export function done(facts: TestFacts): Judgement {
  return joinJudgements([judgeTests(facts), ...judgeExtras(facts.results.runs[0], facts)]);
}

export function provenCapabilities({ capabilities }: GitFacts): Judgement | undefined {
  return (
    capabilities && {
      summary: `${plural(capabilities.proven, 'capability version')} proven`,
      problems: capabilities.problems,
    }
  );
}

/** What the policy asks for beside passing tests. A red run's coverage is left out: many tools write none then. */
export function judgeExtras(
  run: TestRun | undefined,
  facts: Pick<TestFacts, 'checks' | 'changedLines' | 'change'>,
): (Judgement | undefined)[] {
  const { checks, changedLines, change } = facts;
  const coverage = run?.exitCode === 0 ? run.coverage : undefined;
  const failed = checks.filter(
    ({ exitCode, replaced }) => exitCode !== 0 && !(replaced && followsRenames(...replaced.definitions, change)),
  );
  const unmeasured = {
    summary: 'coverage not measured',
    problems: [],
    notChecked: ['Coverage, since the tests did not all pass.'],
  };
  return [
    checks.length === 0
      ? undefined
      : {
          summary: `${checks.length - failed.length} of ${plural(checks.length, 'check')} passed`,
          problems: failed.map(checkFailed),
        },
    coverage === undefined
      ? change.policy.coverage.report === undefined
        ? undefined
        : unmeasured
      : judgeCoverage(coverage, changedLines, change.policy.coverage.changedLines),
  ];
}

export function checkFailed({ name, command, exitCode, timedOut, output, replaced }: CheckRun): Problem {
  const ended = timedOut
    ? 'was stopped at its time limit'
    : exitCode === null
      ? 'was killed'
      : `exited with ${exitCode}`;
  if (replaced !== undefined) {
    const own =
      replaced.command === undefined ? 'The change removes it' : `The change's own, \`${replaced.command}\`, passes`;
    return {
      rule: 'done/check-changed',
      message: `The base's check "${name}", \`${command}\`, ${ended}. ${own}.`,
      fix: 'Mend what its output reports; or see that the new checks ask enough, then waive this finding.',
      detail: lastLines(output),
      content: replaced.definitions.join(),
    };
  }
  return {
    rule: 'done/check-failed',
    message: `The check "${name}", \`${command}\`, ${ended}.`,
    fix: 'Mend what its output reports.',
    detail: lastLines(output),
  };
}

function judgeTests({ results, change }: TestFacts): Judgement {
  const { runs, alreadyFailing, alreadyBroken = [], unreached = [] } = results;
  const excused = new Set([...alreadyFailing, ...alreadyBroken]);
  const moved = results.behind
    ? 'The base has changed its test command since this branch began'
    : change.base !== change.mergeBase && 'The base has moved on';
  const problems = runs
    .flatMap((run) => whyNotGreen(run, excused))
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
  for (const { file, message } of alreadyBroken) {
    problems.push({
      rule: 'done/already-failing',
      message: `${file} already fails outside its tests on the base, and this change leaves it alone. Its tests may not have run.`,
      fix: 'Mend it, here or in a change of its own.',
      path: file,
      detail: message,
    });
  }
  if (unreached.length > 0) {
    problems.push({
      rule: 'done/unreached-tests',
      message: `A failure that the base has too may have ended the command early: the report lacks tests of ${listSome(unreached)}.`,
      fix: 'Mend or skip what is already failing. If the command never runs those tests, waive this finding.',
      content: unreached.join(),
    });
  }
  for (const test of results.flaky) {
    problems.push({
      rule: 'done/flaky',
      message: `The test "${fullTitle(test)}" is flaky: it failed, and then passed on the same tree.`,
      fix: 'Find out why. If this change brought a race in, mend it here.',
      path: test.file,
      line: test.line,
      detail: test.message,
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
      ...(excused.size > 0 ? ['Whatever the command leaves out once a test has failed.'] : []),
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
