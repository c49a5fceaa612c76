import type { Change } from '../../facts/change.js';
import { readChangedLines } from '../../facts/changed-lines.js';
import { passesByKey, whyNotGreen } from '../../facts/colour.js';
import { readConduct } from '../../facts/conduct/read.js';
import { judgeExtras } from '../../gates/done.js';
import { joinJudgements } from '../../gates/gate.js';
import { grade } from '../../gates/grade.js';
import { RULES } from '../../model/rules.js';
import { listSome } from '../../model/words.js';
import { planChecks } from '../../testrun/checks.js';
import type { TestRun } from '../../testrun/types.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';
import { lostTests } from '../lost-tests.js';
import { redSoFar } from '../next.js';
import { observe } from '../observe.js';
import { describeProblem, type Ruling } from './ruling.js';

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

/** What verify would hold against the role's own files, said while it can still mend them. */
async function objectionsToConduct(
  { policy, request, branch }: StageContext,
  change: Change,
  draft: Draft,
): Promise<string[]> {
  const own = new Set(draft.writes.map(({ path }) => path));
  const problems = (await readConduct(change)).filter(({ path = '' }) => own.has(path));
  const waivers = (problems.length > 0 && (await request.waivers?.(branch.name))) || [];
  const { findings } = grade('integrity', { summary: '', problems }, { policy, strict: true, waivers });
  return findings
    .filter(({ severity }) => severity === 'error')
    .map(
      (finding) => `${describeProblem(finding)} If it must stay, submit \`blocked\`: a person can waive ${finding.id}.`,
    );
}

export async function requireGreen(context: StageContext, draft: Draft): Promise<Ruling> {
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
    objections.push(
      ...traceProblems.map(describeProblem),
      ...(await objectionsOfPolicy(context, change, run)),
      ...(await objectionsToConduct(context, change, draft)),
    );
  }
  return { objections, seen: { result: 'green', tests: { red: [], green: wanted } } };
}
