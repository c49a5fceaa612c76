import { readOwnJson } from '../reports/own-json.js';
import { literal, programName, type Word } from '../scripts/words.js';
import { launch, launcherText } from './launcher.js';
import { PYTEST_PLUGIN, REPORT_VARIABLE } from './pytest-plugin.js';
import type { TestRunner } from './runner.js';

const PLUGIN = 'forgegate_pytest';
const LAUNCHER = 'pytest/launch.sh';
const STARTERS = /^(python[\d.]*|pypy[\d.]*|coverage|uv|poetry|pdm|pipenv)$/;
const RUNS_NO_TESTS = /^--(collect-only|co|version|help|fixtures|markers)$/;

export const pytest: TestRunner = {
  async instrument(words) {
    const start = pytestArgumentsIndex(words);
    if (start === undefined || words.slice(start).some(({ value }) => RUNS_NO_TESTS.test(value))) return undefined;
    // Without the last flag, one file that does not import would keep every other test from running.
    const ours = ['-p', PLUGIN, '--continue-on-collection-errors'].map(literal);
    return { words: launch(LAUNCHER, [...words.slice(0, start), ...ours, ...words.slice(start)]) };
  },
  supportFiles: () => ({
    [`pytest/${PLUGIN}.py`]: PYTEST_PLUGIN,
    [LAUNCHER]: launcherText(`${REPORT_VARIABLE}=$report PYTHONPATH=\${PYTHONPATH:+$PYTHONPATH:}\${0%/*} exec "$@"`),
  }),
  read: readOwnJson,
};

function pytestArgumentsIndex(words: readonly Word[]): number | undefined {
  if (/^py\.?test(-3)?$/.test(programName(words[0]))) return 1;
  if (!STARTERS.test(programName(words[0]))) return undefined;
  const index = words.findIndex(({ value }, at) => {
    const before = words.slice(0, at).map((word) => word.value);
    return value === 'pytest' && (before.at(-1) === '-m' || (before[1] === 'run' && before.at(-1) !== '--with'));
  });
  return index === -1 ? undefined : index + 1;
}
