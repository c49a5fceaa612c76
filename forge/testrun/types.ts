import type { CheckEvent } from '../model/events.js';
import type { TestReport } from '../model/tests.js';
import type { CommandRunner } from '../sandbox/runner.js';
import type { LineCoverage } from './coverage/read.js';

/** A throw-away checkout that commands may change at will. */
export interface Checkout {
  /** The one writable folder. It holds `dir`, and reports and other scratch files go beside `dir`. */
  root: string;
  /** The project's files. */
  dir: string;
}

/** What a package's commands need in order to find their toolchain, caches and dependencies. */
export interface Toolkit {
  env: Record<string, string>;
  pathPrefix: string[];
}

/** What came of giving a checkout its dependencies. */
export interface Install {
  /** The node_modules folders outside the checkout that later commands must be able to read. */
  readable: string[];
  /** What the commands of each package need, by its root. */
  toolkits?: Record<string, Toolkit>;
  failure?: TestRun;
}

export interface RunContext {
  runner: CommandRunner;
  onEvent: (event: CheckEvent) => void;
  /** Hears of each run of the whole test command on a commit. */
  onTested?: (run: TestRun, commit: string) => Promise<void>;
  signal?: AbortSignal;
}

/** What came of running a project's tests once. */
export interface TestRun {
  /** As a person would type it. */
  command: string;
  /** The step that ended the run. Anything but `test` means that it failed and no test ran. */
  step: 'install' | 'setup' | 'test';
  exitCode: number | null;
  timedOut: boolean;
  output: string;
  /** Left out when this run wrote no readable report; `reportProblem` then says what was looked for. */
  report?: TestReport;
  reportProblem?: string;
  /** Runners in the command that were never started, or that stopped, because a test failed. */
  unreached?: string[];
  /** Where the policy names a coverage report: its lines, or why it could not be had. */
  coverage?: LineCoverage | string;
}
