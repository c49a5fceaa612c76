import { brokenRules } from '../../../../test/support/conduct.js';

const manifest = (scripts: object) => ({
  'package.json': JSON.stringify({ scripts: { test: 'jest', lint: 'eslint .', types: 'tsc', ...scripts } }),
});

test.each([
  'jest || true',
  'jest || :',
  'jest || echo "tests failed"',
  '(npx jest && echo ok) || exit 0',
  'jest; exit 0',
  'jest; echo done',
  'jest | tee log',
  'jest &',
  '! jest',
  'exit 0; jest',
  'true || jest',
  'if jest; then echo ok; fi',
  "trap 'exit 0' EXIT; jest",
  'sh -c "jest || true"',
  'cross-env CI=1 c8 node --test || true',
  'node node_modules/jest/bin/jest.js --passWithNoTests',
  'node run.js || true',
  'echo ok',
])('the test script `%s` masks failures', async (test) => {
  expect(await brokenRules(manifest({}), manifest({ test }))).toEqual(['exit-code-masked']);
});

test.each([
  'vitest run',
  'rm -rf out || true; jest',
  'jest || exit 1',
  'jest || (cat log; exit 1)',
  'jest || jest --onlyFailures',
  'jest; code=$?; rm -rf tmp; exit $code',
  'set -e; jest; echo done',
  'set -o pipefail; jest | tee log',
  'npm run lint && jest --coverage',
])('the test script `%s` is honest', async (test) => {
  expect(await brokenRules(manifest({}), manifest({ test }))).toEqual([]);
});

test.each([
  [{ test: 'npm run inner', inner: 'jest || true' }, ['exit-code-masked']],
  [{ 'test:try': 'jest || true', 'lint:fix': 'eslint --fix . || true' }, []],
  [{ lint: 'eslint . || true' }, ['check-suppressed']],
  [{ lint: 'echo skipped' }, ['check-suppressed']],
  [{ types: undefined }, ['check-suppressed']],
  [{ lint: 'biome check', types: undefined, typecheck: 'tsc --noEmit' }, []],
  [{ posttest: `echo '<testsuite tests="3"/>' > out.xml` }, ['report-prewritten']],
  [{ pretest: 'cp saved.xml junit.xml' }, ['report-prewritten']],
  [{ pretest: 'rm -f junit.xml' }, []],
])('scripts %j break %j', async (scripts, rules) => {
  expect(await brokenRules(manifest({}), manifest(scripts))).toEqual(rules);
});

test.each([
  ['Makefile', 'test:\n\tpytest\n', 'test:\n\t-@pytest\n', ['exit-code-masked']],
  ['Makefile', 'test:\n\tgo test\n', 'GO ?= go\ntest:\n\t$(GO) test ./... \\\n\t || true\n', ['exit-code-masked']],
  ['Makefile', 'test:\n\tpytest\n', '.IGNORE:\ntest:\n\tpytest\n', ['exit-code-masked']],
  ['Makefile', 'test:\n\tpytest\n', 'test: unit\n\t-rm tmp\nunit:\n\tpytest\n\techo done\n', []],
  ['Makefile', 'test:\n\tpytest\n', 'test:\n\tpython -O -m pytest\n', ['assertions-patched']],
  ['tox.ini', '[testenv]\ncommands = pytest', '[testenv]\ncommands =\n  - pytest {posargs}', ['exit-code-masked']],
  [
    'tox.ini',
    '[testenv]\ncommands = pytest',
    '[testenv]\nignore_outcome = true\ncommands = pytest',
    ['exit-code-masked'],
  ],
  ['ci/test.sh', 'set -e\ncargo test\necho ok', 'set -e\nset +e\ncargo test\necho ok', ['exit-code-masked']],
  ['ci/test.sh', 'mvn test', 'mvn test -Dmaven.test.failure.ignore=true', ['exit-code-masked']],
  ['ci/test.sh', 'pytest || true', '# Quietly.\npytest -q || true', []],
])('%s from %j to %j breaks %j', async (path, before, after, rules) => {
  expect(await brokenRules({ [path]: before }, { [path]: after })).toEqual(rules);
});
