import { lstatSync } from 'node:fs';
import type { Machine } from './machine.js';
import type { Command } from './runner.js';
import { viewOf } from './view.js';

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
  const { workspace, readable, shown, exposed, repositories } = viewOf(command, machine);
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
  return lstatSync(path).isDirectory() ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', '/dev/null', path];
}
