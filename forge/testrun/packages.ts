import type { FileTree } from '../model/files.js';
import type { PackageSettings, TestSettings } from '../policy/schema.js';

/** The folders that are tested as projects of their own. Without `test.packages`, that is the root. */
export function packagesOf({ packages, command, report, install, setup }: TestSettings): PackageSettings[] {
  return packages ?? [{ root: '.', command, report, install, setup }];
}

/** The files below `root`, with paths from there. */
export function subtree(files: FileTree, root: string): FileTree {
  if (root === '.') return files;
  const prefix = `${root}/`;
  return {
    paths: files.paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
    read: (path) => files.read(`${prefix}${path}`),
  };
}
