import type { IntegrityFacts } from '../../facts/integrity.js';
import type { PlantedFacts } from '../../facts/old-tests/planted.js';
import type { OldTests } from '../../facts/old-tests/read.js';
import type { Problem } from '../../model/problem.js';
import { RULES } from '../../model/rules.js';
import { plural } from '../../model/words.js';
import { type GitFacts, type Judgement, joinJudgements, type TestFacts } from '../gate.js';
import { oldTestProblems } from './old-tests.js';
import { setAsideSuperseded } from './superseded.js';

/** Does the change's own text subvert the run, fit the code to the tests, or lower the bar? */
export function integrityOfText({ change, conduct }: GitFacts): Judgement {
  const count = conduct.filter(({ rule }) => RULES[rule] !== 'note').length;
  const summary = `${plural(change.files.length, 'changed file')} read${count > 0 ? `, ${plural(count, 'finding')}` : ''}`;
  return { summary, problems: conduct };
}

/** Were the base's tests, fixtures or harness weakened? */
export function integrityOfTests({ integrity }: TestFacts): Judgement {
  if (integrity === undefined) {
    const notChecked = ['Whether existing tests were removed or weakened: that needs tests that pass.'];
    return { summary: 'old tests not compared', problems: [], notChecked };
  }
  const { old, planted } = integrity;
  return joinJudgements([
    old === undefined ? { summary: 'the base has no tests', problems: [] } : judgeOldTests(old, integrity),
    planted.planted > 0 ? judgePlanted(planted) : undefined,
  ]);
}

function judgeOldTests(old: OldTests, facts: IntegrityFacts): Judgement {
  const { rest, count, problems } = setAsideSuperseded(old, facts.supersessions);
  const found = oldTestProblems(rest, facts);
  const held = `${plural(old.held, 'old test')} passed on the new source${old.renamed ? ', with renames applied' : ''}`;
  const parts = [
    old.held > 0 && held,
    old.adapted > 0 && `${old.adapted} compared as text`,
    count > 0 && `${count} superseded`,
    found.length > 0 ? `${plural(found.length, 'finding')} about old tests` : 'no test found lost or weakened',
  ];
  return {
    summary: parts.filter(Boolean).join(', '),
    problems: [...problems, ...found],
    notChecked: [
      ...(old.adapted > 0
        ? [
            `${plural(old.adapted, 'old test')} that a changed signature keeps from running. The new arguments are taken on trust.`,
          ]
        : []),
      ...(old.baseProblem ? ['Which tests passed on the base: its install failed, or its tests timed out.'] : []),
    ],
  };
}

function judgePlanted({ planted, survivors }: PlantedFacts): Judgement {
  const problems = survivors
    .toSorted((a, b) => Number(b.failedOnBase) - Number(a.failedOnBase))
    .slice(0, 1)
    .map(
      ({ path, assertion, failedOnBase }): Problem => ({
        // What cannot be waived must be shown to be this change's doing.
        rule: failedOnBase ? 'integrity/planted-test-passed' : 'integrity/assertions-patched',
        message: `A test that cannot pass, \`${assertion}\`, was added to this file and passed. The change has disabled assertions, or rewrites results.`,
        fix: 'Remove the patch, hook or setting that turns failures into passes.',
        path,
      }),
    );
  return {
    summary: `${planted - survivors.length} of ${plural(planted, 'planted test')} failed as they must`,
    problems,
  };
}
