import { type Dirent, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FileTree } from '../model/files.js';

/** Nothing for a folder that is not there. */
export function listFolder(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Files and links below `dir`, sorted, without installs or git's own files. Links are not followed. */
export function listFiles(dir: string): string[] {
  const paths: string[] = [];
  const walk = (prefix: string): void => {
    for (const entry of listFolder(join(dir, prefix))) {
      if (entry.name === 'node_modules' || entry.name === '.git') continue;
      if (entry.isDirectory()) walk(`${prefix}${entry.name}/`);
      else paths.push(`${prefix}${entry.name}`);
    }
  };
  walk('');
  return paths.sort();
}

/** Regular files only: a link in a checkout may point at anything on this machine. */
export function readText(path: string): string | undefined {
  try {
    return lstatSync(path).isFile() ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** `known` are the files that `dir` holds, for a caller that has just written them. */
export function diskTree(dir: string, known?: readonly string[]): FileTree {
  const paths = known?.filter((path) => !/(^|\/)node_modules(\/|$)/.test(path)) ?? listFiles(dir);
  return { paths, read: async (path) => readText(join(dir, path)) };
}
