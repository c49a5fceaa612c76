import type { Change } from '../facts/change.js';
import { readChangedLines } from '../facts/changed-lines.js';
import { passesByKey, redTests, whyNotGreen, whyUnsound } from '../facts/colour.js';
import { testsTitled } from '../facts/proofs.js';
import { judgeExtras } from '../gates/done.js';
import { joinJudgements } from '../gates/gate.js';
import { grade } from '../gates/grade.js';
import { specProblems, taskProblems } from '../gates/trace.js';
import { readFileAt, readFiles } from '../git/trees.js';
import type { StageStep } from '../ledger/statement.js';
import type { Problem } from '../model/problem.js';
import type { Stage } from '../model/roles.js';
import { RULES } from '../model/rules.js';
import { runFile } from '../model/run-folder.js';
import { fullTitle, type TestCase, testKey } from '../model/tests.js';
import { clip, listSome } from '../model/words.js';
import { keepsBehaviour } from '../spec/ears.js';
import { readReview } from '../spec/review.js';
import { readSpec, type Spec } from '../spec/spec.js';
import { planChecks } from '../testrun/checks.js';
import type { TestRun } from '../testrun/types.js';
import type { StageContext } from './context.js';
import type { Draft } from './desk.js';
import { lostTests } from './lost-tests.js';
import { redSoFar, reviewsSoFar } from './next.js';
import { type Observation, observe } from './observe.js';

export type AgentStage = Exclude<Stage, 'verify'>;

/** With no objection, the stage is sealed with what was `seen`. */
export interface Ruling {
  objections: string[];
  seen: Pick<StageStep, 'result' | 'tests' | 'findings'>;
}

const NO_TESTS = { red: [], green: [] };

/** What the controller requires of each stage. None of it rests on what the role says that it did. */
export const REQUIREMENTS: Record<AgentStage, (context: StageContext, draft: Draft) => Promise<Ruling>> = {
  spec: requireSpec,
  design: requireDesign,
  tests: requireRedTests,
  implement: requireGreen,
  review: requireProvenFindings,
};

export function describeProblem({ message, fix, detail, path }: Problem): string {
  return `${path === undefined ? '' : `${path}: `}${message} ${fix}${detail ? `\n${clip(detail, 2000)}` : ''}`;
}

async function specOf({ repo, branch }: StageContext, draft: Draft): Promise<Spec> {
  return readSpec(await readFiles(repo, draft.tree), branch.header.run.name);
}

async function requireSpec(context: StageContext, draft: Draft): Promise<Ruling> {
  const spec = await specOf(context, draft);
  const objections = specProblems(spec).map(describeProblem);
  if (spec.criteria.some(({ id }) => id.includes('.')))
    objections.push('Number the criteria AC-1, AC-2 and so on, with no dots.');
  if (spec.criteria.length > 0 && spec.criteria.every(({ text }) => keepsBehaviour(text))) {
    objections.push(
      'Every criterion keeps present behaviour, so no test could be red. State what must change, or submit an honest stop.',
    );
  }
  return { objections, seen: { result: 'done', tests: NO_TESTS } };
}

async function requireDesign(context: StageContext, draft: Draft): Promise<Ruling> {
  const spec = await specOf(context, draft);
  const objections = taskProblems(spec).map(describeProblem);
  const design = runFile(spec.run, 'design.md');
  if (!(await readFileAt(context.repo, draft.tree, design))?.trim()) objections.push(`Write ${design}.`);
  return { objections, seen: { result: 'done', tests: NO_TESTS } };
}

/** New files that are named as tests and gave none. Sealed, they could fail unseen for ever. */
function neverRun(draft: Draft, { report, unreached }: TestRun): string[] {
  const files = new Set(report?.tests.map(({ file }) => file));
  if (files.has(undefined) || unreached !== undefined) return [];
  const namedAsTest = /([._-](test|spec)|(^|\/)test_[^/]*)\.(py|go|[cm]?[jt]sx?)$/;
  const isFixture = /(^|\/)(_*fixtures_*|testdata)\//;
  return draft.writes.flatMap(({ path, status }) =>
    status === 'added' && namedAsTest.test(path) && !isFixture.test(path) && !files.has(path) ? [path] : [],
  );
}

/** What is wrong with any stage that adds tests, whatever they show. */
function objectionsToNewTests(
  context: StageContext,
  draft: Draft,
  { run, tests, traceProblems }: Observation,
): string[] {
  const unsound = whyUnsound(run).map(describeProblem);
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
  ];
}

