import { criteriaOf, type Proof } from '../facts/proofs.js';
import { isOwnSpec, resolveTag, type SpecSet } from '../facts/specs.js';
import type { Problem } from '../model/problem.js';
import { runFile, runNumber } from '../model/run-folder.js';
import { fullTitle } from '../model/tests.js';
import { listSome, plural } from '../model/words.js';
import { isEars } from '../spec/ears.js';
import type { Spec } from '../spec/spec.js';
import { tagName } from '../spec/tags.js';
import type { Judgement, TestFacts } from './gate.js';
import { toolProblems, toolsNotChecked, unprovenClaim } from './trace-tools.js';

/** The answer when no spec needs a test's result. */
export function nothingToTrace({ tools }: SpecSet): Judgement {
  const touchesSpec = tools.touched.length + tools.unreadable.length > 0;
  return {
    skipped: true,
    summary: touchesSpec
      ? 'the change claims no criterion of the specs that it edits'
      : 'the change adds or edits no spec',
    problems: toolProblems(tools),
    notChecked: toolsNotChecked(tools),
  };
}

/** Does every criterion have a task and a test that ran and passed, and does every task and tag point to one? */
export function trace({ specs, trace: { proofs, strayTags, missingTests }, change, results }: TestFacts): Judgement {
  if (specs.judged.length === 0) return nothingToTrace(specs);
  const hasReport = results.runs[0]?.report !== undefined;
  const problems = [
    ...specs.judged.filter(isOwnSpec).flatMap((spec) => [...specProblems(spec), ...taskProblems(spec)]),
    ...toolProblems(specs.tools),
    ...proofs.flatMap((proof) => testProblems(proof, hasReport)),
    ...strayTags.map(
      ({ tag, test }): Problem => ({
        rule: 'trace/unknown-criterion',
        message: `The test "${fullTitle(test)}" is tagged ${tag}, and no spec has that criterion.`,
        fix: 'Correct the tag, or add the criterion to the spec.',
        path: test.file,
        line: test.line,
      }),
    ),
    ...(hasReport ? missingTests : []).map(
      ({ title, path, line }): Problem => ({
        rule: 'trace/unknown-test',
        message: `A task is verified by "${title}", and no test of that title ran.`,
        fix: 'Correct the title, or write the test.',
        path,
        line,
      }),
    ),
    ...(change.policy.trace.oneToOne ? oneToOneProblems(proofs) : []),
  ];
  const proven = proofs.filter(
    ({ spec, tasks, tests }) =>
      (tasks.length > 0 || !isOwnSpec(spec)) && tests.length > 0 && tests.every(({ status }) => status === 'passed'),
  );
  return {
    summary: `${proven.length} of ${plural(proofs.length, 'criterion', 'criteria')} traced to a task and a passing test`,
    problems,
    notChecked: toolsNotChecked(specs.tools),
  };
}

/** What is wrong with spec.md by itself. */
export function specProblems({ run, criteria, unread }: Spec): Problem[] {
  const path = runFile(run, 'spec.md');
  if (criteria.length === 0) {
    const fix = 'Write each as a list item: `- AC-1: WHEN ... THE SYSTEM SHALL ...`.';
    return [{ rule: 'trace/no-criteria', message: 'The spec has no criteria.', fix, path }];
  }
  const seen = new Set<string>();
  const problems = unread.map(
    (line): Problem => ({
      rule: 'trace/unreadable-spec',
      message: `Line ${line} looks like a criterion and is not read as one, so nothing would be held to it.`,
      fix: 'Write it as a list item with a whole number: `- AC-1: WHEN ... THE SYSTEM SHALL ...`.',
      path,
      line,
    }),
  );
  for (const { id, text, line } of criteria) {
    const where = { path, line, content: text };
    if (seen.has(id)) {
      problems.push({
        rule: 'trace/duplicate-id',
        message: `${id} is defined twice.`,
        fix: 'Give each criterion its own number.',
        ...where,
      });
    }
    if (!isEars(text)) {
      const fix =
        'Write it as `WHEN <trigger> THE SYSTEM SHALL <response>`, or with WHILE, WHERE, IF ... THEN, or no condition.';
      problems.push({ rule: 'trace/not-ears', message: `${id} is not an EARS sentence.`, fix, ...where });
    }
    seen.add(id);
  }
  return problems;
}

