import { redTests, whyUnsound } from '../../facts/colour.js';
import { fullTitle, type TestCase, testKey } from '../../model/tests.js';
import { listSome } from '../../model/words.js';
import { keepsBehaviour } from '../../spec/ears.js';
import { SAMPLE_FOLDER } from '../../testrun/stacks/stack.js';
import type { TestRun } from '../../testrun/types.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';
import { lostTests } from '../lost-tests.js';
import { redSoFar } from '../next.js';
import { type Observation, observe } from '../observe.js';
import { objectionsToConduct } from './conduct.js';
import { implementedCriteria } from './documents.js';
import { brokenOnBase } from './red-base.js';
import { objectionsToNewBehaviour } from './refactor.js';
import { describeProblem, type Ruling } from './ruling.js';
import { unproven } from './still-red.js';

/** New files that are named as tests and gave none. Sealed, they could fail unseen for ever. */
function neverRun(draft: Draft, { report, unreached }: TestRun): string[] {
  const files = new Set(report?.tests.map(({ file }) => file));
  if (files.has(undefined) || unreached !== undefined) return [];
  const namedAsTest = /([._-](test|spec)|(^|\/)test_[^/]*)\.(py|go|[cm]?[jt]sx?)$/;
  return draft.writes.flatMap(({ path, status }) =>
    status === 'added' && namedAsTest.test(path) && !SAMPLE_FOLDER.test(path) && !files.has(path) ? [path] : [],
  );
}

/** What is wrong with any stage that adds tests, whatever they show. */
export async function objectionsToNewTests(
  context: StageContext,
  draft: Draft,
  { change, run, tests, traceProblems }: Observation,
): Promise<string[]> {
  const unsound = whyUnsound(run, brokenOnBase(context, run, change.files)).map(describeProblem);
  if (unsound.length > 0) {
    return [
      ...unsound,
      'A file that does not load, or a step that fails before the tests, is not RED. Only a test that runs and fails is.',
    ];
  }
  const snapshots = redTests(run).filter(({ message = '' }) =>
    /snapshot was not written|Snapshot .* (not found|missing)/i.test(message),
  );
  const edited = draft.writes.map(({ path }) => path);
  const lost = lostTests(context.baseline.report?.tests ?? [], tests, { edited, partial: true });
  return [
    ...neverRun(draft, run).map(
      (path) =>
        `The test command never runs ${path}. Put its tests where the runner finds them, such as at the end of an existing test file.`,
    ),
    ...traceProblems.map(describeProblem),
    ...snapshots.map((test) => `"${fullTitle(test)}" needs a snapshot that nobody may write. Assert the value itself.`),
    ...(lost.length > 0
      ? [`These existing tests no longer run: ${listSome(lost)}. Restore them under their old titles.`]
      : []),
    ...(await objectionsToConduct(context, change, draft)),
    ...(await objectionsToNewBehaviour(context, draft, change)),
  ];
}

export async function requireRedTests(context: StageContext, draft: Draft): Promise<Ruling> {
  const seen = await observe(context, draft);
  const objections = await objectionsToNewTests(context, draft, seen);
  const linked = new Set(seen.proofs.flatMap(({ tests }) => tests));
  if (objections.length === 0) {
    const wasImplemented = await implementedCriteria(context);
    for (const { criterion, tests } of seen.proofs.filter((proof) => !wasImplemented(proof.criterion))) {
      const red = tests.filter((test) => seen.red.includes(test));
      if (keepsBehaviour(criterion.text) && red.length > 0) {
        objections.push(
          `${criterion.id} keeps present behaviour, so its tests must pass now, but "${fullTitle(red[0] as TestCase)}" fails.`,
        );
      } else if (!keepsBehaviour(criterion.text) && red.length === 0) {
        objections.push(
          `${criterion.id} has no RED test: its tests pass before the change, so they cannot show that it was made.`,
        );
      }
    }
    const implemented = draft.writes.length > 0 ? seen.proofs.filter(({ criterion }) => wasImplemented(criterion)) : [];
    for (const { id } of await unproven(context, draft, implemented))
      objections.push(`${id} would have no test that fails without its code. Restore the one that was red.`);
    for (const test of seen.edited.filter((candidate) => !linked.has(candidate) && !seen.red.includes(candidate))) {
      objections.push(
        `You edited the existing test "${fullTitle(test)}". Restore it, or tag it in a comment with the criterion that calls for the edit.`,
      );
    }
    // A reviewer's test needs no tag, and the tester may uphold it.
    const sealedRed = redSoFar(context.branch.steps);
    for (const test of seen.red.filter((each) => !linked.has(each) && !sealedRed.includes(testKey(each)))) {
      objections.push(`"${fullTitle(test)}" fails but is tagged with no criterion. Tag it, or undo what broke it.`);
    }
  }
  const green = [...linked].filter(({ status }) => status === 'passed');
  const result = seen.red.length > 0 ? 'red' : 'green';
  return { objections, seen: { result, tests: { red: seen.red.map(testKey), green: green.map(testKey) } } };
}
