import type { Proof } from '../facts/proofs.js';
import { spelled } from '../facts/tool-links.js';
import type { ClaimedSpec, ToolSpecs } from '../facts/tool-specs.js';
import type { Problem } from '../model/problem.js';
import { fullTitle } from '../model/tests.js';
import { clip, listSome, plural } from '../model/words.js';
import type { Criterion } from '../spec/criteria.js';
import { specName } from '../spec/locations.js';

/** What is wrong with the specs of Kiro, Spec Kit and OpenSpec, before any test is looked at. Only claims can be. */
export function toolProblems({ touched, unreadable }: ToolSpecs): Problem[] {
  return [
    ...unreadable.map(
      ({ folder, error }): Problem => ({
        rule: 'trace/unreadable-spec',
        message: `${error.message} What the change claims in it is unknown.`,
        fix: error.fix,
        path: folder,
      }),
    ),
    ...touched.flatMap((spec) => (spec.criteria.length > 0 ? [...repeats(spec), ...unknown(spec)] : noCriteria(spec))),
  ];
}

function noCriteria({ ticked, sources, retires, tool, withdrawn, folder }: ClaimedSpec): Problem[] {
  // A task list may stand alone, and a change may only remove requirements.
  if (ticked.length === 0 || retires || (sources.length === 0 && withdrawn.length === 0)) return [];
  return [
    {
      rule: 'trace/no-criteria',
      message: 'The change ticks tasks of a spec in which no criterion was found.',
      fix: `Write the criteria as ${tool}'s template does. \`forgegate inspect\` shows what is read.`,
      path: sources[0] ?? folder,
    },
  ];
}

function repeats({ criteria, claims, paths }: ClaimedSpec): Problem[] {
  const seen = new Set<string>();
  return criteria.flatMap((criterion): Problem[] => {
    const { id, text, line } = criterion;
    const path = paths.get(criterion);
    const repeated = seen.has(`${path} ${id}`);
    seen.add(`${path} ${id}`);
    if (!repeated || !claims.has(criterion)) return [];
    const fix = 'Give each criterion an id of its own.';
    return [{ rule: 'trace/duplicate-id', message: `${id} is defined twice.`, fix, path, line, content: text }];
  });
}

function unknown(spec: ClaimedSpec): Problem[] {
  return spec.ticked.flatMap(({ citations, text, line }) =>
    citations
      .flatMap(({ key, last }) => (last === undefined ? [key] : [key, last]))
      .filter((key) => spec.register.cited({ key }).length === 0)
      .flatMap((key) => spelled(key, spec))
      .map(
        (id): Problem => ({
          rule: 'trace/unknown-criterion',
          message: `The ticked task "${clip(text, 60)}" names ${id}, and the spec has no such criterion.`,
          fix: 'Correct the id, or add the criterion to the spec.',
          path: spec.tasks,
          line,
        }),
      ),
  );
}

/** A criterion that the change claims, with no test that is known to be its own. */
export function unprovenClaim({ criterion, doubtful }: Proof, spec: ClaimedSpec): Problem {
  const { id, text, line } = criterion;
  const where = { path: spec.paths.get(criterion), line, content: text };
  const feature = `\`Feature: ${specName(spec.folder)}\``;
  const [older] = doubtful;
  if (older !== undefined && doubtful.every(({ status }) => status === 'passed')) {
    return {
      rule: 'trace/ambiguous-tag',
      message: `${id} is named only by older tests, such as "${fullTitle(older)}", which may be another spec's.`,
      fix: `Add ${feature} to the comment of the test that proves it.`,
      ...where,
    };
  }
  const cause = spec.claims.get(criterion)?.boxes.length ? 'ticks a task that cites' : 'finishes the tasks for';
  return {
    rule: 'trace/no-test',
    message: `The change ${cause} ${id}, which has no test that ran.`,
    fix:
      `Put \`${tagFor(criterion, spec)}\` in the title of a test that runs, or in a comment directly above it. ` +
      `Add ${feature} if the test is an older one, or if two specs share the id. Or untick the task.`,
    ...where,
  };
}

function tagFor({ id }: Criterion, { register: { notation } }: ClaimedSpec): string {
  return { coded: id, numbered: `Requirement ${id}`, named: `Requirement: ${id}` }[notation.kind];
}

/** All that the change does to these specs and that no test is asked to prove. */
export function toolsNotChecked({ touched, removed }: ToolSpecs): string[] {
  const notes = touched.flatMap(({ folder, criteria, claims, ticked, withdrawn, register, stories }) => {
    const ids = (some: readonly Criterion[]): string => listSome(some.map(({ id }) => id));
    const count = (some: readonly Criterion[]): string => plural(some.length, 'criterion', 'criteria');
    const unclaimed = criteria.filter((criterion) => !claims.has(criterion));
    const loose = ticked.filter(
      (box) =>
        !box.citations.some((citation) => register.cited(citation).length > 0) &&
        !box.stories.some((story) => stories.get(story)?.length),
    );
    return [
      criteria.length === 0 && 'no criterion was found in it',
      unclaimed.length > 0 && `${count(unclaimed)} that the change does not claim (${ids(unclaimed)})`,
      loose.length > 0 && `${plural(loose.length, 'ticked task')} citing no criterion`,
      withdrawn.length > 0 && `${count(withdrawn)} reworded or removed (${ids(withdrawn)})`,
    ].flatMap((note) => (note === false ? [] : [`The spec ${folder}: ${note}.`]));
  });
  return [...notes, ...removed.map((folder) => `The spec ${folder}: the change removes it.`)];
}
