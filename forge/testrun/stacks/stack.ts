import type { FileTree } from '../../model/files.js';
import type { RunnerName } from '../runners/registry.js';
import type { Checkout, RunContext, TestRun, Toolkit } from '../types.js';

/** Where and how a stack is to be made ready. */
export interface StackSite {
  /** The whole repository's. */
  checkout: Checkout;
  /** The project's folder in it, from the root. */
  root: string;
  /** The project's files, from its own folder. */
  files: FileTree;
  /** The policy's test command, if it has one. */
  command: string | undefined;
  /** Other copies of the repository, whose installs may be read. */
  donors: readonly string[];
  /** False when the policy has an install command of its own, or forbids one. */
  mayInstall: boolean;
  timeoutMs: number;
  context: RunContext;
}

export type Readiness = Partial<Toolkit> & { failure?: TestRun };

/** An ecosystem other than Node's, whose test command follows from a project's files. */
export interface Stack {
  name: string;
  runner: RunnerName;
  /** Matches a command that cannot work without this stack's toolchain. */
  programs: RegExp;
  /** The command to run in the project's folder; `undefined` when it has no tests of this kind. */
  detect(files: FileTree): Promise<string | undefined>;
  /** Throws when the toolchain is missing. */
  prepare(site: StackSite): Promise<Readiness>;
}

/** What lies in these is data for some other test, however it is named. */
export const SAMPLE_FOLDER = /(^|\/)(_*fixtures_*|testdata|vendor|node_modules)\//;
