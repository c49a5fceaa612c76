import { traceCriteria } from '../../forge/facts/proofs.js';
import { readSpecs } from '../../forge/facts/specs.js';
import { TestSources } from '../../forge/facts/test-sources.js';
import type { TestFacts } from '../../forge/gates/gate.js';
import { trace } from '../../forge/gates/trace.js';
import type { FileChange } from '../../forge/git/history.js';
import type { FileTree } from '../../forge/model/files.js';
import type { TestCase } from '../../forge/model/tests.js';
import { DEFAULT_POLICY } from '../../forge/policy/schema.js';
import { pathClassifier } from '../../forge/policy/scopes.js';

export type Files = Record<string, string>;
export type Case = Pick<TestCase, 'name'> & Partial<TestCase>;

const classify = pathClassifier(DEFAULT_POLICY);

export function treeOf(files: Files): FileTree {
  return { paths: Object.keys(files), read: async (path) => files[path] };
}

function changeOf(base: Files, head: Files) {
  const files = Object.keys({ ...base, ...head })
    .filter((path) => base[path] !== head[path])
    .map((path): FileChange => {
      const status = !(path in head) ? 'deleted' : path in base ? 'modified' : 'added';
      return { path, status, mode: '100644', objectId: '' };
    });
  return { files, mergeBaseFiles: treeOf(base), headFiles: treeOf(head), policy: DEFAULT_POLICY };
}

const reported = (test: Case): TestCase => ({ suite: [], status: 'passed', ...test });

export async function sourceOf(base: Files, head: Files, test: Case) {
  return (await TestSources.read(changeOf(base, head), classify, true)).of(reported(test), () => true);
}

/** The trace gate on two trees in memory, as if a runner had reported `cases`. */
export async function judged(base: Files, head: Files, cases: Case[] = []) {
  const change = changeOf(base, head);
  const tests = cases.map(reported);
  const paths = change.files.map(({ path }) => path);
  const specs = await readSpecs(change.headFiles, paths, change.mergeBaseFiles);
  const traced = await traceCriteria(specs, tests, await TestSources.read(change, classify, true));
  const results = { runs: [{ report: { tests, suiteErrors: [] } }] };
  const judgement = trace({ change, specs, results, trace: traced } as unknown as TestFacts);
  return {
    ...judgement,
    rules: judgement.problems.map(({ rule }) => rule),
    claimed: traced.proofs.map(({ criterion }) => criterion.id),
    proven: traced.proofs.filter((proof) => proof.tests.length > 0).map(({ criterion }) => criterion.id),
  };
}
