import { basename, join } from 'node:path';
import { git, NO_USER_CONFIG } from '../../forge/git/exec.js';
import { POLICY_PATH } from '../../forge/policy/schema.js';

/** A repository that was given to the benchmark. It is only read. */
export interface Clone {
  name: string;
  path: string;
  head: string;
}

export function gitIn(cwd: string, ...args: string[]): Promise<string> {
  return git(args, { cwd, env: NO_USER_CONFIG });
}

export async function readClone(path: string): Promise<Clone> {
  const name = basename(path.replace(/\/(\.git|repo)$/, ''), '.git');
  return { name, path, head: await gitIn(path, 'rev-parse', '--verify', 'HEAD^{commit}') };
}

/** The last `count` commits of the first-parent line, oldest first. One with no parent is no change to anything. */
export async function listCommits({ path, head }: Clone, count: number): Promise<string[]> {
  const list = await gitIn(path, 'rev-list', '--first-parent', '--min-parents=1', `--max-count=${count}`, head);
  return list.split('\n').filter(Boolean).reverse();
}

/**
 * A base whose tip has just gained `policy`, which is where `check` reads it. The commit under test stays as it was
 * merged, so no linter of the project meets a file that its authors never saw.
 */
export async function baseWithPolicy(dir: string, parent: string, policy: string): Promise<string> {
  const options = { cwd: dir, env: { ...NO_USER_CONFIG, GIT_INDEX_FILE: join(dir, '.git', 'policy-index') } };
  const blob = await git(['hash-object', '-w', '--stdin'], { ...options, input: policy });
  await git(['read-tree', parent], options);
  await git(['update-index', '--add', '--cacheinfo', `100644,${blob},${POLICY_PATH}`], options);
  const tree = await git(['write-tree'], options);
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid'];
  return git([...identity, 'commit-tree', tree, '-p', parent, '-m', 'Set the policy'], options);
}
