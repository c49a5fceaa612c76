import type { FileTree } from '../model/files.js';
import { runFile } from '../model/run-folder.js';
import { type Criterion, readCriteria } from './criteria.js';
import { readTasks, type SpecTask } from './tasks.js';

export interface Spec {
  run: string;
  criteria: Criterion[];
  tasks: SpecTask[];
}

/** A missing file reads as an empty one: the trace gate says what that lacks. */
export async function readSpec(files: FileTree, run: string): Promise<Spec> {
  const [spec = '', tasks = ''] = await Promise.all(
    ['spec.md', 'tasks.md'].map((file) => files.read(runFile(run, file))),
  );
  return { run, criteria: readCriteria(spec), tasks: readTasks(tasks) };
}
