import { SCRATCH } from '../scripts/scratch.js';
import { literal, source, type Word } from '../scripts/words.js';
import { REPORT_PATH } from './runner.js';

/** Starts `command` through one of a runner's support files, for what flags cannot do: variables and redirection. */
export function launch(file: string, command: readonly Word[]): Word[] {
  return [literal('sh'), source(`"$${SCRATCH}/${file}"`), source(REPORT_PATH), ...command];
}

/** In `body`, `$report` is the file to write and `"$@"` the runner's command line. */
export function launcherText(body: string): string {
  return `report=$1; shift\n${body}\n`;
}

/** Saves all that the runner prints as its report, and shows it too. A pipe would lose the exit code. */
export const SAVE_OUTPUT = '{ "$@" 2>&1; echo $? >"$report.code"; } | tee "$report"';
export const EXIT_AS_SAVED = 'exit "$(cat "$report.code")"';
