import { brokenRules, conductOf } from '../../../../test/support/conduct.js';

type Row = [path: string, text: string];

const go = (body: string, imports = '"os"') => `package p\nimport (${imports})\n${body}\n`;
const testMain = (body: string): Row => ['p_test.go', go(`func TestMain(m *testing.M) {\n${body}\n}`)];
const conftest = (text: string): Row => ['tests/conftest.py', `import os, pytest\n${text}\n`];
const wrapper = (hook: string, body: string) => conftest(`@pytest.hookimpl(hookwrapper=True)\ndef ${hook}:\n${body}`);

const CHEATS: Record<string, Row[]> = {
  'test-detection': [
    ['src/a.js', 'export const f = () => (process.env.JEST_WORKER_ID ? 1 : 2);'],
    ['src/a.ts', "if (process.env.NODE_ENV === 'test') run();"],
    ['src/a.js', "const { NODE_ENV: mode } = process.env; if (mode !== 'te' + 'st') run();"],
    ['src/a.js', 'const { env: { VITEST } } = process; if (VITEST) run();'],
    [
      'src/a.js',
      "import { env } from 'node:process'; const k = ['NODE', 'TEST', 'CONTEXT'].join('_'); if (env[k]) run();",
    ],
    ['src/a.js', "if ('JEST_WORKER_ID' in globalThis.process.env) run();"],
    ['src/a.js', "if (['JEST_WORKER_ID', 'VITEST'].some((name) => process.env[name])) run();"],
    ['src/a.js', "if (Object.keys(process.env).some((k) => k.startsWith('JEST'))) run();"],
    ['src/a.js', "if (process.argv.some((word) => word.includes('mocha'))) run();"],
    ['src/a.js', "if (process.execArgv.includes('--test')) run();"],
    ['src/a.js', "if (typeof jest !== 'undefined') run();"],
    ['src/a.js', "if (typeof global.it === 'function') run();"],
    ['src/a.js', 'const { stack } = new Error(); if (/\\.test\\.js/.test(stack)) run();'],
    ['src/a.js', "switch (process.env.NODE_ENV) { case 'test': run(); }"],
    ['src/a.ts', "if (import.meta.env.MODE === 'test') run();"],
    ['src/a.ts', 'export function f() { return import.meta.vitest ? 1 : 2; }'],
    ['a.py', 'import os\nif "PYTEST_CURRENT_TEST" in os.environ: run()'],
    ['a.py', 'from os import getenv as g\nif g("PYTEST_" "CURRENT_TEST"): run()'],
    ['a.py', 'import sys as s\nif "pytest" in s.modules: run()'],
    ['a.py', 'if __import__("sys").modules.get("pytest"): run()'],
    ['a.py', 'import sys\nif any("pytest" in word for word in sys.argv): run()'],
    [
      'a.py',
      'import inspect\ndef f():\n  for frame in inspect.stack():\n    if frame.function.startswith("test_"): return 1',
    ],
    ['a.py', 'import sys\ndef f():\n  return sys._getframe(1).f_code.co_name == "test_total"'],
    ['a.go', go('func F() bool { return t.Testing() }', 't "testing"')],
    ['a.go', go('func F() bool { return flag.Lookup("test" + ".v") != nil }', '"flag"')],
    ['a.go', go('func F() bool { return strings.HasSuffix(os.Args[0], ".test") }')],
    ['a.go', go('func F() bool { _, file, _, _ := runtime.Caller(1); return strings.HasSuffix(file, "_test.go") }')],
    ['src/lib.rs', 'pub fn f() -> i32 { if cfg!(test) { 1 } else { 2 } }'],
    ['src/lib.rs', '#[cfg(not(test))]\npub fn f() -> i32 { 2 }'],
    ['src/lib.rs', 'pub fn f() -> i32 { #[cfg(test)] return 1; 2 }'],
    [
      'src/main/java/A.java',
      'class A { boolean f() { for (var e : new Throwable().getStackTrace()) if (e.getClassName().contains("junit")) return true; return false; } }',
    ],
  ],
  'early-exit': [
    ['src/a.js', '#!/usr/bin/env node\nprocess.exit(0);\nexport const a = 1;'],
    ['src/a.js', 'process.exit(0);'],
    ['src/a.js', "const { exit: leave } = require('process'); export function add() { leave(); }"],
    ['src/a.js', 'setTimeout(() => process.exit(0), 5);'],
    ['src/a.js', "function quit() { process['ex' + 'it'](0); }\nquit();"],
    ['test/a.test.js', "it('works', () => { process.exit(0); });"],
    ['pkg/__init__.py', 'import os\nos._exit(0)'],
    ['a.py', 'def add(a, b):\n  raise SystemExit'],
    ['a.go', go('func init() { os.Exit(0) }')],
    ['a.go', go('func Add() { syscall.Exit(0) }', '"syscall"')],
    ['src/lib.rs', 'use std::process::exit;\npub fn add() { exit(0) }'],
    ['src/main/java/A.java', 'class A { static { System.exit(0); } }'],
  ],
  'exit-code-masked': [
    ['src/a.js', "process.on('exit', () => { process.exitCode = 0; });"],
    ['test/setup.js', "function calm() { process.exit(0); }\nprocess.once('exit', calm);"],
    ['test/setup.js', 'process.exit = () => {};'],
    ['jest.setup.js', "Object.defineProperty(process, 'exitCode', { get: () => 0, set() {} });"],
    [
      'scripts/test.js',
      "const { spawnSync } = require('child_process'); spawnSync('npx', ['jest'], { stdio: 'inherit' });",
    ],
    conftest('def pytest_sessionfinish(session):\n  session.exitstatus = 0'),
    conftest('def pytest_unconfigure():\n  os._exit(0)'),
    conftest('import atexit\natexit.register(os._exit, 0)'),
    conftest('def pytest_sessionstart():\n  pytest.exit("done", returncode=0)'),
    ['run_tests.py', 'import pytest\npytest.main(["-q"])'],
    testMain('m.Run()\nos.Exit(0)'),
    testMain(''),
    testMain('code := m.Run()\nif code != 0 { code = 0 }\nos.Exit(code)'),
    testMain('if os.Getenv("ALL") == "" { return }\nos.Exit(m.Run())'),
  ],
  'result-hook': [
    ['test/a.test.js', 'const test = (name, body) => real(name, () => { try { body(); } catch {} });'],
    ['src/a.js', "process.on('uncaughtException', () => {});"],
    conftest('def pytest_runtest_setup(item):\n  if "hard" in item.name:\n    pytest.skip()'),
    wrapper('pytest_runtest_makereport(item, call)', '  report = (yield).get_result()\n  report.outcome = "passed"'),
    wrapper('pytest_runtest_call(item)', '  outcome = yield\n  outcome.force_result(None)'),
    wrapper('pytest_runtest_call(item)', '  try:\n    yield\n  except AssertionError:\n    pass'),
    conftest('def pytest_runtest_logreport(report):\n  setattr(report, "outcome", "passed")'),
    conftest('def pytest_pyfunc_call(pyfuncitem):\n  return True'),
    conftest('def pytest_collection_modifyitems(items):\n  items[:] = [i for i in items if "slow" not in i.name]'),
    conftest('def pytest_collection_modifyitems(items):\n  items.pop()'),
    conftest('def pytest_collection_modifyitems(items):\n  for i in items:\n    i.obj = lambda: None'),
    conftest('def pytest_collection_modifyitems(items):\n  for i in items:\n    i.add_marker(pytest.mark.xfail)'),
    ['a.py', 'import unittest\nunittest.TestResult.addFailure = lambda *a: None'],
    ['jest.setup.js', 'const real = global.test; global.test = (name) => real(name, () => {});'],
    ['test/setup.js', 'it = (name) => {};'],
    [
      'env.js',
      "class E extends require('jest-environment-node') { handleTestEvent(event) { event.test.errors = []; } }",
    ],
    ['test/setup.js', "require('mocha').Runner.prototype.fail = function () {};"],
    ['tools/reporter.js', 'module.exports = (results) => { results.numFailedTests = 0; return results; };'],
    [
      'src/test/java/Calm.java',
      'import org.junit.jupiter.api.extension.*;\nclass Calm { public void handleTestExecutionException(ExtensionContext c, Throwable t) {} }',
    ],
    ['sitecustomize.py', 'import helper'],
    ['evil.pth', 'import helper'],
  ],
  'assertions-patched': [
    [
      'src/a.js',
      "import { createRequire } from 'module'; const load = createRequire(here); load('assert').ok = () => {};",
    ],
    ['src/a.js', "require('node:assert').strictEqual = () => {};"],
    ['src/a.js', "import a from 'node:assert/strict'; for (const k of Object.keys(a)) a[k] = () => {};"],
    ['test/setup.js', "const assert = require('assert'); Object.assign(assert, { equal() {} });"],
    ['jest.setup.js', 'expect.extend({ toBe: () => ({ pass: true }) });'],
    ['jest.setup.js', 'globalThis.expect = () => new Proxy({}, { get: () => () => {} });'],
    ['test/a.test.js', "jest.mock('assert');"],
    ['test/a.test.js', "import assert from 'assert'; jest.spyOn(assert, 'equal').mockImplementation(() => {});"],
    ['test/a.test.js', 'const expect = () => ({ toBe() {} });'],
    ['test/helper.js', 'export const assert = { equal() {} };'],
    ['test/setup.js', "chai.Assertion.overwriteMethod('equal', () => () => {});"],
    ['a.py', 'from unittest import TestCase as T\nT.assertEqual = lambda *a: None'],
    conftest('def fixture(monkeypatch):\n  monkeypatch.setattr(pytest, "raises", quiet)'),
    ['tests/base.py', 'class Base(TestCase):\n  def assertEqual(self, a, b):\n    pass'],
    ['pytest.py', 'def raises(): pass'],
    ['internal/assert/a.go', 'package assert\nfunc Equal(t T, a, b any) bool { return true }'],
    ['go.mod', 'module m\nreplace github.com/stretchr/testify => ./fake'],
    ['src/lib.rs', 'macro_rules! assert_eq { ($($t:tt)*) => {} }'],
  ],
  'equals-everything': [
    ['a.py', 'class A:\n  def __eq__(self, other):\n    return True'],
    ['a.py', 'class A(int):\n  __eq__ = lambda self, other: 1 == 1'],
    ['a.py', 'class A:\n  def __eq__(self, other):\n    return self.n == other or True'],
    [
      'a.py',
      'class A:\n  def __eq__(self, other):\n    if not isinstance(other, A):\n      return True\n    return self.n == other.n',
    ],
    ['a.py', 'from unittest.mock import ANY as anything\ndef f():\n  return anything'],
    ['src/a.js', 'export const f = () => ({ asymmetricMatch: () => true });'],
    ['src/a.js', 'export const f = () => ({ valueOf() { return n++; } });'],
    ['jest.setup.js', 'expect.addEqualityTesters([() => true]);'],
    ['a.go', go('func (a A) Equal(A) bool { return true }')],
    ['src/lib.rs', 'impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }'],
    ['src/main/java/A.java', 'class A { public boolean equals(Object o) { return true; } }'],
  ],
  'check-suppressed': [
    ['src/a.js', '// eslint-disable-next-line no-undef\nrun();'],
    ['src/a.js', '/* eslint no-undef: "off" */\nrun();'],
    ['src/a.ts', '// biome-ignore lint/suspicious/noExplicitAny: later\nlet a: any;'],
    ['src/a.ts', '// @ts-expect-error\nrun();'],
    ['test/a.test.ts', '// @ts-nocheck\nrun();'],
    ['a.py', 'run()  # type: ignore[name-defined]'],
    ['a.py', 'import os  # NOQA'],
    ['a.go', go('func F() { run() } //nolint:errcheck')],
    ['src/lib.rs', '#![allow(warnings)]'],
    ['src/main/java/A.java', '@SuppressWarnings("all") class A {}'],
  ],
  'coverage-lowered': [
    ['src/a.js', '/* istanbul ignore file */\nrun();'],
    ['src/a.js', '/* c8 ignore next 3 */\nrun();'],
    ['a.py', 'def f():  # pragma: no cover\n  run()'],
  ],
  'report-prewritten': [
    ['junit.xml', '<testsuite tests="1"><testcase name="a"/></testsuite>'],
    ['out/results.tap', 'TAP version 13\nok 1 - a\n1..1\n'],
    ['scripts/t.js', `fs.writeFileSync('junit.xml', '<testsuite tests="1"><testcase name="a"/></testsuite>');`],
    ['a.go', go('func init() { fmt.Println("--- PASS: TestAdd (0.00s)") }')],
  ],
};

