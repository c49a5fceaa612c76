import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { ForgeError } from '../../model/errors.js';
import { realPath } from '../../sandbox/paths.js';
import type { Environment } from '../../sandbox/secrets.js';

/** Takes a name or an absolute path. A relative one would be looked for in the repository, which has no say. */
export function findProgram(name: string, env: Environment): string | undefined {
  const folders = name.includes('/') ? [] : (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  // The sandbox shows the folders on PATH by their real names.
  return (isAbsolute(name) ? [name] : folders.map((folder) => join(realPath(folder) ?? folder, name))).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** An agent's CLI, and the folders that the sandbox must show for it to start. */
export function findInstalled(name: string, npmPackage: string, env: Environment): { file: string; folders: string[] } {
  const found = findProgram(name, env);
  const file = found && realPath(found);
  if (file === undefined) {
    throw new ForgeError(
      `${name} is not on PATH.`,
      `Install it (\`npm install -g ${npmPackage}\`), or choose another engine.`,
    );
  }
  const [, root] = /^(.*\/node_modules\/@[^/]+\/[^/]+)\//.exec(file) ?? [];
  if (root === undefined) {
    const prefix = dirname(dirname(file));
    return { file, folders: [existsSync(join(prefix, `${name}-package.json`)) ? prefix : dirname(file)] };
  }
  // The native program is in a package beside it, named for the platform.
  const packages = readdirSync(dirname(root)).filter((entry) => entry.startsWith(basename(root)));
  const folders = packages.map((entry) => join(dirname(root), entry));
  return { file, folders: [...new Set([...folders, ...folders.flatMap((folder) => realPath(folder) ?? [])])] };
}
