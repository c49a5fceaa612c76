import { readSurefire } from '../reports/surefire.js';
import { literal, programName } from '../scripts/words.js';
import { EXIT_AS_SAVED, launch, launcherText, SAVE_OUTPUT } from './launcher.js';
import type { TestRunner } from './runner.js';

/** Set by the install step when the project's wrapper does not start. */
export const BROKEN_WRAPPER = 'FORGEGATE_BROKEN_MVNW';

const LAUNCHER = 'maven.sh';
const RUNS_TESTS = /^(test|package|integration-test|verify|install|surefire:test)$/;
const SKIPS_TESTS = /^-D(skipTests|maven\.test\.skip)(=true)?$/;
const CHOOSE_PROGRAM = `case $1 in *mvnw) [ -z "$${BROKEN_WRAPPER}" ] || { shift; set -- mvn "$@"; };; esac`;

export const maven: TestRunner = {
  async instrument(words) {
    const has = (pattern: RegExp): boolean => words.some(({ value }) => pattern.test(value));
    if (!/^mvnw?$/.test(programName(words[0])) || !has(RUNS_TESTS) || has(SKIPS_TESTS)) return undefined;
    // Otherwise a failing test would stop the modules that depend on its own.
    const ours = ['--batch-mode', '--fail-at-end', '-Dmaven.test.failure.ignore=true'].map(literal);
    return { words: launch(LAUNCHER, [...words, ...ours]) };
  },
  supportFiles: () => ({
    [LAUNCHER]: launcherText(
      [CHOOSE_PROGRAM, ': >"$report.start"', SAVE_OUTPUT, ': >"$report.end"', EXIT_AS_SAVED].join('\n'),
    ),
  }),
  read: readSurefire,
  ignoresFailures: true,
};
