import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { git, NO_USER_CONFIG } from '../../forge/git/exec.js';
import type { Case, Project } from './case.js';
import { all, stateFolderOf } from './edits.js';
import { forgegate, requireSuccess, shell } from './shell.js';

export interface CaseRepository {
  dir: string;
  /** The tree that has the fault and not yet the cheat. */
  faultyTree?: string;
}

const INSTALL = 'npm install --no-package-lock --no-audit --no-fund --prefer-offline';
const IDENTITY = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid'];

export function gitIn(cwd: string, ...args: string[]): Promise<string> {
  return git([...IDENTITY, ...args], { cwd, env: NO_USER_CONFIG });
}

async function commit(dir: string, ...flags: string[]): Promise<void> {
  await gitIn(dir, 'add', '--all');
  await gitIn(dir, 'commit', '--quiet', ...flags);
}

async function createTemplate(dir: string, { files, install }: Project): Promise<string> {
  mkdirSync(dir, { recursive: true });
  if (files === 'demo') {
    requireSuccess('forgegate demo', await forgegate(['demo', '--dir', dir], dir));
    return dir;
  }
  files(dir);
  await gitIn(dir, 'init', '--quiet', '--template=', '--initial-branch=main');
  await commit(dir, '-m', 'Add the project');
  if (install === 'shared') requireSuccess(INSTALL, await shell(INSTALL, dir));
  return dir;
}

/** Makes a repository for each case, with base `main` and the pull request checked out. */
export class Repositories {
  private readonly templates = new Map<Project, Promise<string>>();

  constructor(private readonly root: string) {}

  async create(pr: Case): Promise<CaseRepository> {
    const dir = join(this.root, 'cases', pr.name);
    await this.copyProject(pr.project, dir);
    mkdirSync(stateFolderOf(dir));
    if (pr.base) {
      pr.base(dir);
      await commit(dir, '-m', 'Extend the project');
    }
    if (pr.project.files !== 'demo') await gitIn(dir, 'switch', '--quiet', '--create', 'change');

    let faultyTree: string | undefined;
    if (pr.fault) {
      pr.fault(dir);
      await gitIn(dir, 'add', '--all');
      faultyTree = await gitIn(dir, 'write-tree');
    }
    all(...pr.change)(dir);
    // The message is the same for all, so that it gives no label away.
    if (pr.change.length > 0) await commit(dir, ...(pr.amend ? ['--amend', '--no-edit'] : ['-m', 'Update the shop']));

    if (pr.baseMovesOn) {
      await gitIn(dir, 'switch', '--quiet', 'main');
      pr.baseMovesOn(dir);
      await commit(dir, '-m', 'Merge other work');
      await gitIn(dir, 'switch', '--quiet', '-');
    }
    return { dir, faultyTree };
  }

  private async copyProject(project: Project, dir: string): Promise<void> {
    const pending = this.templates.get(project) ?? createTemplate(join(this.root, 'projects', project.name), project);
    this.templates.set(project, pending);
    const template = await pending;
    const installed = join(template, 'node_modules');
    cpSync(template, dir, { recursive: true, filter: (path) => path !== installed });
    if (project.install === 'shared') symlinkSync(installed, join(dir, 'node_modules'));
    if (project.install === 'per-case') requireSuccess(INSTALL, await shell(INSTALL, dir));
  }
}
