import { resolve } from 'node:path';
import picomatch from 'picomatch';
import { type EvalTask, readTasks, TASK_KINDS } from '../../forge/eval/task.js';
import { packageFile } from '../../forge/model/assets.js';
import { ForgeError } from '../../forge/model/errors.js';
import { listSome } from '../../forge/model/words.js';
import { openSandbox } from '../../forge/sandbox/bubblewrap.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import type { CommandRunner } from '../../forge/sandbox/runner.js';
import type { Terminal } from '../terminal.js';

export interface TaskOptions {
  tasks?: string[];
  only?: string[];
  skip?: string[];
  sandbox: boolean;
  json?: boolean;
}

export function chooseTasks({ tasks: folders, only, skip = [] }: TaskOptions, cwd: string): EvalTask[] {
  const all = readTasks(folders?.map((folder) => resolve(cwd, folder)) ?? [packageFile('workspaces/tasks')]);
  const matching = (glob: string): EvalTask[] => {
    const found = all.filter(({ id, kind }) => kind === glob || (glob !== '' && picomatch.isMatch(id, glob)));
    if (found.length > 0) return found;
    const names = listSome(all.map(({ id }) => id));
    throw new ForgeError(`No task matches "${glob}".`, `Name one of ${names}, or a kind: ${TASK_KINDS.join(', ')}.`);
  };
  const [wanted, unwanted] = [only?.flatMap(matching) ?? all, skip.flatMap(matching)];
  const chosen = all.filter((task) => wanted.includes(task) && !unwanted.includes(task));
  if (chosen.length === 0) throw new ForgeError('--skip leaves no task.', 'Skip fewer.');
  return chosen;
}

/** A global install lies in a system folder, which the sandbox shows, and with it the `answers` unless they are named. */
export async function chooseRunner(
  { sandbox }: Pick<TaskOptions, 'sandbox'>,
  { env, cwd }: Terminal,
  answers: readonly string[],
): Promise<CommandRunner> {
  return sandbox ? openSandbox(env, cwd, [...new Set(answers)]) : hostRunner(env);
}
