import { constants, existsSync, readlinkSync, realpathSync, symlinkSync, unlinkSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { isWithin } from '../../sandbox/paths.js';
import { listFolder } from '../disk.js';
import { foldersUpFrom } from '../project.js';
import type { Program } from '../scripts/program.js';
import type { TestRun } from '../types.js';

/** How Vite, TypeScript and Turbopack complain about a package whose real path is outside the project. */
const REFUSAL =
  /\/@fs|outside of Vite serving allow list|Denied ID|error TS(2742|2883)|points out of the filesystem root/;

/** The sandbox stopped a tool that writes inside a package. */
const READ_ONLY = /EROFS.*node_modules/;

/** Vitest's type check keeps a cache inside Vitest's own folder. */
export function writesIntoPackages({ runners }: Program): boolean {
  return runners.some(({ runner, command }) => runner === 'Vitest' && command.includes('--typecheck'));
}

export function refusedLinks({ exitCode, output, report }: TestRun): boolean {
  return (
    exitCode !== 0 &&
    [output, ...(report?.suiteErrors ?? []).map(({ message }) => message)].some(
      (text) => REFUSAL.test(text) || READ_ONLY.test(text),
    )
  );
}

/** Replaces the links from `dir` into `borrowed` folders by copies. It is slow, but needs no network. */
export async function copyBorrowed(dir: string, borrowed: readonly string[]): Promise<void> {
  // This runs outside the sandbox, on links that the tests could have changed: `..` must not lead elsewhere.
  const links = linksBelow(dir).filter(
    ({ target }) => existsSync(target) && borrowed.some((folder) => isWithin(folder, realpathSync(target))),
  );
  const pathByTarget = new Map(links.map(({ path, target }) => [target, path]));
  for (const { path, target } of links) {
    // In pnpm's layout a package lies inside an entry of the store, and finds its dependencies only from there.
    const outer = foldersUpFrom(dirname(target)).findLast((folder) => pathByTarget.has(folder));
    unlinkSync(path);
    if (outer === undefined) {
      await cp(target, path, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    } else {
      symlinkSync(relative(dirname(path), join(pathByTarget.get(outer) ?? outer, relative(outer, target))), path);
    }
  }
}

function linksBelow(dir: string): { path: string; target: string }[] {
  return listFolder(dir).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (entry.isSymbolicLink()) return isAbsolute(readlinkSync(path)) ? [{ path, target: readlinkSync(path) }] : [];
    return entry.isDirectory() && entry.name !== '.git' ? linksBelow(path) : [];
  });
}
