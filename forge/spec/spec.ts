import type { FileTree } from '../model/files.js';
import { runFile } from '../model/run-folder.js';
import { type Criterion, ownCriteria } from './criteria.js';
import { readLines } from './markdown.js';
import { readTasks, type SpecTask } from './tasks.js';

export interface Spec {
  run: string;
  criteria: Criterion[];
  /** Lines that promise something under an id, in a form that is not read as a criterion. */
  unread: number[];
  tasks: SpecTask[];
}

/** A missing file reads as an empty one: the trace gate says what that lacks. */
export async function readSpec(files: FileTree, run: string): Promise<Spec> {
  const [spec = '', tasks = ''] = await Promise.all(
    ['spec.md', 'tasks.md'].map((file) => files.read(runFile(run, file))),
  );
  const lines = readLines(spec);
  const criteria = ownCriteria(lines);
  const read = new Set(criteria.map(({ line }) => line));
  const unread = lines
    .filter(({ text, line }) => !read.has(line) && /^\W*AC-\d.*\bSHALL\b/.test(text))
    .map(({ line }) => line);
  return { run, criteria, unread, tasks: readTasks(tasks) };
}
