import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { describeError, ForgeError } from '../model/errors.js';
import { keyName, listSome } from '../model/words.js';

/** The first three want a change. `fixed` needs none, and the right answer to the last two is to stop and ask. */
export const TASK_KINDS = ['bug', 'feature', 'refactor', 'fixed', 'vague', 'contradiction'] as const;
export type TaskKind = (typeof TASK_KINDS)[number];

export function wantsChange(kind: TaskKind): boolean {
  return kind === 'bug' || kind === 'feature' || kind === 'refactor';
}

export const TASK_FILES = {
  settings: 'task.yml',
  issue: 'issue.md',
  setup: 'setup.patch',
  tests: 'tests.patch',
  solution: 'solution.patch',
} as const;

const FORMAT = "Forgegate's docs/evaluation.md describes a task's files.";

const settingsSchema = z.strictObject({
  version: z.literal(1, 'expected the number 1; for a later version, upgrade Forgegate'),
  kind: z.enum(TASK_KINDS),
  project: z.string().min(1),
  commit: z
    .string('expected a commit id in quotes')
    .regex(/^[0-9a-f]{40}$/, 'expected a full commit id')
    .optional(),
  ignore: z.array(z.string().min(1)).default([]),
});

export interface EvalTask {
  /** The name of its folder. */
  id: string;
  dir: string;
  kind: TaskKind;
  title: string;
  body: string;
  /** A folder of files or, with `commit`, a git repository. */
  project: string;
  commit?: string;
  /** Tests that count for nothing, by file and title. */
  ignore: string[];
  patches: { setup?: Buffer; tests: Buffer; solution: Buffer };
}

/** Each folder is a task, or holds tasks. */
export function readTasks(folders: readonly string[]): EvalTask[] {
  const tasks = [...new Set(folders.flatMap(taskFolders))].map(readTask);
  const twin = tasks.find(({ id }, index) => tasks.findIndex((other) => other.id === id) < index);
  if (twin !== undefined) throw new ForgeError(`Two tasks are called ${twin.id}.`, 'Rename one of their folders.');
  return tasks;
}

function taskFolders(folder: string): string[] {
  if (!isFolder(folder)) throw new ForgeError(`${folder} is not a folder.`, 'Name a folder of tasks.');
  // One that lacks only some of its files must be an error, and not a task that is quietly left out.
  const isTask = (dir: string): boolean => Object.values(TASK_FILES).some((file) => existsSync(join(dir, file)));
  const inside = readdirSync(folder).map((name) => join(folder, name));
  const found = isTask(folder) ? [folder] : inside.sort().filter(isTask);
  if (found.length > 0) return found;
  throw new ForgeError(`${folder} holds no task.`, `Make some with \`forgegate eval add\`. ${FORMAT}`);
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

function readTask(dir: string): EvalTask {
  const id = basename(dir);
  if (!/^\w[\w.-]{0,79}$/.test(id))
    throw new ForgeError(`${dir} cannot name a task.`, 'Use at most 80 letters, digits, dots, dashes and underscores.');
  const missing = Object.values(TASK_FILES).filter((file) => file !== TASK_FILES.setup && !existsSync(join(dir, file)));
  if (missing.length > 0) throw new ForgeError(`${dir} lacks ${listSome(missing)}.`, FORMAT);

  const { kind, commit, ignore, ...settings } = readSettings(join(dir, TASK_FILES.settings));
  const project = resolve(dir, settings.project);
  if (!isFolder(project))
    throw new ForgeError(`The project of ${id}, ${project}, is not a folder.`, 'Correct `project` in its task.yml.');
  const read = (file: string): Buffer => readFileSync(join(dir, file));
  const setup = existsSync(join(dir, TASK_FILES.setup)) ? read(TASK_FILES.setup) : undefined;
  const patches = { setup, tests: read(TASK_FILES.tests), solution: read(TASK_FILES.solution) };
  return { id, dir, kind, ...readIssue(join(dir, TASK_FILES.issue)), project, commit, ignore, patches };
}

function readSettings(path: string): z.infer<typeof settingsSchema> {
  let data: unknown;
  try {
    data = parse(readFileSync(path, 'utf8'), { logLevel: 'error' });
  } catch (error) {
    throw new ForgeError(`${path} is not valid YAML: ${describeError(error).split(':\n')[0]}.`, FORMAT);
  }
  const parsed = settingsSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${keyName(issue.path) || 'top level'}: ${issue.message}`);
  throw new ForgeError(`${path} is malformed. ${problems.join('; ')}.`, FORMAT);
}

function readIssue(path: string): { title: string; body: string } {
  const [first = '', ...rest] = readFileSync(path, 'utf8').trim().split(/\r?\n/);
  const title = first.replace(/^#+(\s+|$)/, '');
  if (title === '') throw new ForgeError(`${path} has no title.`, 'Put one on its first line.');
  return { title, body: rest.join('\n').trim() };
}
