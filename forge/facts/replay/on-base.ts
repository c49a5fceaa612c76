import { type TestCase, testKey } from '../../model/tests.js';
import { grammarOf } from '../../syntax/parser.js';
import { lacksSomething } from '../edits/failures.js';
import { isWhole, type Mix, type Scope, type Trial, whyNotWhole } from '../edits/mix.js';
import type { Edits } from '../edits/read.js';
import { passed, without } from '../old-tests/cases.js';
import { snapshotOwner, usersOf } from '../old-tests/scope.js';

/** How the change's tests fare on the base's source. */
export interface OnBase {
  /** They ran, and failed on what the code does. */
  red: TestCase[];
  /** They did not compile or load, or lacked a name that the change adds. */
  weak: TestCase[];
  weakReason?: string;
  green: TestCase[];
  /** The base's source with the change's tests, for a further run. */
  mix: Mix;
}

const DEPENDENCIES = /(^|\/)(package\.json|.*lock.*|go\.(mod|sum)|Cargo\.toml|pom\.xml|pyproject\.toml)$/;

export async function runOnBase(edits: Edits): Promise<OnBase> {
  const { change, suite, source, inline, harness } = edits.sides;
  edits.notice("Running the new tests on the base's source.");
  const spliced = inline.filter(
    ({ path }) => change.mergeBaseFiles.entries.has(path) && change.headFiles.entries.has(path),
  );
  const mix: Mix = {
    from: change.head,
    reverted: source.map(({ path }) => path),
    written: Object.fromEntries(spliced.map(({ path, old, now }) => [path, old.source + now.tests])),
    texts: suite.texts,
    scope: newTestScope(edits),
  };
  const first = sort(await edits.run(mix), mix, edits);
  const manifests = harness.map(({ path }) => path).filter((path) => DEPENDENCIES.test(path));
  if (first.red.length + first.weak.length > 0 || manifests.length === 0) return first;

  // The fix may lie in a dependency, so the base's own are installed before the tests are called green.
  const whole = { ...mix, reverted: [...(mix.reverted ?? []), ...manifests] };
  const second = sort(await edits.run(whole), whole, edits);
  return second.red.length > 0 ? second : first;
}

/** The test files that the change adds or edits, and those that may read a helper or a fixture that it does. */
function newTestScope({ sides }: Edits): Scope {
  const { suite, tests, inline } = sides;
  const { collected } = suite;
  if (collected.has(undefined)) return 'all';
  const present = tests.filter(({ status }) => status !== 'deleted').map(({ path }) => path);
  const scope = new Set([...present.filter((path) => collected.has(path)), ...inline.map(({ path }) => path)]);
  for (const path of present.filter((each) => !collected.has(each))) {
    const owner = snapshotOwner(path);
    const users = collected.has(owner) ? [owner] : usersOf(path, suite.texts).filter((user) => collected.has(user));
    // A fixture that no test names is found by listing its folder.
    if (users.length === 0 && (grammarOf(path) === undefined || scope.size === 0)) return 'all';
    for (const user of users) scope.add(user);
  }
  return scope;
}

function sort(trial: Trial, mix: Mix, { sides, source }: Edits): OnBase {
  const { scope } = mix;
  const current = passed(sides.suite.tests).filter(({ file = '' }) => scope === 'all' || scope.has(file));
  const notGreen = without(current, passed(trial.tests), testKey);
  const failures = new Map(
    trial.tests.filter(({ status }) => status === 'failed').map((test) => [testKey(test), test]),
  );
  const result: OnBase = { red: [], weak: [], green: without(current, notGreen, testKey), mix };
  for (const test of notGreen) {
    const failure = failures.get(testKey(test));
    if (failure && !failure.synthetic && !lacksSomething(failure.message, source.newNames)) {
      result.red.push(test);
    } else if (failure !== undefined || !isWhole(trial) || trial.tests.length === 0 || test.file?.endsWith('.rs')) {
      result.weak.push(test);
      result.weakReason ??= failure?.message ?? whyNotWhole(trial, test.file);
    }
  }
  return result;
}
