import type { Engine, Submission } from '../agents/engine.js';
import type { LedgerContext } from '../facts/runs.js';
import type { Waiver } from '../gates/grade.js';
import type { Remote } from '../git/remote.js';
import type { Link } from '../ledger/envelope.js';
import type { Keyring } from '../ledger/keys.js';
import type { RunEvent } from '../model/events.js';
import type { RepositoryId } from '../model/repository.js';
import type { AgentRole, Identity, Outcome, Stage, Wait } from '../model/roles.js';
import type { Cost, Usage } from '../model/usage.js';
import type { Verdict } from '../model/verdict.js';
import type { Policy } from '../policy/schema.js';
import type { Bookkeeper } from '../runs/books.js';
import type { CommandRunner } from '../sandbox/runner.js';
import type { TestRun } from '../testrun/types.js';

export interface Task {
  /** Left out for a task that no issue holds. */
  issue?: number;
  title: string;
  body: string;
  /** Who asked for the run, for the ledger. */
  requestedBy: string;
}

/** What a run is about to push. */
export interface BranchPlan {
  branch: string;
  /** Nothing has been pushed to it yet. */
  isNew: boolean;
  policy: Policy;
  /** The tip of the base branch. */
  base: { commit: string; tree: string };
  /** Files that every run writes. */
  files: string[];
  /** One of each kind of commit that it will make. A stand-in takes the place of a role's words. */
  commits: { author: Identity; message: string }[];
}

/** Where runs are kept, and what signs for them. */
export interface RunHome {
  /** The run clones this, and pushes its branch there after every step. */
  remote: Remote;
  baseBranch: string;
  repository: RepositoryId;
  keyring: Keyring;
  /** Left out, the default caps hold and nothing is kept beyond this process. */
  bookkeeper?: Bookkeeper;
  /** Values that must never reach a commit or an event. */
  secrets?: readonly string[];
  /** Aborting rejects the run and records nothing, so that it can be resumed. */
  signal?: AbortSignal;
  /** Asked before anything is installed or spent. Rejects when the host would never take or merge this branch. */
  vetBranch?: (plan: BranchPlan) => Promise<void>;
  /** A branch that was cut back or forked from this link is not taken up. */
  lastSealed?: LedgerContext['lastSealed'];
  /** Hears of each link once it is pushed. Must not reject. */
  onSealed?: (link: Link) => Promise<void>;
}

/** Keeps the base's test results between the commands of one run. The gates never use it. */
export interface BaselineMemory {
  recall(key: string): TestRun | undefined;
  keep(key: string, run: TestRun): void;
}

/** What it takes to move a run on. */
export interface RunMeans extends RunHome {
  engine: Engine;
  runner: CommandRunner;
  /** A checkout on this machine whose installed dependencies may be reused. */
  installedAt?: string;
  baselines?: BaselineMemory;
  /** How long a stage may wait for rate limits in all. */
  longestPauseMs?: number;
  /** The judgement calls that a person has waived on this branch. */
  waivers?: (branch: string) => Promise<readonly Waiver[]>;
  onEvent: (event: RunEvent) => void;
}

/** Begins a run, or starts again the one that the task already has. */
export interface RunRequest extends RunMeans {
  task: Task;
  /** For a request that is made again after a crash: a stop that is newer than this is not undone. */
  askedAt?: Date;
  /** Left out, the policy's default. */
  pipeline?: string;
  /** The branch of the run to resume, when the task's number would not find it. */
  resume?: string;
}

/** Goes on with a run as its ledger stands. One that has stopped stays stopped. */
export interface ContinueRequest extends RunMeans {
  branch: string;
  handIn?: HandIn;
}

/** The work of whoever plays a role by hand. */
export interface HandIn extends Submission {
  /** The commit that it was done on. */
  on: string;
  /** Who did it, for the ledger. */
  playedBy: string;
  /** A deleted file has no content. */
  files: { path: string; mode: string; content?: Buffer }[];
}

/** What a run needs of whoever plays its next role by hand. */
export interface Handover {
  stage: Stage;
  role: AgentRole;
  instructions: string;
  brief: string;
  /** Why the work that was handed in was turned down. */
  objections: string[];
}

/** The decision that moves a blocked run, and the judgement calls that must be waived with it. */
export interface WayOn {
  decision: 'retry' | 'revise' | 'rebase';
  waive: string[];
}

export interface RunResult {
  outcome: Outcome;
  /** What happened, and for a stop, the next step. May hold a model's words. */
  reason: string;
  /** The run's folder under `.forge/runs`. */
  name: string;
  branch: string;
  pipeline: string;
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
  /** Set when the gates block it, so that a plain retry would only meet the same findings. */
  wayOn?: WayOn;
  /** Nothing may be published yet: that needs an approval which the run as it stands does not have. */
  withheld: boolean;
  /** The policy's settings for the pull request, and the run's Conventional Commits type. Left out, the defaults. */
  pullRequest?: Policy['pullRequest'] & { type: string };
  /** Set when it awaits `work`. */
  handover?: Handover;
  /** All gates on the tip, when the run got as far as verify. */
  verdict?: Verdict;
}
