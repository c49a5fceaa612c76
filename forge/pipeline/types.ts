import type { Engine } from '../agents/engine.js';
import type { Waiver } from '../gates/grade.js';
import type { Remote } from '../git/remote.js';
import type { Keyring } from '../ledger/keys.js';
import type { RunEvent } from '../model/events.js';
import type { RepositoryId } from '../model/repository.js';
import type { Outcome, Wait } from '../model/roles.js';
import type { Cost, Usage } from '../model/usage.js';
import type { Verdict } from '../model/verdict.js';
import type { Bookkeeper } from '../runs/books.js';
import type { CommandRunner } from '../sandbox/runner.js';

export interface Task {
  /** Left out for a task that no issue holds. */
  issue?: number;
  title: string;
  body: string;
  /** Who asked for the run, for the ledger. */
  requestedBy: string;
}

export interface RunRequest {
  task: Task;
  /** The run clones this, and pushes its branch there after every step. A run already on that branch is resumed. */
  remote: Remote;
  baseBranch: string;
  /** The branch of the run to resume, when the task's number would not find it. */
  resume?: string;
  repository: RepositoryId;
  keyring: Keyring;
  engine: Engine;
  runner: CommandRunner;
  /** Left out, the default caps hold and nothing is kept beyond this process. */
  bookkeeper?: Bookkeeper;
  /** A checkout on this machine whose installed dependencies may be reused. */
  installedAt?: string;
  /** Values that must never reach a commit or an event. */
  secrets?: readonly string[];
  /** The judgement calls that a person has waived on this branch. */
  waivers?: (branch: string) => Promise<readonly Waiver[]>;
  onEvent: (event: RunEvent) => void;
  /** Aborting rejects the run and records nothing, so that it can be resumed. */
  signal?: AbortSignal;
}

export interface RunResult {
  outcome: Outcome;
  /** What happened, and for a stop, the next step. May hold a model's words. */
  reason: string;
  /** The run's folder under `.forge/runs`. */
  name: string;
  branch: string;
  /** The branch's tip. */
  head: string;
  /** What the branch changes outside the run's folder. */
  files: string[];
  /** Whether the branch changes anything outside the run's folder. */
  changesCode: boolean;
  usage: Usage;
  /** `usage`, for each role and model. */
  costs: Cost[];
  /** Set when the run is `needs-input` because it waits for an approval, or for work by hand. */
  awaits?: Wait;
  /** All gates on the tip, when the run got as far as verify. */
  verdict?: Verdict;
}
