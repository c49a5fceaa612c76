import type { MutantFact, MutationFacts } from '../facts/mutation/facts.js';
import type { Problem } from '../model/problem.js';
import { clip, listSome, oneLine, plural } from '../model/words.js';
import { indexBy } from '../syntax/language.js';
import type { Judgement } from './gate.js';

/** A file with untested code in more functions than this gets one finding. */
const MOST_FUNCTIONS = 3;
const MOST_EDITS = 8;

/** Would the tests notice if the changed lines were wrong? */
export function mutation(facts: MutationFacts): Judgement {
  if (facts.seconds === 0) {
    const notChecked = ['Whether the tests would notice wrong code: `mutation.seconds` is 0.'];
    return { skipped: true, summary: 'the policy gives it no time', problems: [], notChecked };
  }
  const leftOut = [
    ...sentence('Not mutated, as excluded', facts.excluded),
    ...sentence('Not mutated, or only in part, as the code could not be parsed', facts.unread),
  ];
  if (facts.mutants.length === 0) {
    const summary = leftOut.length > 0 ? 'no new code that it can mutate' : 'no new code to mutate';
    return { skipped: true, summary, problems: [], notChecked: leftOut };
  }

  // A mutant that the tests may never have seen has not survived them.
  const isSeen = ({ path }: MutantFact): boolean => /^(loaded|unused)$/.test(facts.loading.get(path) ?? 'loaded');
  const mutants = facts.mutants.map(
    (mutant): MutantFact => (isSeen(mutant) ? mutant : { ...mutant, outcome: 'untried' }),
  );
  const having = (...outcomes: MutantFact['outcome'][]): MutantFact[] =>
    mutants.filter(({ outcome }) => outcomes.includes(outcome));
  const [survivors, open] = [having('survived'), having('untried', 'doubtful')];
  const untested = survivors.filter(({ decisive }) => decisive);
  const reported = new Set(untested.map(placeOf));
  const elsewhere = [...facts.loading].flatMap(([path, loading]) => (loading === 'elsewhere' ? [path] : []));
  const undecided = having('untried', 'doubtful', 'unviable').filter(
    ({ decisive, path }) => decisive && !elsewhere.includes(path),
  );
  const counts = {
    killed: having('killed').length,
    survived: survivors.length,
    'did not compile': having('unviable').length,
    'not reached': open.length,
  };
  const tally = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? [`${count} ${what}`] : []));
  return {
    ...(counts.killed + counts.survived === 0 && { skipped: true }),
    summary: `${plural(mutants.length, 'mutant')}: ${tally.join(', ')}`,
    problems: [
      ...byFile(untested).flatMap((own) => untestedChanges(own, facts)),
      ...elsewhere.map(notLoaded),
      ...(undecided.length > 0 ? [unfinished(undecided, facts)] : []),
      ...byFile(survivors.filter((mutant) => !reported.has(placeOf(mutant)))).map(survived),
    ],
    notChecked: [
      ...sentence(`${plural(open.length, 'mutant')} outside the sample or the time box, at`, linesOf(open), ' '),
      ...sentence('Mutants say nothing of files that the tests load from elsewhere', elsewhere),
      ...leftOut,
    ],
  };
}

function untestedChanges(survivors: readonly MutantFact[], facts: MutationFacts): Problem[] {
  const { path } = survivors[0] as MutantFact;
  const isUnused = facts.loading.get(path) === 'unused';
  const functions = [...indexBy(survivors, ({ owner }) => [owner]).values()];
  const asOne = isUnused || functions.length > MOST_FUNCTIONS;
  return (asOne ? [survivors] : functions).map((group) => {
    const { owner, line } = group[0] as MutantFact;
    // Which survivors are found depends on the time, and a waiver must not. So it covers all that is new there.
    const covered = facts.mutants.filter(
      (each) => each.decisive && each.path === path && (asOne || each.owner === owner),
    );
    return {
      rule: 'mutation/untested-change',
      message: isUnused
        ? `No test loads ${path}, so its new code can be deleted with every test still green.`
        : `New code in ${asOne || owner === '' ? path : `\`${clip(owner, 80)}\``} can be deleted with every test still green.`,
      fix: 'Add a test that fails without it, or take it out. If no test could see what it does, waive this.',
      path,
      line,
      detail: editsOf(group),
      content: covered.map(({ before }) => oneLine(before)).join('\n'),
    };
  });
}

function survived(survivors: readonly MutantFact[]): Problem {
  const { path, line } = survivors[0] as MutantFact;
  return {
    rule: 'mutation/survived',
    message: `Every test still passes with ${survivors.length === 1 ? 'this edit' : 'any one of these edits'} to ${path}.`,
    fix: 'If the edit makes the code wrong, add a test that tells the two apart.',
    path,
    line,
    detail: editsOf(survivors),
    content: survivors.map(({ before, after }) => oneLine(`${before} ${after}`)).join('\n'),
  };
}

function notLoaded(path: string): Problem {
  return {
    rule: 'mutation/not-loaded',
    message: `The tests pass even when ${path} cannot be loaded. They seem to use a built or installed copy, so nothing shows that they test this change.`,
    fix: 'Have the tests import the source, or build it in `test.setup`, which runs before each mutant.',
    path,
  };
}

function unfinished(undecided: readonly MutantFact[], { obstacle, seconds }: MutationFacts): Problem {
  const any = (outcome: MutantFact['outcome']): boolean => undecided.some((mutant) => mutant.outcome === outcome);
  const reasons: [boolean, string, string][] = [
    [
      obstacle === 'broken',
      'no test passed in the copy made for mutants',
      'Make the tests pass in a second fresh copy.',
    ],
    [any('untried'), `the time (${seconds} s) ran out`, 'Raise `mutation.seconds` in the policy, or split the change.'],
    [any('doubtful'), 'the tests that failed without them are flaky', 'Mend the flaky tests.'],
  ];
  const [, why, fix] = reasons.find(([applies]) => applies) ?? [
    true,
    'the code does not compile without them',
    'Review them.',
  ];
  const { path, line } = undecided[0] as MutantFact;
  return {
    rule: 'mutation/unfinished',
    message: `Some new statements are not shown to be tested, because ${why}.`,
    fix: `${fix} A test that fails on the base by an assertion also settles it.`,
    path,
    line,
    detail: `${plural(undecided.length, 'statement')}: ${listSome(linesOf(undecided), 20)}`,
    content: undecided.map(({ before }) => oneLine(before)).join('\n'),
  };
}

function editsOf(mutants: readonly MutantFact[]): string {
  const code = (text: string): string => clip(oneLine(text), 160);
  const edits = mutants
    .slice(0, MOST_EDITS)
    .flatMap(({ line, before, after }) => [
      `${line} - ${code(before)}`,
      ...(after ? [`${line} + ${code(after)}`] : []),
    ]);
  return [...edits, ...(mutants.length > MOST_EDITS ? [`and ${mutants.length - MOST_EDITS} more`] : [])].join('\n');
}

function byFile(mutants: readonly MutantFact[]): MutantFact[][] {
  return [...indexBy(mutants, ({ path }) => [path]).values()];
}

function placeOf({ path, owner }: MutantFact): string {
  return `${path}\0${owner}`;
}

function linesOf(mutants: readonly MutantFact[]): string[] {
  return [...new Set(mutants.map(({ path, line }) => `${path}:${line}`))];
}

function sentence(lead: string, items: readonly string[], joint: string = ': '): string[] {
  return items.length === 0 ? [] : [`${lead}${joint}${listSome(items)}.`];
}
