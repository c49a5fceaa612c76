import { runNumber } from '../model/run-folder.js';
import { fullTitle, type TestCase, testKey } from '../model/tests.js';
import type { Criterion } from '../spec/criteria.js';
import type { Spec } from '../spec/spec.js';
import { findCommentTags, findTags, type Tag, tagName } from '../spec/tags.js';
import type { SpecTask } from '../spec/tasks.js';
import { resolveTag, type SpecSet } from './specs.js';
import type { TestSources } from './test-sources.js';

export interface Proof {
  spec: Spec;
  criterion: Criterion;
  tasks: SpecTask[];
  /** Only cases that the runner reported, so a test that exists only as text is never here. */
  tests: TestCase[];
}

export interface Trace {
  proofs: Proof[];
  /** Tags on new or changed tests that name no criterion. */
  strayTags: { tag: string; test: TestCase }[];
}

/** The one place that decides which test proves which criterion. */
export async function traceCriteria(specs: SpecSet, tests: readonly TestCase[], sources: TestSources): Promise<Trace> {
  const proofs = new Map<Criterion, Proof>();
  for (const spec of specs.judged) {
    for (const criterion of spec.criteria) proofs.set(criterion, { spec, criterion, tasks: [], tests: [] });
    for (const task of spec.tasks) {
      const named = task.verifiedBy.flatMap((title) => testsTitled(title, tests));
      for (const criterion of criteriaOf(task, spec)) {
        proofs.get(criterion)?.tasks.push(task);
        proofs.get(criterion)?.tests.push(...named);
      }
    }
  }

  const runsNumbered = (number: string): string[] => specs.runs.filter((run) => runNumber(run) === number);
  const resolve = (tag: Tag): { criterion: Criterion; qualified: boolean }[] =>
    specs.judged.flatMap((spec) => resolveTag(tag, spec) ?? []);
  const strayTags: Trace['strayTags'] = [];
  for (const reported of tests) {
    const source = await sources.of(reported);
    for (const tag of [...findTags(fullTitle(reported)), ...source.comments.flatMap(findCommentTags)]) {
      const namesRun = tag.second !== undefined && runsNumbered(tag.first).length > 0;
      let matches = resolve(tag);
      if (matches.length === 0 && tag.inIdentifier && !namesRun) matches = resolve({ ...tag, second: undefined });
      for (const { criterion, qualified } of matches) {
        // Older tests carry the same bare tags from older specs, and so can tests of an earlier run on the same issue.
        const unambiguous = qualified && runsNumbered(tag.first).length === 1;
        if (unambiguous || source.change === 'changed') proofs.get(criterion)?.tests.push(reported);
      }
      const namesOlderRun =
        namesRun && runsNumbered(tag.first).some((run) => !specs.judged.some((spec) => spec.run === run));
      if (matches.length === 0 && source.change === 'changed' && !namesOlderRun) {
        strayTags.push({ tag: tagName(tag), test: { ...reported, line: source.line } });
      }
    }
  }
  return { proofs: [...proofs.values()].map((proof) => ({ ...proof, tests: [...new Set(proof.tests)] })), strayTags };
}

export function criteriaOf(task: SpecTask, spec: Spec): Criterion[] {
  return [...new Set(task.covers.flatMap((tag) => resolveTag(tag, spec)?.criterion ?? []))];
}

/** Whole titles only: a prefix or a fragment would let one test stand in for another. */
export function testsTitled(title: string, tests: readonly TestCase[]): TestCase[] {
  return tests.filter((test) =>
    [
      test.name,
      fullTitle(test),
      testKey(test),
      [...test.suite, test.name].join(' '),
      `${test.file}::${test.name}`,
    ].includes(title),
  );
}
