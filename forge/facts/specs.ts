import type { FileTree } from '../model/files.js';
import { parseRunFile, runFile, runNumber } from '../model/run-folder.js';
import type { Criterion } from '../spec/criteria.js';
import { type Tag, tagName } from '../spec/tags.js';
import type { SpecTask } from '../spec/tasks.js';

export interface Spec {
  run: string;
  criteria: Criterion[];
  tasks: SpecTask[];
}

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
  return { runs, judged: await Promise.all(runs.filter((run) => touched.has(run)).map((run) => readSpec(files, run))) };
}

async function readSpec(files: FileTree, run: string): Promise<Spec> {
  // Most changes hold no spec, and should not wait for a Markdown parser to load.
  const [{ readCriteria }, { readTasks }] = await Promise.all([
    import('../spec/criteria.js'),
    import('../spec/tasks.js'),
  ]);
  const [spec = '', tasks = ''] = await Promise.all(
    ['spec.md', 'tasks.md'].map((file) => files.read(runFile(run, file))),
  );
  return { run, criteria: readCriteria(spec), tasks: readTasks(tasks) };
}

/** The criterion of `spec` that a tag names, and whether it names it by the run's number. */
export function resolveTag(tag: Tag, spec: Spec): { criterion: Criterion; qualified: boolean } | undefined {
  const find = (id: string): Criterion | undefined => spec.criteria.find((criterion) => criterion.id === id);
  const byRun = tag.second !== undefined && tag.first === runNumber(spec.run) ? find(`AC-${tag.second}`) : undefined;
  if (byRun !== undefined) return { criterion: byRun, qualified: true };
  const criterion = find(tagName(tag));
  return criterion && { criterion, qualified: false };
}
