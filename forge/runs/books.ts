import type { Budgets } from '../model/budget.js';
import type { RunEvent } from '../model/events.js';
import type { RepositoryId } from '../model/repository.js';
import type { AgentRole, Stage } from '../model/roles.js';
import type { Cost } from '../model/usage.js';
import type { Allowance } from './allowance.js';

export interface BookedRun {
  id: string;
  name: string;
  branch: string;
  title: string;
  pipeline: string;
  /** Every run on a laptop has the same id, so there `place` tells repositories apart. */
  repository: RepositoryId;
  /** Where the repository is: its folder, or its URL without credentials. */
  place: string;
  /** What the ledger records, which counts even where the journal has never seen this run. */
  sealed: readonly Cost[];
  /** The repository's own caps. They can only lower the operator's. */
  budgets: Budgets;
}

/** One try at a stage. It outlives a crash, and ends when the stage is sealed or a person starts the run again. */
export interface Attempt {
  stage: Stage;
  role: AgentRole;
  /** The position in the ledger of the link after which the try began. */
  after: number;
}

export interface StageAllowance extends Allowance {
  /** Aborts, with an `OverBudget` as its reason, when a cap on time is reached. */
  readonly signal: AbortSignal;
  /** Time that passes during `wait` is not counted. */
  offTheClock(wait: () => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

/** One run's events and spend. */
export interface Books {
  /** To be shown when the run starts, such as that the repository asked for more than the operator allows. */
  readonly notices?: readonly string[];
  /** Never throws or waits. The event is already redacted. */
  record(event: RunEvent): void;
  allowance(attempt: Attempt): Promise<StageAllowance>;
  /** For each role and model, all that the run has spent, in tries that a crash cut short too. */
  costs(): Promise<Cost[]>;
  /** Writes out what `record` was given. */
  close(): Promise<void>;
}

/** Holds the operator's budgets, and the journal that all runs share. */
export interface Bookkeeper {
  open(run: BookedRun): Promise<Books>;
  /** Records a redacted event from outside a run, such as a person's decision. Never rejects. */
  note?(runId: string, event: RunEvent): Promise<void>;
}
