import type { RunnerName } from '../runners/registry.js';

/** One shell script of a program. It calls the others as files in the folder that `SCRATCH` names. */
export interface Script {
  text: string;
  shell: string;
  /** For a package script: its package's folder from the root, and what npm would export. */
  package?: { dir: string; env: Record<string, string> };
}

/** A place in a program where a test runner is started. */
export interface RunnerUse {
  runner: RunnerName;
  command: string;
  /** The folder that it runs in, from the root. */
  dir: string;
  /** It may turn out to run no tests, as a helper script beside the tests does. */
  optional: boolean;
}

/** A command with every package script that it reaches, as plain data. Running it needs no package.json. */
export interface Program {
  /** As a person would type it, with scripts expanded. */
  display: string;
  scripts: Script[];
  /** The position in `scripts` of the one to start. */
  entry: number;
  /** The folder to start it in, from the root. */
  dir: string;
  runners: RunnerUse[];
  /** Set when a tool that we cannot follow may run scripts: each package's scripts, to be put back beforehand. */
  pinnedScripts?: Record<string, Record<string, string>>;
}
