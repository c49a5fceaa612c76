import { lstatSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ForgeError } from '../model/errors.js';
import type { Machine } from './machine.js';
import { isWithin, realPath } from './paths.js';
import type { Command } from './runner.js';

/** The files that one command is shown, whichever sandbox holds it. */
interface View {
  /** The writable folder, and each folder from there down to `cwd`. */
  workspace: string[];
  readable: string[];
  /** The machine's system folders and toolchains. */
  shown: string[];
  /** Private folders that lie inside shown ones, as a server installed under /usr/local/lib does. */
  exposed: string[];
  /** Each `.git` that is there to be covered. */
  repositories: string[];
}

export function viewOf(command: Command, machine: Machine): View {
  const workspace = workspaceFolders(command);
  const readable = readableFolders(command);
  for (const folder of [command.writable, ...readable]) refusePrivate(folder, machine);
  const stray = command.sockets?.find((socket) => !isWithin(command.writable, socket));
  if (stray !== undefined) {
    throw new ForgeError(`The socket ${stray} is outside ${command.writable}.`, 'Listen inside that folder.');
  }
  const shown = [...machine.system, ...machine.toolchains];
  return {
    workspace,
    readable,
    shown,
    exposed: machine.privateFolders.filter((folder) => shown.some((path) => path !== folder && isWithin(path, folder))),
    repositories: [...workspace, ...readable].map((folder) => join(folder, '.git')).filter(isFileOrFolder),
  };
}

function isFileOrFolder(path: string): boolean {
  const entry = realPath(path) === undefined ? undefined : lstatSync(path);
  return entry !== undefined && (entry.isFile() || entry.isDirectory());
}

/** An earlier command controls everything in the writable folder, and bwrap would follow a symlink left there. */
function isPlain(path: string, writable: string): boolean {
  return realPath(path) === join(realPath(writable) ?? writable, relative(writable, path));
}

/**
 * The writable folder and each folder from there down to `cwd`. As mount points they cannot be renamed, so
 * a command can neither move `.git` out from under its cover nor swap the checkout for a symlink.
 */
function workspaceFolders(command: Command): string[] {
  const writable = resolve(command.writable);
  const cwd = resolve(command.cwd);
  if (!isWithin(writable, cwd) || !isPlain(cwd, writable)) {
    throw new ForgeError(
      `${cwd} is not a real folder inside ${writable}, so no command can run there.`,
      'Check that it exists and is not a symbolic link.',
    );
  }
  const folders = [writable];
  for (let folder = cwd; folder !== writable; folder = dirname(folder)) folders.push(folder);
  return folders;
}

function readableFolders({ readable = [], writable }: Command): string[] {
  return readable.map((path) => resolve(path)).filter((path) => !isWithin(writable, path) || isPlain(path, writable));
}

function refusePrivate(folder: string, machine: Machine): void {
  const held = machine.privateFolders.find((path) => isWithin(realPath(folder) ?? folder, path));
  if (held !== undefined) {
    throw new ForgeError(
      `The sandbox will not show ${folder}: ${held} may hold keys.`,
      "Use a folder that holds neither your home nor Forgegate's working folder.",
    );
  }
}
