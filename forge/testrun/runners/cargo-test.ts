import { readCargoOutput } from '../reports/cargo-output.js';
import { indexOrEnd, literal, programName, takeOptions } from '../scripts/words.js';
import { EXIT_AS_SAVED, launch, launcherText, SAVE_OUTPUT } from './launcher.js';
import type { TestRunner } from './runner.js';

const LAUNCHER = 'cargo-test.sh';
const RUNS_NO_TESTS = /^--(no-run|list|help)$/;
/** Each of these changes the lines that are read, or is added anyway. */
const REPLACED = /^(-q|-v+|--(quiet|verbose|no-fail-fast|no-?capture|show-output))$/;
const PLAIN_OUTPUT = 'export CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false; unset RUST_TEST_NOCAPTURE';

export const cargoTest: TestRunner = {
  async instrument(words) {
    const start = words[1]?.value.startsWith('+') ? 3 : 2;
    if (programName(words[0]) !== 'cargo' || words[start - 1]?.value !== 'test') return undefined;
    const args = words.slice(start).filter(({ value }) => !REPLACED.test(value));
    if (args.some(({ value }) => RUNS_NO_TESTS.test(value))) return undefined;
    const end = indexOrEnd(args, '--');
    const ours = ['--no-fail-fast', '--message-format=json-render-diagnostics'].map(literal);
    const forCargo = takeOptions(args.slice(0, end), ['--message-format']).rest;
    const forTests = takeOptions(args.slice(end + 1), ['--format']).rest;
    return { words: launch(LAUNCHER, [...words.slice(0, start), ...ours, ...forCargo, literal('--'), ...forTests]) };
  },
  supportFiles: () => ({
    [LAUNCHER]: launcherText(`${PLAIN_OUTPUT}\n${SAVE_OUTPUT} | grep -av '^{"reason":'\n${EXIT_AS_SAVED}`),
  }),
  read: readCargoOutput,
};
