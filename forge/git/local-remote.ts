import { lstatSync, rmSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { SETTINGS, tryGit } from './exec.js';

/** Git holds a branch's lock for a few milliseconds. One that stays this long has lost its process. */
const STALE_LOCK_MS = 5000;

/** Each of the others would start a program of the repository's, write to its working tree, or hide the run's branch. */
const FAR_SIDE = [
  ...SETTINGS,
  'core.alternateRefsCommand=true',
  'receive.autogc=false',
  'receive.denyCurrentBranch=refuse',
  'receive.updateServerInfo=false',
  'transfer.hideRefs=!refs/heads',
];

export function localPath(url: string): string | undefined {
  if (url.startsWith('file:///')) return fileURLToPath(url);
  return isAbsolute(url) ? url : undefined;
}

/**
 * For a repository on this machine, git starts the other end as our user and with none of our settings, so that
 * repository's hooks would run outside the sandbox. This option gives the other end its settings too.
 */
export function farSideOption(url: string, program: 'upload-pack' | 'receive-pack'): string[] {
  if (localPath(url) === undefined) return [];
  return [`--${program}=git ${FAR_SIDE.map((setting) => `-c '${setting}'`).join(' ')} ${program}`];
}

/** Waits for the lock on `ref` to go, and removes it if a killed push left it. */
export async function clearLock(dir: string, ref: string): Promise<void> {
  const query = ['rev-parse', '--path-format=absolute', '--git-path', `${ref}.lock`];
  const lock = (await tryGit(query, { cwd: dir })).stdout.toString().replace(/\n$/, '');
  const changedAt = (): number | undefined => lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  const first = isAbsolute(lock) ? changedAt() : undefined;
  if (first === undefined) return;
  const deadline = Math.min(first, Date.now()) + STALE_LOCK_MS;
  while (changedAt() === first && Date.now() < deadline) await setTimeout(50);
  if (changedAt() === first) rmSync(lock, { force: true });
}
