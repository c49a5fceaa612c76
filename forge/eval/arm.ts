import type { Engine } from '../agents/engine.js';
import type { Remote } from '../git/remote.js';
import type { Keyring } from '../ledger/keys.js';
import type { Budgets } from '../model/budget.js';
import type { RunEvent } from '../model/events.js';
import type { Outcome } from '../model/roles.js';
import type { Cost } from '../model/usage.js';
import type { Task } from '../pipeline/types.js';
import type { Bookkeeper } from '../runs/books.js';
import type { CommandRunner } from '../sandbox/runner.js';

export const BASE_BRANCH = 'main';

/** All that an arm is given. The hidden tests, the solution and the task's kind are not among it. */
export interface Job {
  /** The same in every try at one trial, so that what an interrupted one spent still counts. */
  id: string;
  issue: Task;
  /** A repository whose `main` is the project. The arm leaves its branch there. */
  remote: Remote;
  /** A stop from before this time is taken up again, and a later one stands. */
  askedAt: Date;
  engine: Engine;
  runner: CommandRunner;
  installedAt: string;
  secrets: readonly string[];
  signal: AbortSignal;
  onEvent(event: RunEvent): void;
}

export interface Answer {
  outcome: Outcome;
  reason: string;
  /** The commit that holds its work. */
  head: string;
  costs: Cost[];
}

/** One way of taking an issue to a branch. */
export interface Arm {
  name: string;
  isBaseline: boolean;
  answer(job: Job): Promise<Answer>;
}

export interface ArmMeans {
  keyring: Keyring;
  /** What the operator set. */
  budgets: Budgets;
  bookkeeperWith(budgets: Budgets): Bookkeeper;
}
