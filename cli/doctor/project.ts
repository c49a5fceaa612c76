import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readPolicy } from '../../forge/facts/change.js';
import { requireHead } from '../../forge/git/base.js';
import { git } from '../../forge/git/exec.js';
import { currentBranch, readSetting } from '../../forge/git/history.js';
import { Repository } from '../../forge/git/repository.js';
import { readFiles } from '../../forge/git/trees.js';
import { shortId } from '../../forge/model/words.js';
import { POLICY_PATH, type Policy } from '../../forge/policy/schema.js';
import { type Examined, fail, pass, skip, warn } from './diagnosis.js';

/** The commit that a run would start from. */
export interface Project {
  repo: Repository;
  head: string;
}

export async function examineGit(cwd: string): Promise<Examined> {
  const said = await git(['version'], { cwd });
  const [version = '', major = 0, minor = 0] = /(\d+)\.(\d+)(?:\.\d+)?/.exec(said) ?? [];
  const isBefore = (least: number): boolean => Number(major) < 2 || (Number(major) === 2 && Number(minor) < least);
  const fix = 'Install git 2.38 or later.';
  if (isBefore(31)) return { says: [fail(`"${said}" is too old: Forgegate needs 2.31.`, fix)] };
  if (isBefore(38)) return { says: [warn(`git ${version} cannot check a run after a rebase or merge.`, fix)] };
  return { says: [pass(`git ${version}`)] };
}

/** The caller closes the repository that was found. */
export async function examineRepository(cwd: string): Promise<Examined<Project>> {
  const repo = await Repository.open(cwd);
  try {
    const [head, branch] = [await requireHead(repo), await currentBranch(repo)];
    const diagnosis =
      branch === undefined
        ? warn(`HEAD, at ${shortId(head)}, is on no branch.`, 'Switch to one, or give `forgegate run` a --base.')
        : pass(`A run would start from ${branch}, at ${shortId(head)}.`);
    return { says: [diagnosis], found: { repo, head } };
  } catch (error) {
    await repo.close();
    throw error;
  }
}

export async function examineIdentity(project: Project | undefined): Promise<Examined> {
  if (project === undefined) return { says: [skip('It needs a repository with a commit.')] };
  const name = await readSetting(project.repo, 'user.name');
  if (name) return { says: [pass(`The ledger will name you as ${name}.`)] };
  const fix = 'Run `git config --global user.name "Your Name"`.';
  return { says: [warn('Git has no user.name, so the ledger cannot say who asked for a run.', fix)] };
}

export async function examinePolicy(project: Project | undefined): Promise<Examined<Policy>> {
  if (project === undefined) return { says: [skip('It needs a repository with a commit.')] };
  const { repo, head } = project;
  const files = await readFiles(repo, head);
  const found = await readPolicy(files, `${POLICY_PATH}, as committed,`);
  const committed = await files.read(POLICY_PATH);
  const onDisk = await readFile(join(repo.workTree as string, POLICY_PATH), 'utf8').catch(() => undefined);
  if (onDisk?.replaceAll('\r', '') !== committed?.replaceAll('\r', '')) {
    return {
      says: [warn(`${POLICY_PATH} has uncommitted changes, which a run would not see.`, 'Commit them.')],
      found,
    };
  }
  const summary =
    committed === undefined ? `There is no ${POLICY_PATH}, so the defaults hold.` : `${POLICY_PATH} is valid.`;
  return { says: [pass(summary)], found };
}
