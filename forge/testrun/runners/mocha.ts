import { readOwnJson } from '../reports/own-json.js';
import { SCRATCH } from '../scripts/scratch.js';
import { literal, source, takeOptions } from '../scripts/words.js';
import { MOCHA_REPORTER } from './mocha-reporter.js';
import { argumentsIndex } from './node-command.js';
import { REPORT_FOLDER, type TestRunner } from './runner.js';

/** Under node_modules, so that it never counts towards a coverage floor. */
const REPORTER_FILE = 'node_modules/mocha-reporter.cjs';
const RUNS_NO_TESTS = /^(init|-V|-h|--(version|help|list-reporters|list-interfaces))$/;
/** A dry run reports every test as passed. */
const DRY_RUN = /^--dry-?run/i;

export const mocha: TestRunner = {
  async instrument(words) {
    const start = argumentsIndex(words, 'mocha') ?? argumentsIndex(words, '_mocha');
    if (start === undefined) return undefined;
    const { rest } = takeOptions(words.slice(start), ['--reporter', '-R']);
    if (RUNS_NO_TESTS.test(rest[0]?.value ?? '') || rest.some(({ value }) => DRY_RUN.test(value))) return undefined;
    const ours = [
      literal('--reporter'),
      source(`"$${SCRATCH}/${REPORTER_FILE}"`),
      literal('--reporter-options'),
      // Only the folder's name, since Mocha splits this option at each comma.
      source(`forgegate=$(basename ${REPORT_FOLDER})`),
    ];
    const kept = rest.filter(({ value }) => value !== '--watch' && value !== '-w');
    return { words: [...words.slice(0, start), ...ours, ...kept] };
  },
  supportFiles: () => ({ [REPORTER_FILE]: MOCHA_REPORTER }),
  read: readOwnJson,
};
