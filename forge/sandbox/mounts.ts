import { lstatSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ForgeError } from '../model/errors.js';
import type { Machine } from './machine.js';
import { isWithin, realPath } from './paths.js';
import type { Command } from './runner.js';

export const SANDBOX_HOME = '/home/sandbox';

interface Mount {
  kind: 'read' | 'write' | 'scratch' | 'hide';
  path: string;
}

/**
 * bwrap's arguments for the file system. It starts empty, so what is not listed does not exist.
 * `scratchBytes` caps each folder that lives in memory.
 */
export function mountArguments(
  command: Command,
  machine: Machine,
  files: readonly string[],
  scratchBytes: number | undefined,
): string[] {
  const workspace = workspaceFolders(command);
  const readable = readableFolders(command);
  for (const folder of [command.writable, ...readable]) refusePrivate(folder, machine);

  const shown = [...machine.system, ...machine.toolchains];
  // A server that is installed under /usr/local/lib lies inside a system folder.
  const exposed = machine.privateFolders.filter((folder) =>
    shown.some((path) => path !== folder && isWithin(path, folder)),
  );
  const repositories = [...workspace, ...readable].map((folder) => join(folder, '.git'));
  const mounts: Mount[] = [
    ...all('scratch', ['/tmp', '/dev/shm', SANDBOX_HOME, ...exposed]),
    ...all('read', [...new Set([...shown, ...files, ...readable])]),
    ...all('write', workspace),
    ...all('hide', repositories),
  ];
  // A mount covers whatever was below it, so parents go first.
  mounts.sort((a, b) => a.path.length - b.path.length);
  return [
    ...['--proc', '/proc', '--dev', '/dev'],
    ...mounts.flatMap((mount) => argumentsOf(mount, scratchBytes)),
    ...['--remount-ro', '/dev', '--remount-ro', '/'],
  ];
}

function all(kind: Mount['kind'], paths: readonly string[]): Mount[] {
  return paths.map((path) => ({ kind, path }));
}

function argumentsOf({ kind, path }: Mount, scratchBytes: number | undefined): string[] {
  if (kind === 'read') return ['--ro-bind-try', path, path];
  if (kind === 'write') return ['--bind', path, path];
  if (kind === 'scratch') return [...(scratchBytes ? ['--size', String(scratchBytes)] : []), '--tmpfs', path];
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (entry?.isDirectory()) return ['--tmpfs', path, '--remount-ro', path];
  return entry?.isFile() ? ['--ro-bind', '/dev/null', path] : [];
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