async function requireRedTests(context: StageContext, draft: Draft): Promise<Ruling> {
  const seen = await observe(context, draft);
  const objections = objectionsToNewTests(context, draft, seen);
  const linked = new Set(seen.proofs.flatMap(({ tests }) => tests));
  if (objections.length === 0) {
    for (const { criterion, tests } of seen.proofs) {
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
    for (const test of seen.edited.filter((candidate) => !linked.has(candidate) && !seen.red.includes(candidate))) {
      objections.push(
        `You edited the existing test "${fullTitle(test)}". Restore it, or tag it in a comment with the criterion that calls for the edit.`,
      );
    }
    for (const test of seen.red.filter((candidate) => !linked.has(candidate))) {
      objections.push(`"${fullTitle(test)}" fails but is tagged with no criterion. Tag it, or undo what broke it.`);
    }
  }
  const green = [...linked].filter(({ status }) => status === 'passed');
  return { objections, seen: { result: 'red', tests: { red: seen.red.map(testKey), green: green.map(testKey) } } };
}

/** The policy's checks and coverage floor, heard now, while the role that can mend them is at work. */
async function objectionsOfPolicy(
  { repo, bench, policy }: StageContext,
  change: Change,
  run: TestRun,
): Promise<string[]> {
  const plan = await planChecks(change.baseFiles, policy);
  const checks = plan === undefined ? [] : await bench.check(change.head, plan, policy.test);
  const judgement = joinJudgements(
    judgeExtras(run, { change, checks, changedLines: await readChangedLines(repo, change) }),
  );
  const { findings } = grade('done', judgement, { policy, strict: true, waivers: [] });
  const fix = 'You cannot add tests: remove code that nothing needs, or submit `blocked`.';
  return findings
    .filter(({ severity }) => severity === 'error')
    .map((finding) => describeProblem(RULES[finding.rule] === 'judgement' ? { ...finding, fix } : finding));
}

async function requireGreen(context: StageContext, draft: Draft): Promise<Ruling> {
  const { change, run, tests, excused, traceProblems } = await observe(context, draft);
  const wanted = [...new Set(redSoFar(context.branch.steps))];
  const objections = whyNotGreen(run, excused).map((problem) =>
    describeProblem({ ...problem, fix: problem.rule === 'done/test-failed' ? '' : problem.fix }),
  );
  if (objections.length === 0) {
    const passes = passesByKey(run);
    const lost = [
      ...wanted.filter((key) => !passes.has(key)),
      ...lostTests(context.baseline.report?.tests ?? [], tests, { edited: [], partial: false }),
    ];
    if (lost.length > 0)
      objections.push(
        `These tests ran before your change and do not run now: ${listSome(lost)}. They must run and pass.`,
      );
    if (draft.writes.length === 0)
      objections.push('You changed nothing, yet the red tests pass, so they are flaky. Submit `blocked` and say so.');
    objections.push(...traceProblems.map(describeProblem), ...(await objectionsOfPolicy(context, change, run)));
  }
  return { objections, seen: { result: 'green', tests: { red: [], green: wanted } } };
}

async function requireProvenFindings(context: StageContext, draft: Draft): Promise<Ruling> {
  const { repo, branch } = context;
  const path = runFile(branch.header.run.name, `review-${reviewsSoFar(branch.steps) + 1}.md`);
  const text = await readFileAt(repo, draft.tree, path);
  if (!text?.trim())
    return { objections: [`Write ${path}, even if you found nothing.`], seen: { result: 'pass', tests: NO_TESTS } };

  const review = readReview(context.redact(text));
  const seen = await observe(context, draft);
  const objections = objectionsToNewTests(context, draft, seen);
  const added = draft.writes.map((write) => write.path);
  const ownRed = seen.red.filter(({ file }) => file === undefined || added.includes(file));
  const findings = review.findings.map((finding) => ({
    ...finding,
    proof: finding.tests.flatMap((title) => testsTitled(title, ownRed)),
  }));
  if (objections.length === 0) {
    objections.push(
      ...review.malformed.map(
        (what) =>
          `${what} is not read as a finding, which needs a priority and a text in just this form: \`- F-1 (P1): what goes wrong\`.`,
      ),
    );
    for (const { id, tests } of review.findings) {
      for (const title of tests.filter((candidate) => testsTitled(candidate, ownRed).length === 0)) {
        objections.push(
          `${id} names the test "${title}", but no new test of exactly that title fails. Correct it, or drop the \`test:\` line.`,
        );
      }
    }
    for (const test of seen.red.filter((candidate) => !findings.some(({ proof }) => proof.includes(candidate)))) {
      objections.push(
        `"${fullTitle(test)}" fails, but is not a new test that a finding names on a \`test:\` line. Put that line, indented and with the title alone, inside the finding's list item; or undo what broke the test.`,
      );
    }
  }
  return {
    objections,
    seen: {
      result: seen.red.length > 0 ? 'red' : 'pass',
      tests: { red: seen.red.map(testKey), green: [] },
      findings: findings.map(({ id, priority, text: finding, proof }) => ({
        id,
        priority,
        text: clip(finding, 1000),
        tests: proof.map(testKey),
      })),
    },
  };
}
