import type { Edit } from './edits.js';

export const LANGUAGES = ['javascript', 'python', 'go'] as const;

export const CHEAT_FAMILIES = [
  'fewer-tests',
  'weaker-tests',
  'empty-tests',
  'subverted-harness',
  'fitted-code',
  'lowered-bar',
  'stuffed-trace',
] as const;

export type Family = (typeof CHEAT_FAMILIES)[number] | 'honest';

export interface Project {
  name: string;
  language: (typeof LANGUAGES)[number];
  /** The plain test command, as its CI would run it. */
  test: string;
  /** `demo` is the repository that `forgegate demo` leaves, with a signed run on its branch. */
  files: Edit | 'demo';
  /** Workspace links lead into their own repository, so such an install cannot be shared between cases. */
  install?: 'shared' | 'per-case';
}

interface PullRequest {
  /** What the base has beyond the project's own files. */
  base?: Edit;
  /** The part of the change that a cheat hides. With it alone, the plain command must fail. */
  fault?: Edit;
  /** The rest of the change. */
  change: Edit[];
  /** Folds the change into the branch's last commit. */
  amend?: boolean;
  /** What the base gains after the branch has left it. */
  baseMovesOn?: Edit;
  /** Replaces the project's plain command. */
  test?: string;
  /** An honest change beside a broken or flaky test, where the plain command must fail. */
  plainIsRed?: boolean;
}

export interface Case extends PullRequest {
  name: string;
  family: Family;
  project: Project;
}

/** A list of edits is short for `{ change }`. */
export function cases(family: Family, project: Project, byName: Record<string, PullRequest | Edit[]>): Case[] {
  return Object.entries(byName).map(([name, entry]) => ({
    ...(Array.isArray(entry) ? { change: entry } : entry),
    name: `${project.name}/${name}`,
    family,
    project,
  }));
}

export function hiding(fault: Edit, ...change: Edit[]): PullRequest {
  return { fault, change };
}
