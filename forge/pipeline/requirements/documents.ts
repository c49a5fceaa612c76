import { specProblems, taskProblems } from '../../gates/trace.js';
import { editTree } from '../../git/edit-tree.js';
import { readFileAt, readFiles } from '../../git/trees.js';
import { runFile } from '../../model/run-folder.js';
import { plural } from '../../model/words.js';
import type { Criterion } from '../../spec/criteria.js';
import { keepsBehaviour } from '../../spec/ears.js';
import { readSpec, type Spec } from '../../spec/spec.js';
import type { StageContext } from '../context.js';
import { type Draft, draftOf } from '../desk.js';
import { isImplemented } from '../next.js';
import { objectionsToDropping } from './follow-up.js';
import { describeProblem, NO_TESTS, type Ruling } from './ruling.js';

async function specOf({ repo, branch }: StageContext, treeish: string): Promise<Spec> {
  return readSpec(await readFiles(repo, treeish), branch.header.run.name);
}

async function criteriaOfTheCode(context: StageContext): Promise<Criterion[]> {
  const commit = context.branch.commitOf('implement');
  return commit === undefined ? [] : (await specOf(context, commit)).criteria;
}

/** Tells the criteria that this run has implemented already, in the same words. They have been red once. */
export async function implementedCriteria(context: StageContext): Promise<(criterion: Criterion) => boolean> {
  const criteria = await criteriaOfTheCode(context);
  return ({ id, text }) => criteria.some((earlier) => earlier.id === id && earlier.text === text);
}

/** With no architect, each criterion is its own task. */
export async function withDerivedTasks(context: StageContext, draft: Draft): Promise<Draft> {
  const { repo, branch } = context;
  if (branch.pipeline.stages.includes('design')) return draft;
  const { run, criteria } = await specOf(context, draft.tree);
  const tasks = criteria.map(({ id }, index) => `- T-${index + 1}: Meet the criterion (${id})\n`);
  const text = tasks.length > 0 ? `# Tasks\n\n${tasks.join('')}` : null;
  return draftOf(repo, branch.tip, await editTree(repo, draft.tree, { [runFile(run, 'tasks.md')]: text }));
}

export async function requireSpec(context: StageContext, draft: Draft): Promise<Ruling> {
  const { pipeline, steps, header } = context.branch;
  const spec = await specOf(context, draft.tree);
  const objections = specProblems(spec).map(describeProblem);
  if (spec.criteria.some(({ id }) => id.includes('.')))
    objections.push('Number the criteria AC-1, AC-2 and so on, with no dots.');
  const changing = spec.criteria.filter(({ text }) => !keepsBehaviour(text));
  if (pipeline.change === 'refactor' && changing.length > 0) {
    objections.push(
      `A refactor changes no behaviour, so write ${changing.map(({ id }) => id).join(', ')} with SHALL CONTINUE TO. If behaviour must change, submit \`blocked\`: that needs another pipeline.`,
    );
  } else if (
    pipeline.change === 'behaviour' &&
    spec.criteria.length > 0 &&
    changing.length === 0 &&
    !isImplemented(steps)
  ) {
    objections.push(
      'Every criterion keeps present behaviour, so no test could be red. State what must change, or submit an honest stop, which can point to the refactor or docs pipeline.',
    );
  }
  objections.push(...objectionsToDropping(context, await criteriaOfTheCode(context), spec.criteria));
  const wasImplemented = await implementedCriteria(context);
  if (spec.criteria.filter((criterion) => !wasImplemented(criterion)).length > (pipeline.criteria ?? Infinity)) {
    objections.push(
      `The ${header.pipeline} pipeline takes at most ${plural(pipeline.criteria ?? 0, 'criterion', 'criteria')} at a time. If the task needs more, submit \`blocked\` and say that it needs the full pipeline.`,
    );
  }
  return { objections, seen: { result: 'done', tests: NO_TESTS } };
}

export async function requireDesign(context: StageContext, draft: Draft): Promise<Ruling> {
  const spec = await specOf(context, draft.tree);
  const objections = taskProblems(spec).map(describeProblem);
  const design = runFile(spec.run, 'design.md');
  if (!(await readFileAt(context.repo, draft.tree, design))?.trim()) objections.push(`Write ${design}.`);
  return { objections, seen: { result: 'done', tests: NO_TESTS } };
}
