import { join, posix } from 'node:path';
import type { TestCase, TestReport } from '../../model/tests.js';
import { listFiles, readText } from '../disk.js';
import { readGoJson } from '../reports/go-json.js';
import { literal, programName, source, takeOptions } from '../scripts/words.js';
import { launch, launcherText } from './launcher.js';
import type { TestRunner } from './runner.js';
import { declarationFinder } from './source-lines.js';

const QUIET = 'go-test.sh';
const PRINTING = 'go-test-json.sh';
const RUNS_NO_TESTS = /^--?(c|list(=.*)?|n)$/;
const STOPS_AT_FAILURE = /^--?failfast(=true)?$/;

/** Names the tests of a partial run. Go cannot be narrowed by file, since a package's test files share their helpers. */
export const GO_TESTS_VARIABLE = 'FORGEGATE_GO_TESTS';
const ONLY = source(`\${${GO_TESTS_VARIABLE}:+"-run=^($${GO_TESTS_VARIABLE})\\$"}`);

export const goTest: TestRunner = {
  async instrument(words) {
    if (programName(words[0]) !== 'go' || words[1]?.value !== 'test') return undefined;
    const args = words.slice(2).filter(({ value }) => !STOPS_AT_FAILURE.test(value));
    if (args.some(({ value }) => RUNS_NO_TESTS.test(value))) return undefined;
    // Go wants -C first. Any -count turns off its cache of results.
    const { rest, values } = takeOptions(args, ['-C']);
    const ours = [...values.flatMap((dir) => [literal('-C'), dir]), literal('-json'), literal('-count=1'), ONLY];
    const prints = args.some(({ value }) => value === '-json');
    return { words: launch(prints ? PRINTING : QUIET, [...words.slice(0, 2), ...ours, ...rest]) };
  },
  supportFiles: () => ({
    [QUIET]: launcherText('exec "$@" >"$report"'),
    [PRINTING]: launcherText('"$@" >"$report"; code=$?; cat "$report"; exit $code'),
  }),
  read(text, { checkout, dir }) {
    const report = readGoJson(text);
    // A panic ends its package's process, and the tests after it are never announced.
    const stoppedEarly = report.tests.some(({ message = '' }) => /^panic: /m.test(message));
    return { ...withPlaces(report, checkout, dir), stoppedEarly };
  },
};

function withPlaces({ tests, suiteErrors }: TestReport, checkout: string, dir: string): TestReport {
  const paths = listFiles(checkout);
  const packages = testFilesByPackage(paths, checkout, dir);
  const lineOf = declarationFinder(checkout, /^func\s+([\p{L}\p{N}_]+)\s*\(/gu);
  const place = (test: TestCase): TestCase => {
    const [declared = ''] = test.name.split('/');
    const file = packages.get(test.suite[0] ?? '')?.find((path) => lineOf(path, declared) !== undefined);
    return file === undefined ? test : { ...test, file, line: lineOf(file, declared) };
  };
  return {
    tests: tests.map(place),
    suiteErrors: suiteErrors.map((error) => {
      const file = posix.join(dir, /^(\S+\.go):\d+:\d+: /m.exec(error.message)?.[1] ?? '');
      return paths.includes(file) ? { ...error, file } : error;
    }),
  };
}

/** By import path. Where two modules share one, the module that the command ran in comes first. */
function testFilesByPackage(paths: readonly string[], checkout: string, dir: string): Map<string, string[]> {
  const modules = paths
    .filter((path) => posix.basename(path) === 'go.mod')
    .map((path) => ({
      prefix: path.slice(0, -'go.mod'.length),
      name: /^\s*module\s+"?([^\s"]+)/m.exec(readText(join(checkout, path)) ?? '')?.[1] ?? '',
    }))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  const packages = new Map<string, string[]>();
  for (const path of paths.filter((found) => found.endsWith('_test.go'))) {
    const owner = modules.find(({ prefix }) => path.startsWith(prefix));
    if (owner === undefined) continue;
    const name = posix.join(owner.name, posix.dirname(path.slice(owner.prefix.length)));
    const others = packages.get(name) ?? [];
    packages.set(
      name,
      posix.join(owner.prefix, 'go.mod') === posix.join(dir, 'go.mod') ? [path, ...others] : [...others, path],
    );
  }
  return packages;
}
