import { posix } from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import * as z from 'zod';
import { describeError, ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { type Manifest, parseManifest, tryManifest } from './manifest.js';

export type ManagerName = 'npm' | 'pnpm' | 'yarn' | 'berry' | 'bun';

export interface Package {
  /** From the repository's root, which is `.`. */
  dir: string;
  manifest: Manifest;
}

/** What a commit says about its npm packages. It is empty for a project on another stack. */
export interface Project {
  files: FileTree;
  root: Package | undefined;
  /** Every folder with a readable package.json, the root included. */
  packages: Package[];
  workspaces: Package[];
  manager: ManagerName;
  /** The manager's own lockfile, when it is committed. */
  lockfile: string | undefined;
  npmrc: ReadonlyMap<string, string>;
}

export const LOCKFILES: Readonly<Record<string, ManagerName>> = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'npm-shrinkwrap.json': 'npm',
  'package-lock.json': 'npm',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
};

export async function readProject(files: FileTree): Promise<Project> {
  const packages: Package[] = [];
  for (const path of files.paths) {
    if (posix.basename(path) !== 'package.json' || path.split('/').includes('node_modules')) continue;
    const text = await files.read(path);
    const manifest = path === 'package.json' && text !== undefined ? parseManifest(text, path) : tryManifest(text);
    if (manifest !== undefined) packages.push({ dir: posix.dirname(path), manifest });
  }
  const root = packages.find(({ dir }) => dir === '.');
  const isWorkspace = workspaceMatcher([...(root?.manifest.workspaces ?? []), ...(await pnpmWorkspaces(files))]);
  return {
    files,
    root,
    packages,
    workspaces: packages.filter(({ dir }) => dir !== '.' && isWorkspace(dir)),
    ...(await detectManager(files, root?.manifest.packageManager)),
    npmrc: parseNpmrc((await files.read('.npmrc')) ?? ''),
  };
}

/** The package whose scripts `npm run` would use in `dir`. */
export function packageAt(project: Project, dir: string): Package | undefined {
  return foldersUpFrom(dir)
    .map((folder) => project.packages.find((found) => found.dir === folder))
    .find((found) => found !== undefined);
}

export function withScripts(owner: Package, scripts: Iterable<readonly [string, string]>): Package {
  return { ...owner, manifest: { ...owner.manifest, scripts: new Map([...owner.manifest.scripts, ...scripts]) } };
}

/** `dir` first, the root last. */
export function foldersUpFrom(dir: string): string[] {
  const parent = posix.dirname(dir);
  return parent === dir ? [dir] : [dir, ...foldersUpFrom(parent)];
}

async function detectManager(files: FileTree, declared = ''): Promise<Pick<Project, 'manager' | 'lockfile'>> {
  const named = Object.values(LOCKFILES).find((name) => declared.startsWith(`${name}@`));
  const [lockfile, locked] =
    Object.entries(LOCKFILES).find(([file, name]) => files.paths.includes(file) && (named ?? name) === name) ?? [];
  const manager = named ?? locked ?? (files.paths.includes('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  if (manager !== 'yarn') return { manager, lockfile };
  const berry = named ? !declared.startsWith('yarn@1.') : (await files.read('yarn.lock'))?.includes('\n__metadata:');
  return { manager: berry ? 'berry' : 'yarn', lockfile };
}

async function pnpmWorkspaces(files: FileTree): Promise<string[]> {
  const text = await files.read('pnpm-workspace.yaml');
  if (text === undefined) return [];
  try {
    return z
      .object({ packages: z.array(z.string()) })
      .catch({ packages: [] })
      .parse(parse(text)).packages;
  } catch (error) {
    throw new ForgeError(`pnpm-workspace.yaml cannot be read: ${describeError(error)}`, 'Make it valid YAML.');
  }
}

function workspaceMatcher(patterns: readonly string[]): (dir: string) => boolean {
  const glob = (pattern: string): string => posix.join(pattern, '.').replace(/\/$/, '');
  const included = patterns.filter((pattern) => !pattern.startsWith('!')).map(glob);
  const ignore = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => glob(pattern.slice(1)));
  const matches = picomatch(included, { ignore });
  return (dir) => matches(dir);
}

function parseNpmrc(text: string): Map<string, string> {
  const settings = text.split('\n').map((line) => /^\s*([\w-]+)\s*=\s*(["']?)(.*)\2\s*$/.exec(line.trimEnd()));
  return new Map(settings.flatMap((found) => (found ? [[found[1] ?? '', found[3] ?? ''] as const] : [])));
}
