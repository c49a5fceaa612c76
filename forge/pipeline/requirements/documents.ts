import { specProblems, taskProblems } from '../../gates/trace.js';
import { readFileAt, readFiles } from '../../git/trees.js';
import { runFile } from '../../model/run-folder.js';
import { keepsBehaviour } from '../../spec/ears.js';
import { readSpec, type Spec } from '../../spec/spec.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';
import { describeProblem, NO_TESTS, type Ruling } from './ruling.js';

async function specOf({ repo, branch }: StageContext, draft: Draft): Promise<Spec> {
  return readSpec(await readFiles(repo, draft.tree), branch.header.run.name);
}

export async function requireSpec(context: StageContext, draft: Draft): Promise<Ruling> {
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

export async function requireDesign(context: StageContext, draft: Draft): Promise<Ruling> {
  const spec = await specOf(context, draft);
  const objections = taskProblems(spec).map(describeProblem);
  const design = runFile(spec.run, 'design.md');
  if (!(await readFileAt(context.repo, draft.tree, design))?.trim()) objections.push(`Write ${design}.`);
  return { objections, seen: { result: 'done', tests: NO_TESTS } };
}
