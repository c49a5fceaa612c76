import { readJestJson } from '../reports/jest-json.js';
import { literal, source, takeOptions, type Word } from '../scripts/words.js';
import { argumentsIndex } from './node-command.js';
import { REPORT_PATH, type TestRunner } from './runner.js';

/** Their `test` command hands its arguments to Jest. */
const FRONT_ENDS = ['react-scripts', 'craco', 'react-app-rewired', 'tsdx', 'dts', 'kcd-scripts'];

const RUNS_NO_TESTS = /^--(clearCache|showConfig|listTests|version|help|init)$/;
const REPLACED = /^--(watch|watchAll|watch-all|json|testLocationInResults)(=.*)?$/;

export const jest: TestRunner = {
  async instrument(words) {
    const start = jestArgumentsIndex(words);
    if (start === undefined || words.slice(start).some((word) => RUNS_NO_TESTS.test(word.value))) return undefined;
    const { rest, values } = takeOptions(words.slice(start), ['--outputFile', '--output-file']);
    // `--json` leaves the project's own reporters in place, which `--reporters` would not.
    const ours = [literal('--json'), literal('--testLocationInResults'), source(`--outputFile=${REPORT_PATH}`)];
    return {
      words: [...words.slice(0, start), ...ours, ...rest.filter((word) => !REPLACED.test(word.value))],
      copyTo: values.at(-1),
    };
  },
  read: readJestJson,
};

function jestArgumentsIndex(words: readonly Word[]): number | undefined {
  const frontEnd = FRONT_ENDS.map((name) => argumentsIndex(words, name)).find((index) => index !== undefined);
  if (frontEnd === undefined) return argumentsIndex(words, 'jest');
  const command = words.findIndex((word, index) => index >= frontEnd && !word.value.startsWith('-'));
  return words[command]?.value === 'test' ? command + 1 : undefined;
}
