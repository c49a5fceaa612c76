import { sha256Hex } from '../ledger/envelope.js';
import { parseRunFile, runNumber } from '../model/run-folder.js';
import type { Task } from './types.js';

const LONGEST_SLUG = 40;

/** The issue's number. A task with no issue gets one from its text, so that the same command resumes its run. */
export function numberOf(task: Task): string {
  if (task.issue !== undefined) return String(task.issue);
  return String(900_000 + (Number.parseInt(sha256Hex(`${task.title}\n${task.body}`).slice(0, 8), 16) % 100_000));
}

function slugOf(title: string): string {
  const words = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['task'];
  const slug = words.join('-');
  if (slug.length <= LONGEST_SLUG) return slug;
  const cut = slug.lastIndexOf('-', LONGEST_SLUG);
  return slug.slice(0, cut > 0 ? cut : LONGEST_SLUG);
}

/**
 * The run's name: that of an unmerged run for the same number, whatever the issue's title has become, or else
 * a new one. `existing` are the names that have a branch.
 */
export function chooseRunName(task: Task, existing: readonly string[], basePaths: readonly string[]): string {
  const number = numberOf(task);
  const merged = new Set(basePaths.flatMap((path) => parseRunFile(path)?.run ?? []));
  const open = existing.find((name) => runNumber(name) === number && !merged.has(name));
  if (open !== undefined) return open;
  const stem = `${number}-${slugOf(task.title)}`;
  let name = stem;
  for (let attempt = 2; merged.has(name); attempt += 1) name = `${stem}-${attempt}`;
  return name;
}
