import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { readPolicy } from '../forge/facts/change.js';
import { findBase } from '../forge/git/base.js';
import { Repository } from '../forge/git/repository.js';
import { snapshotWorkTree } from '../forge/git/snapshot.js';
import { readFiles } from '../forge/git/trees.js';
import { ForgeError } from '../forge/model/errors.js';
import { type Explanation, explainPath } from '../forge/policy/explain.js';
import { POLICY_PATH } from '../forge/policy/schema.js';
import type { Paint } from '../forge/report/paint.js';
import { terminalLine } from '../forge/report/terminal.js';
import { printJson, type Terminal } from './terminal.js';

interface Answer extends Explanation {
  path: string;
  /** The rest then speaks of a new file directly in it. */
  folder: boolean;
  policy: { from: string; exists: boolean };
}

export async function explainCommand(
  given: string,
  options: { base?: string; json?: boolean },
  terminal: Terminal,
): Promise<number> {
  const repo = await Repository.open(terminal.cwd);
  let answer: Answer;
  try {
    const root = repo.workTree as string;
    const path = pathInRepository(given, terminal.cwd, root);
    const { base } = options;
    const tree = base === undefined ? (await snapshotWorkTree(repo, root)).tree : (await findBase(repo, base)).commit;
    const files = await readFiles(repo, tree);
    const policy = await readPolicy(files, base === undefined ? POLICY_PATH : `${POLICY_PATH} on ${base}`);
    const folder = path === '' || given.endsWith('/') || files.paths.some((file) => file.startsWith(`${path}/`));
    answer = {
      path: path || '.',
      folder,
      policy: { from: base ?? 'the working tree', exists: files.entries.has(POLICY_PATH) },
      ...explainPath(policy, folder ? `${path}${path && '/'}*` : path, files.entries.has(path)),
    };
  } finally {
    await repo.close();
  }
  if (options.json) printJson(terminal, { version: 1, ...answer });
  else terminal.out(answerText(answer, terminal.paint));
  return 0;
}

/** As git would name it. It need not exist. */
function pathInRepository(given: string, cwd: string, root: string): string {
  if (given.trim() === '') throw new ForgeError('The path is empty.', 'Name a file or a folder, such as src/index.js.');
  const full = resolve(realFolder(cwd), given);
  const inside =
    realFolder(full) === realFolder(root) ? realFolder(root) : join(realFolder(dirname(full)), basename(full));
  const path = relative(realFolder(root), inside);
  if (path.split(sep)[0] !== '..' && !isAbsolute(path)) return path.split(sep).join('/');
  throw new ForgeError(`${given} is outside the repository at ${root}.`, 'Give a path inside it.');
}

/** Follows the links in as much of a path as exists. */
function realFolder(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realFolder(dirname(path)), basename(path));
  }
}

function answerText({ path, folder, policy, kind, rules, regenerated, roles, ...rest }: Answer, paint: Paint): string {
  const guards = rest.protected.map(
    ({ key, glob, authors }) => `by ${key} (${glob}), for ${[...authors, 'proven roles'].join(', ')}`,
  );
  const making =
    regenerated &&
    `by ${regenerated.key}, \`${regenerated.command}\`, after ${regenerated.when ? `a change to ${regenerated.when.join(', ')}` : 'any change'}`;
  const row = (label: string, text: string): string => `  ${label.padEnd(12)} ${terminalLine(text)}`;
  return [
    `${paint('bold', terminalLine(path))}${folder ? ' is a folder. For a new file directly in it:' : ''}`,
    row(
      'Policy',
      policy.exists ? `${POLICY_PATH} in ${policy.from}` : `the defaults: no ${POLICY_PATH} in ${policy.from}`,
    ),
    row('Kind', kind),
    row('Protected', guards.join('; ') || 'no'),
    row('Regenerated', making ?? 'no'),
    '',
    paint('bold', 'Rules'),
    ...rules.flatMap((rule) => [
      row(rule.kind, rule.text),
      paint('dim', row('', `${rule.key} covers it by ${rule.glob}, for ${rule.roles?.join(', ') ?? 'everyone'}`)),
    ]),
    ...(rules.length === 0 ? ['  None applies.'] : []),
    '',
    paint('bold', 'Who may write it'),
    ...roles.map(({ role, write, reason }) => row(role, `${write}: ${reason}`)),
    '',
  ].join('\n');
}
