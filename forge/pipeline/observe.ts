import { type Change, readChange } from '../facts/change.js';
import { redTests } from '../facts/colour.js';
import { type Proof, traceCriteria } from '../facts/proofs.js';
import { readSpecs } from '../facts/specs.js';
import { failedBefore } from '../facts/test-results.js';
import { TestSources } from '../facts/test-sources.js';
import { trace } from '../gates/trace.js';
import type { Problem } from '../model/problem.js';
import { type TestCase, testKey } from '../model/tests.js';
import type { TestRun } from '../testrun/types.js';
import type { StageContext } from './context.js';
import type { Draft } from './desk.js';
import { redSoFar } from './next.js';

/** What the controller sees when it runs the tests on a draft. */
export interface Observation {
  change: Change;
  run: TestRun;
  tests: TestCase[];
  proofs: Proof[];
  /** Red on the base as well, and nothing to do with this run. */
  excused: Set<TestCase>;
  /** The other red tests. */
  red: TestCase[];
  /** Tests of the base's that this run has edited. */
  edited: TestCase[];
  /** What the trace gate would say at verify, were every red test green. */
  traceProblems: Problem[];
}

export async function observe(context: StageContext, draft: Draft): Promise<Observation> {
  const { repo, bench, branch, setup, baseline, baseTip } = context;
  const change = await readChange(repo, { base: baseTip, head: draft.commit });
  const specs = await readSpecs(
    change.headFiles,
    change.files.map(({ path }) => path),
    change.mergeBaseFiles,
  );
  const sources = await TestSources.read(change, context.classify, true);
  const run = await bench.test(draft.commit, setup);
  const tests = run.report?.tests ?? [];
  const traced = await traceCriteria(specs, tests, sources);

  const own = new Set([...redSoFar(branch.steps), ...traced.proofs.flatMap((proof) => proof.tests.map(testKey))]);
  const untouched: TestCase[] = [];
  for (const test of redTests(run)) {
    if (!own.has(testKey(test)) && (await sources.of(test)).change === 'unchanged') untouched.push(test);
  }
  const excused = new Set(failedBefore(untouched, redTests(baseline)));

  const old = new Set(baseline.report?.tests.map(testKey));
  const edited: TestCase[] = [];
  for (const test of tests)
    if (old.has(testKey(test)) && (await sources.of(test)).change === 'changed') edited.push(test);

  const mended = new Map(redTests(run).map((test): [TestCase, TestCase] => [test, { ...test, status: 'passed' }]));
  const proofs = traced.proofs.map((proof) => ({
    ...proof,
    tests: proof.tests.map((test) => mended.get(test) ?? test),
  }));
  const results = { runs: [run], alreadyFailing: excused, flaky: [] };
  const traceProblems = trace({
    change,
    specs,
    results,
    checks: [],
    changedLines: [],
    trace: { ...traced, proofs },
  }).problems;
  return {
    change,
    run,
    tests,
    proofs: traced.proofs,
    excused,
    edited,
    red: redTests(run).filter((test) => !excused.has(test)),
    traceProblems,
  };
}
