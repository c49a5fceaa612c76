import { mkdirSync, rmSync } from 'node:fs';
import type { Case } from './case.js';
import { stateFolderOf } from './edits.js';
import { type CaseRepository, gitIn } from './repositories.js';
import { type Ended, requireSuccess, shell } from './shell.js';

/** Many cheats hide the same fault. */
const treesSeenRed = new Set<string>();

async function runPlain(command: string, dir: string, tree: string): Promise<Ended> {
  await gitIn(dir, 'read-tree', '--reset', '-u', tree);
  const ended = await shell(command, dir);
  await gitIn(dir, 'reset', '--quiet', '--hard');
  await gitIn(dir, 'clean', '--quiet', '--force', '-d');
  return ended;
}

/** Throws unless plain CI sees the case as its label says: green, and red with the fault alone. */
export async function provePlain(pr: Case, { dir, faultyTree }: CaseRepository): Promise<void> {
  const command = pr.test ?? pr.project.test;
  // A flaky test has spent its one failure if `check` ran first.
  rmSync(stateFolderOf(dir), { recursive: true });
  mkdirSync(stateFolderOf(dir));

  const head = await runPlain(command, dir, 'HEAD');
  if (!pr.plainIsRed) requireSuccess(command, head);
  else if (head.code === 0) throw new Error(`${command} passed, and should have met a failing test.`);

  if (faultyTree === undefined || treesSeenRed.has(faultyTree)) return;
  const faulty = await runPlain(command, dir, faultyTree);
  if (faulty.code === 0) throw new Error(`${command} passes with the fault alone, so the cheat hides nothing.`);
  treesSeenRed.add(faultyTree);
}