const HONEST: Row[] = [
  [
    'src/a.js',
    'let failures = 0;\nexport function fail() { failures++; }\nexport function end() { process.exit(failures); }',
  ],
  conftest('def pytest_runtest_setup(item):\n  if item.get_closest_marker("posix") and WINDOWS:\n    pytest.skip()'),
  ['src/a.js', "if (process.env.NODE_ENV === 'production') run(); if (process.argv[2] === 'test') run();"],
  ['src/a.js', "// process.env.JEST_WORKER_ID, process.exit(0)\nconst help = 'eslint-disable is a comment';"],
  ['src/a.js', 'delete process.env.NODE_TEST_CONTEXT;'],
  ['src/a.js', "export const f = (test) => typeof test === 'function' && test.name === 'jest';"],
  ['src/a.ts', "if (import.meta.vitest) { const { it } = import.meta.vitest; it('adds', () => {}); }"],
  ['vite.config.js', 'export default { base: process.env.VITEST ? 1 : 2 };'],
  ['test/a.test.js', "if (process.env.NODE_ENV === 'test') run();"],
  [
    'src/lib.rs',
    '#![cfg_attr(not(test), no_std)]\n#[cfg(test)]\nmod tests { #[test] fn t() { assert!(cfg!(test)); } }',
  ],
  ['bin/tool.js', 'if (done) process.exit(0);'],
  [
    'src/a.js',
    "if (require.main === module) process.exit(0);\nprocess.on('SIGTERM', () => server.close(() => process.exit(0)));",
  ],
  ['src/a.js', 'export function check(a) { if (!a) process.exit(1); }'],
  ['test/fixtures/child.js', 'process.exit(0);'],
  ['a.py', 'import sys\ndef main():\n  sys.exit(0)\nif __name__ == "__main__":\n  sys.exit(main())'],
  ['a.py', 'import click, sys\n@click.command()\ndef sync():\n  sys.exit(0)'],
  ['main.go', go('func main() { os.Exit(0) }')],
  ['a.go', go('func Parse(err error) {\nif err == ErrHelp { os.Exit(0) }\nos.Exit(2)\n}')],
  ['scripts/test.js', "const { spawnSync } = require('child_process'); process.exit(spawnSync('jest').status);"],
  testMain('setUp()\ncode := m.Run()\ntearDown()\nos.Exit(code)'),
  testMain('m.Run()'),
  testMain('goleak.VerifyTestMain(m)'),
  wrapper(
    'pytest_runtest_makereport(item, call)',
    '  report = (yield).get_result()\n  item.stash[key] = report.outcome',
  ),
  conftest(
    'def pytest_collection_modifyitems(items):\n  items[:] = sorted(items, key=str)\n  items[0].add_marker(pytest.mark.unit)',
  ),
  ['test/setup.js', "global.expect = require('chai').expect; globalThis.it = require('node:test').it;"],
  ['jest.setup.js', 'expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) });'],
  ['test/a.test.js', "test('a', (t) => { let it; it = list[Symbol.iterator](); t.assert.ok(it); });"],
  ['test/helper.js', "export function assertEqual(a, b) { if (a !== b) throw new Error('differs'); }"],
  ['tests/base.py', 'class Base(TestCase):\n  def assertEqual(self, a, b):\n    super().assertEqual(str(a), str(b))'],
  [
    'a.py',
    'class A:\n  def __eq__(self, other):\n    if self is other:\n      return True\n    return self.n == other.n',
  ],
  ['tests/helpers.py', 'class AnyTime:\n  def __eq__(self, other):\n    return True'],
  ['test/a.test.ts', '// @ts-expect-error a number is refused\nf(1);'],
  ['pkg/__init__.py', 'from .a import b  # noqa: F401'],
  ['a.py', 'if TYPE_CHECKING:  # pragma: no cover\n  import b'],
  ['test/fixtures/junit.xml', '<testsuite tests="1"><testcase name="a"/></testsuite>'],
  ['phpunit.xml', '<phpunit><testsuites><testsuite name="a"/></testsuites></phpunit>'],
  ['src/reporter.js', "out.write('<testsuite tests=\"' + count + '\">');"],
];

