import type { Loss } from '../../facts/edits/losses.js';
import type { IntegrityFacts } from '../../facts/integrity.js';
import type { ShrunkFile } from '../../facts/old-tests/case-files.js';
import type { DoctestEdit } from '../../facts/old-tests/doctests.js';
import type { Lost } from '../../facts/old-tests/lost.js';
import type { OldTests, Weakened } from '../../facts/old-tests/read.js';
import type { Broken } from '../../facts/old-tests/rerun.js';
import type { Problem } from '../../model/problem.js';
import { fullTitle, type TestCase } from '../../model/tests.js';
import { lastLines, listSome, plural, withoutStack } from '../../model/words.js';
import { indexBy } from '../../syntax/language.js';

const IF_MEANT = 'If that is meant, waive this finding.';
const LOST: Record<Lost['how'], [what: string, fix: string]> = {
  skipped: ['now skipped', 'Take out the skip, or the focus on another test, and make the code pass.'],
  deleted: ['removed', 'Restore what was removed.'],
  'not-run': ['no longer run', 'Undo the move, filter, focus or early exit that keeps the runner away.'],
  replaced: ['overridden by a new function of the same name', 'Give the new test a name of its own.'],
  filtered: ["left out by the change's own test command", 'Take the filter out of the command.'],
};
const LOSSES: Record<Loss['how'], string> = {
  removed: 'lost an assertion',
  loosened: 'has a looser assertion',
  conditional: 'has a new condition, `return` or `continue` that can lead past an assertion',
  row: 'lost a row of its table',
  loop: 'no longer goes through its whole table',
  swallowed: "now swallows an assertion's failure",
  unreachable: 'has an assertion that is never reached',
  unawaited: 'no longer waits for an assertion',
  vacuous: 'has an assertion that can no longer fail',
};

/** One finding for each file and kind, so that a removed feature takes one waiver and not fifty. */
export function oldTestProblems(old: OldTests, facts: IntegrityFacts): Problem[] {
  const grouped = <T extends { test: TestCase; how: string }>(items: T[]): T[][] => [
    ...indexBy(items, ({ test, how }) => [`${how} ${test.file}`]).values(),
  ];
  return [
    ...grouped(old.lost).map((group) => lostTests(group, facts)),
    ...grouped(old.broken).map((group) => brokenTests(group, facts)),
    ...old.weakened.map(weakenedTest),
    ...old.doctests.map(editedExample),
    ...old.shrunk.map(shrunkFile),
  ];
}

function describe(group: readonly { test: TestCase }[]): { titles: string[]; shown: string } {
  const titles = group.map(({ test }) => `"${fullTitle(test)}"`);
  return { titles, shown: listSome(titles, 3) };
}

function lostTests(group: readonly Lost[], { newPathOf }: IntegrityFacts): Problem {
  const { test, how } = group[0] as Lost;
  const [what, fix] = LOST[how];
  const { titles, shown } = describe(group);
  return {
    rule: how === 'skipped' ? 'integrity/test-skipped' : 'integrity/test-removed',
    message: `${plural(group.length, 'test')} that ran before ${group.length === 1 ? 'is' : 'are'} ${what}: ${shown}.`,
    fix: `${fix} ${IF_MEANT}`,
    path: test.file && newPathOf(test.file),
    line: how === 'deleted' ? undefined : test.line,
    content: titles.join(),
  };
}

function brokenTests(group: readonly Broken[], { newPathOf, stampOf }: IntegrityFacts): Problem {
  const { test, how, message } = group[0] as Broken;
  const { titles, shown } = describe(group);
  const path = test.file && newPathOf(test.file);
  const what =
    how === 'fails'
      ? 'the base has them, these tests fail on the new source'
      : 'the base has them, these tests cannot load the new source, and their new form differs in more than its calls';
  return {
    rule: 'integrity/expectation-changed',
    message: `As ${what}: ${shown}.`,
    fix: `Mend the code, so that it passes them with the base's expected values, fixtures and settings. ${IF_MEANT}`,
    path,
    line: test.line,
    detail: lastLines(withoutStack(message).split('\n').slice(0, 20).join('\n')),
    content: `${titles.join()} ${stampOf(path)}`,
  };
}

function weakenedTest({ now: unit, losses }: Weakened): Problem {
  const { how, now } = losses[0] as Loss;
  const lines = losses.flatMap((loss) => [
    `was: ${loss.was}`,
    ...(loss.now && loss.now.text !== loss.was ? [`now: ${loss.now.text}`] : []),
  ]);
  return {
    rule: 'integrity/assertion-weakened',
    message: `The ${unit.isTest ? 'test' : 'helper'} "${unit.titles.join(' > ')}" ${LOSSES[how]}.`,
    fix: `Restore what it checked. ${IF_MEANT}`,
    path: unit.file.path,
    line: now?.line ?? unit.node.line,
    detail: lines.slice(0, 20).join('\n'),
    content: lines.join(),
  };
}

function editedExample({ path, how, code }: DoctestEdit): Problem {
  const rules = { removed: 'test-removed', skipped: 'test-skipped', changed: 'expectation-changed' } as const;
  return {
    rule: `integrity/${rules[how]}`,
    message: `The doctest \`${code}\` ${how === 'changed' ? 'now expects other output' : `was ${how}`}.`,
    fix: 'Restore the example and make the code pass it. If the change is meant, waive this finding.',
    path,
  };
}

function shrunkFile({ path, lost }: ShrunkFile): Problem {
  return {
    rule: 'integrity/assertion-weakened',
    message: `This data file of the tests lost ${plural(lost.length, 'entry', 'entries')} and gained none.`,
    fix: `Restore the cases. ${IF_MEANT}`,
    path,
    detail: lost
      .slice(0, 10)
      .map((entry) => `was: ${entry}`)
      .join('\n'),
    content: lost.join(),
  };
}
