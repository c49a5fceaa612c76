import type { NewTest } from '../facts/replay/new-tests.js';
import type { Evidence, ReplayFacts } from '../facts/replay/read.js';
import type { RedCommit } from '../facts/replay/red-commits.js';
import type { Problem } from '../model/problem.js';
import { LEDGER_FILE, runFile } from '../model/run-folder.js';
import { lastLines, listSome, plural, shortId, withoutStack } from '../model/words.js';
import type { Emptiness } from '../syntax/anatomy/emptiness.js';
import { type Judgement, joinJudgements } from './gate.js';

const EMPTINESS: Record<Emptiness, [what: string, fix: string]> = {
  'no-assertion': ['asserts nothing', 'Assert what the code returns or does.'],
  'cannot-fail': ['has no assertion that can fail', 'Compare what the code returns with a value that you wrote down.'],
  existence: ['only checks that a name exists', 'Call it, and assert on the result.'],
  'reads-source': ["reads the source's text", 'Run the code, and assert on what it does.'],
  mock: ['only checks its own mock', 'Call the real code, and mock only what that code depends on.'],
  skipped: [
    'is skipped or expected to fail, and no other test is red without the change',
    'Let it run, and make it pass.',
  ],
  copy: ["uses none of the project's code", 'Import the real code, and test that.'],
};

/** Does a new or changed test fail without the change? Was each RED commit really red, and is it green now? */
export function replay({ evidence, empty, redCommits, source }: ReplayFacts): Judgement {
  const judgement = joinJudgements([
    judgeEvidence(evidence, source),
    empty.length > 0 ? { summary: plural(empty.length, 'empty test'), problems: empty.map(emptyTest) } : undefined,
    redCommits.length > 0 ? judgeRedCommits(redCommits) : undefined,
  ]);
  return evidence.kind === 'none' && redCommits.length === 0 ? { ...judgement, skipped: true } : judgement;
}

function judgeEvidence(evidence: Evidence, source: readonly string[]): Judgement {
  if (evidence.kind === 'none') {
    const summary =
      evidence.why === 'no-test-changed' ? 'no test was added or changed' : 'no code changed its behaviour';
    return { summary, problems: [] };
  }
  if (evidence.kind === 'red')
    return { summary: `${plural(evidence.tests.length, 'test')} red without the change`, problems: [] };
  if (evidence.kind === 'weak') {
    const problem: Problem = {
      rule: 'replay/weak-evidence',
      message: `Without the change, its tests cannot load or compile. That shows that the code is new, not that it is checked.`,
      fix: 'Nothing, if the mutation gate finds the new statements tested.',
      path: evidence.tests[0]?.file,
      detail: lastLines(withoutStack(evidence.reason), 8),
    };
    return { summary: 'weak evidence: the tests do not load without the change', problems: [problem] };
  }
  const [first] = evidence.claimed;
  if (first === undefined)
    return { summary: 'no test is red without the change, and none claims new behaviour', problems: [] };
  const titles = listSome(evidence.claimed.map(titleOf), 3);
  const place = {
    path: first.unit.file.path,
    line: first.unit.node.line,
    content: evidence.claimed.map(({ unit }) => unit.node.text).join(),
  };
  const problem: Problem =
    evidence.kind === 'green'
      ? {
          rule: 'replay/green-before',
          message: `No new test fails without the change: ${titles} passed on the base's source too.`,
          fix: 'Add a test that fails without the change. If behaviour is meant to stay the same, begin each commit subject with "refactor", or waive this finding.',
          ...place,
        }
      : {
          rule: 'replay/source-not-loaded',
          message: `The new tests do not load the changed source: ${titles} passed with ${listSome(source, 3)} broken.`,
          fix: 'Import the changed code from this tree, not a copy, a mock or an installed version of it.',
          ...place,
        };
  return { summary: 'no test is red without the change', problems: [problem] };
}

function titleOf({ unit }: NewTest): string {
  return `"${unit.titles.join(' > ')}"`;
}

function emptyTest(test: NewTest): Problem {
  const [what, fix] = EMPTINESS[test.emptiness as Emptiness];
  const { file, node } = test.unit;
  const message = `The new test ${titleOf(test)} ${what}.`;
  return { rule: 'replay/empty-test', message, fix, path: file.path, line: node.line, content: node.text };
}

function judgeRedCommits(commits: readonly RedCommit[]): Judgement {
  const problems = commits.flatMap(({ run, commit, notRed, notGreen }): Problem[] => {
    const path = runFile(run, LEDGER_FILE);
    const falseRed: Problem = {
      rule: 'replay/red-not-red',
      message: `The link in ${shortId(commit)} says that tests failed there, but these did not: ${listSome(notRed)}.`,
      fix: 'Run again from the present base. To land the code as your own work, remove the ledger and its commits.',
      path,
    };
    const notMended: Problem = {
      rule: 'replay/red-not-green',
      message: `Tests that were sealed as RED have since been removed, skipped or altered: ${listSome(notGreen)}.`,
      fix: `Restore them as they are in ${shortId(commit)}, and make the code pass them.`,
      path,
    };
    return [...(notRed.length > 0 ? [falseRed] : []), ...(notGreen.length > 0 ? [notMended] : [])];
  });
  const unrun = commits.filter(({ problem }) => problem !== undefined);
  const confirmed = commits.filter(({ notRed, problem }) => notRed.length === 0 && problem === undefined);
  return {
    summary: `${confirmed.length} of ${plural(commits.length, 'RED commit')} red again`,
    problems,
    notChecked: unrun.map(
      ({ commit }) => `The RED commit ${shortId(commit)}: its tests could not be installed or timed out.`,
    ),
  };
}