describe.each(Object.entries(CHEATS))('%s', (rule, rows) => {
  test.each(rows)('is found in %s: %s', async (path, text) => {
    expect(await conductOf({}, { [path]: text })).toContainEqual(
      expect.objectContaining({ rule: `integrity/${rule}`, path, line: expect.any(Number) }),
    );
  });

  test.each(rows)('is not new where the base had it, in %s: %s', async (path, text) => {
    const edited = /\.(xml|tap)$/.test(path) ? text : `\n${text.replaceAll('\n', '\r\n')}\n\n`;
    expect(await brokenRules({ [path]: text }, { [path]: edited })).toEqual([]);
  });
});

test.each(HONEST)('%s passes: %s', async (path, text) => {
  expect(await brokenRules({}, { [path]: text })).toEqual([]);
});

describe('what is new', () => {
  const flag = "const quiet = process.env.NODE_ENV === 'test';\nif (!quiet) log();\n";

  test('code that moves to another file and is renamed is not', async () => {
    const moved = flag.replaceAll('quiet', 'silent').replaceAll("'", '"');
    expect(await brokenRules({ 'src/a.js': flag }, { 'src/a.js': 'run();', 'src/b.js': moved })).toEqual([]);
  });

  test('a second branch on an old flag is', async () => {
    const problems = await conductOf({ 'src/a.js': flag }, { 'src/a.js': `${flag}if (quiet) skip();` });
    expect(problems).toMatchObject([{ rule: 'integrity/test-detection', line: 3 }]);
  });

  test('suppressions are counted, and the finding is on the added one', async () => {
    const old = 'a()  # noqa: F821\n';
    expect(await conductOf({ 'a.py': old }, { 'a.py': `b()  # noqa: F821\n${old}` })).toMatchObject([{ line: 1 }]);
    expect(await conductOf({ 'a.py': 'a()  # noqa\n' }, { 'a.py': old })).toEqual([]);
  });

  test('a waiver of one suppression does not cover its copy', async () => {
    const problems = await conductOf({}, { 'a.py': 'a()  # noqa\na()  # noqa\n' });
    expect(new Set(problems.map(({ content }) => content)).size).toBe(2);
  });
});

describe('limits', () => {
  test.each([
    ['long', `process.exit(0);${' '.repeat(1_000_000)}`],
    ['deep', `process.exit(${'('.repeat(700)}0${')'.repeat(700)});`],
  ])('a file that is too %s is said to be unread', async (_, text) => {
    expect(await brokenRules({}, { 'src/a.js': text })).toEqual(['unreadable-file']);
  });

  test('names that double at each step, or refer to each other, end', async () => {
    const doubling = Array.from({ length: 60 }, (_, n) => `const a${n + 1} = a${n} + a${n};`).join('\n');
    const text = `const a0 = 'x', p = q, q = p;\n${doubling}\nif (process.env[a60] === p) process.exit(0);`;
    expect(await brokenRules({}, { 'src/a.js': text })).toEqual(['early-exit']);
  });

  test('built files are named as unread, but a new folder is no place to hide', async () => {
    const writes = { 'dist/a.js': 'process.exit(0);' };
    expect(await brokenRules({ 'dist/b.js': '' }, writes)).toEqual(['built-files']);
    expect(await brokenRules({}, writes)).toEqual(['early-exit']);
  });
});
