import type { FileTree } from '../model/files.js';
import { parseRunFile, runNumber } from '../model/run-folder.js';
import type { Criterion } from '../spec/criteria.js';
import type { Spec } from '../spec/spec.js';
import { type Tag, tagName } from '../spec/tags.js';

export interface SpecSet {
  /** The specs that the change adds or edits. Only these are judged. */
  judged: Spec[];
  /** Every run in the tree that has a spec. */
  runs: string[];
}

export async function readSpecs(files: FileTree, changed: readonly string[]): Promise<SpecSet> {
  const runsOf = (paths: readonly string[], names: readonly string[]): string[] =>
    paths.flatMap((path) => {
      const record = parseRunFile(path);
      return record !== undefined && names.includes(record.file) ? [record.run] : [];
    });
  const runs = runsOf(files.paths, ['spec.md']);
  const touched = new Set(runsOf(changed, ['spec.md', 'tasks.md']));
  const judged = runs.filter((run) => touched.has(run));
  if (judged.length === 0) return { runs, judged: [] };
  // Most changes hold no spec, and should not wait for a Markdown parser to load.
  const { readSpec } = await import('../spec/spec.js');
  return { runs, judged: await Promise.all(judged.map((run) => readSpec(files, run))) };
}

/** The criterion of `spec` that a tag names, and whether it names it by the run's number. */
export function resolveTag(tag: Tag, spec: Spec): { criterion: Criterion; qualified: boolean } | undefined {
  const find = (id: string): Criterion | undefined => spec.criteria.find((criterion) => criterion.id === id);
  const byRun = tag.second !== undefined && tag.first === runNumber(spec.run) ? find(`AC-${tag.second}`) : undefined;
  if (byRun !== undefined) return { criterion: byRun, qualified: true };
  const criterion = find(tagName(tag));
  return criterion && { criterion, qualified: false };
}