/** What is wrong between spec.md and tasks.md. */
export function taskProblems(spec: Spec): Problem[] {
  const problems: Problem[] = [];
  const covered = new Set(spec.tasks.flatMap((task) => criteriaOf(task, spec).map(({ id }) => id)));
  for (const { id, text, line } of spec.criteria.filter((criterion) => !covered.has(criterion.id))) {
    const fix = `Add a task to tasks.md that names it: \`- T-${spec.tasks.length + 1}: ... (${id})\`.`;
    problems.push({
      rule: 'trace/no-task',
      message: `${id} has no task.`,
      fix,
      path: runFile(spec.run, 'spec.md'),
      line,
      content: text,
    });
  }
  for (const task of spec.tasks) {
    const where = { path: runFile(spec.run, 'tasks.md'), line: task.line };
    if (task.covers.length === 0) {
      const fix = 'Name the criteria that it serves, as in `(AC-1)`, or remove it.';
      problems.push({ rule: 'trace/loose-task', message: `${task.id} names no criterion.`, fix, ...where });
    }
    for (const tag of task.covers.filter((candidate) => resolveTag(candidate, spec) === undefined)) {
      const message = `${task.id} names ${tagName(tag)}, and the spec has no such criterion.`;
      problems.push({
        rule: 'trace/unknown-criterion',
        message,
        fix: 'Correct the id, or add the criterion to spec.md.',
        ...where,
      });
    }
  }
  return problems;
}

function testProblems(proof: Proof, hasReport: boolean): Problem[] {
  const { spec, criterion, tests } = proof;
  const { id, text, line } = criterion;
  if (tests.length === 0) {
    if (!isOwnSpec(spec)) return [unprovenClaim(proof, spec)];
    const number = runNumber(spec.run);
    const tag = number === undefined || id.includes('.') ? id : id.replace('-', `-${number}.`);
    const fix = hasReport
      ? `Put ${tag} in the name of a test that runs, or in a comment directly above it. A bare ${id} counts only on a new or changed test.`
      : 'Mend what the done gate reports; no test was seen to run.';
    const message = `${id} has no test that ran. A tag in a loose comment, or on a test that is commented out, proves nothing.`;
    return [{ rule: 'trace/no-test', message, fix, path: runFile(spec.run, 'spec.md'), line, content: text }];
  }
  return tests
    .filter(({ status }) => status !== 'passed')
    .map((test) => ({
      rule: 'trace/test-not-passed',
      message: `${id} is not proven: its test "${fullTitle(test)}" ${test.status === 'skipped' ? 'was skipped' : 'failed'}.`,
      fix:
        test.status === 'skipped'
          ? 'Let the test run: remove its skip or todo, and any `.only` beside it.'
          : 'Make the test pass.',
      path: test.file,
      line: test.line,
      content: text,
    }));
}

function oneToOneProblems(proofs: readonly Proof[]): Problem[] {
  const owners = new Map<object, number>();
  for (const item of proofs.flatMap(({ tasks, tests }) => [...tasks, ...tests]))
    owners.set(item, (owners.get(item) ?? 0) + 1);
  const shared = (item: object): boolean => (owners.get(item) ?? 0) > 1;
  return proofs.flatMap(({ spec, criterion, tasks, tests }): Problem[] => {
    const faults = [
      tasks.length > 1 && `has ${tasks.length} tasks`,
      tests.length > 1 && `has ${tests.length} tests`,
      tasks.some(shared) && 'shares a task',
      tests.some(shared) && 'shares a test',
    ].filter((fault) => fault !== false);
    if (faults.length === 0) return [];
    return [
      {
        rule: 'trace/not-one-to-one',
        message: `${criterion.id} ${listSome(faults)}, and the policy asks for one task and one test of its own.`,
        fix: 'Split or merge criteria until each has exactly one of both.',
        path: isOwnSpec(spec) ? runFile(spec.run, 'spec.md') : spec.paths.get(criterion),
        line: criterion.line,
      },
    ];
  });
}
