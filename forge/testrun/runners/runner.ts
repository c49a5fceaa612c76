import type { FileTree } from '../../model/files.js';
import type { TestReport } from '../../model/tests.js';
import { SCRATCH } from '../scripts/scratch.js';
import type { Word } from '../scripts/words.js';

export interface RunnerContext {
  files: FileTree;
  /** The folder that the command runs in, from the root. */
  dir: string;
  /** The assignments and wrappers around the command, as shell source. */
  surroundings: string;
  /** Tells this use of a runner from the program's others. */
  number: number;
}

/** A command line that writes its report to `REPORT_PATH`. */
export interface Instrumented {
  words: Word[];
  /** Where the original command wrote the same report, which a later step may read. */
  copyTo?: Word;
  optional?: boolean;
}

/** Where a runner ran, for one that does not say which file a test is in. */
export interface RunPlace {
  /** The checkout's folder. */
  checkout: string;
  /** The folder that the command ran in, from the root. */
  dir: string;
  reportPath: string;
}

export interface RunnerReport extends TestReport {
  /** A failing test may have kept others from running. */
  stoppedEarly?: boolean;
}

/** How to recognise a test runner, make it report, and read what it wrote. */
export interface TestRunner {
  /** `undefined` when `words` do not start this runner. */
  instrument(words: readonly Word[], context: RunnerContext): Promise<Instrumented | undefined>;
  /** Files that the instrumented command needs in the scratch folder, by name. `dir` is absolute. */
  supportFiles?(use: { dir: string; number: number }): Record<string, string>;
  read(text: string, place: RunPlace): RunnerReport;
  /** It was told to go on after a failing test, and so exits with 0. */
  ignoresFailures?: true;
}

export const REPORT_FILE = 'report.json';

/** Shell source for the folder of the current start of a runner. */
export const REPORT_FOLDER = '"$forgegate_report"';
export const REPORT_PATH = `${REPORT_FOLDER}/${REPORT_FILE}`;

/** Gives each start of `command` a new folder, since a loop may start it several times. */
export function withReportFolder(command: string, number: number, copyTo: Word | undefined): string {
  const folder = `forgegate_report=$(mktemp -d "$${SCRATCH}/report-${number}.XXXXXX")`;
  if (copyTo === undefined) return `{ ${folder} && ${command}; }`;
  const copy = `mkdir -p "$(dirname ${copyTo.text})" && cp ${REPORT_PATH} ${copyTo.text}`;
  return `{ ${folder} && ${command}; forgegate_code=$?; ${copy}; (exit $forgegate_code); }`;
}
