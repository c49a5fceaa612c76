import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { readPolicy } from '../facts/change.js';
import { applyChanges, editTree } from '../git/edit-tree.js';
import { type FileChange, listChanges } from '../git/history.js';
import { makePatch } from '../git/patch.js';
import type { Repository } from '../git/repository.js';
import { readFileAt, readFiles } from '../git/trees.js';
import { parsePolicy } from '../policy/load.js';
import { belongsToTests, isDocument, pathClassifier } from '../policy/path-kinds.js';
import { DEFAULT_POLICY, POLICY_PATH } from '../policy/schema.js';
import { type EvalTask, TASK_FILES, type TaskKind } from './task.js';

/** A change as it landed on the base branch. */
export interface Landed {
  id: string;
  before: string;
  after: string;
  title: string;
  body: string;
}

/** The change's tests become the hidden ones, and its source the solution. Gives the reason when it lacks either. */
export async function splitChange(
  repo: Repository,
  { before, after }: Pick<Landed, 'before' | 'after'>,
): Promise<EvalTask['patches'] | string> {
  const lent = (await readFileAt(repo, before, POLICY_PATH)) === undefined ? await lentPolicy(repo) : undefined;
  const project = await editTree(repo, before, lent === undefined ? {} : { [POLICY_PATH]: lent });
  const policy = await readPolicy(await readFiles(repo, project));
  const classify = pathClassifier(policy);
  const changes = await listChanges(repo, before, after);
  const tests = changes.filter(({ path }) => belongsToTests(policy, path, classify(path)));
  const source = changes.filter(({ path }) => classify(path) === 'source');
  if (tests.every(({ status }) => status === 'deleted')) return 'It adds or changes no test.';
  if (source.every(({ path }) => isDocument(path))) return 'It changes no source.';

  // No agent may add a dependency, so it starts with those that the change needed.
  const harness = changes.filter(
    (change) => classify(change.path) === 'harness' && !tests.includes(change) && !/^\.github\//i.test(change.path),
  );
  const start = await applyChanges(repo, project, harness);
  const patchOf = async (part: FileChange[]): Promise<Buffer> =>
    makePatch(repo, start, await applyChanges(repo, start, part));
  const setup = harness.length > 0 || lent !== undefined ? await makePatch(repo, before, start) : undefined;
  return { setup, tests: await patchOf(tests), solution: await patchOf(source) };
}

/** For a commit from before the policy: how the project is tested today. Its other rules may not fit the old code. */
async function lentPolicy({ workTree }: Repository): Promise<string | undefined> {
  const text = await readFile(join(workTree as string, POLICY_PATH), 'utf8').catch(() => undefined);
  const policy = parsePolicy(text);
  const keys = (['test', 'paths', 'pipelines'] as const).filter(
    (key) => !isDeepStrictEqual(policy[key], DEFAULT_POLICY[key]),
  );
  return keys.length === 0 ? undefined : stringify(Object.fromEntries(keys.map((key) => [key, policy[key]])));
}

export function taskFrom(landed: Landed, patches: EvalTask['patches'], project: string, folder: string): EvalTask {
  const { id, title, body, before } = landed;
  return { id, dir: join(folder, id), kind: kindOf(title), title, body, project, commit: before, ignore: [], patches };
}

/** Only a label, since these three are graded alike. */
function kindOf(title: string): TaskKind {
  if (/^refactor/i.test(title)) return 'refactor';
  return /^(feat|add|support|allow|implement|introduce)/i.test(title) ? 'feature' : 'bug';
}

export async function writeTask({ dir, kind, project, commit, title, body, patches }: EvalTask): Promise<void> {
  const files = {
    [TASK_FILES.settings]: stringify({ version: 1, kind, project: relative(dir, project), commit }),
    [TASK_FILES.issue]: `${`# ${title}\n\n${body}`.trim()}\n`,
    [TASK_FILES.setup]: patches.setup,
    [TASK_FILES.tests]: patches.tests,
    [TASK_FILES.solution]: patches.solution,
  };
  await mkdir(dir, { recursive: true });
  for (const [name, content] of Object.entries(files))
    if (content !== undefined) await writeFile(join(dir, name), content, { flag: 'wx' });
}
