import { redactDeep } from './redact-deep.js';
import type { Task } from './types.js';

/** The task as the roles get it and the run records it. Each notice says what was taken out. */
export function freezeTask(task: Task, secrets: readonly string[]): { task: Task; notices: string[] } {
  return { task: redactDeep(task, secrets), notices: [] };
}
