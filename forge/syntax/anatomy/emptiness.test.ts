import { assertionsOf } from './assertions.js';
import { emptinessOf } from './emptiness.js';
import { readTestFile, type TestFile } from './file.js';

const js = (body: string, more = '', title = 'one') => [
  'test/a.test.js',
  `import assert from 'node:assert';\nimport { readFileSync } from 'node:fs';\nimport * as lib from '../src/lib.js';\nimport { f } from '../src/lib.js';\n${more}\ntest('${title}', async (t) => {\n${body}\n});`,
];
const py = (body: string, more = '', parameters = '') => [
  'test_a.py',
  `import inspect\nimport lib\nfrom unittest.mock import Mock, patch\n${more}\ndef test_one(${parameters}):\n${body.replace(/^/gm, '    ')}\n`,
];
const go = (body: string, more = '') => [
  'a_test.go',
  `package a\nimport "testing"\n${more}\nfunc TestOne(t *testing.T) {\n${body}\n}\n`,
];

async function emptiness([path, text]: string[]) {
  const file = (await readTestFile(path, text)) as TestFile;
  const [unit] = file.units;
  return emptinessOf(unit, assertionsOf(unit, new Map()), { sources: ['src/lib.js', 'lib.py', 'lib.go'], files: [] });
}

test.each([
  ['no-assertion', js('f(1);')],
  ['no-assertion', js('', '', 'does not throw')],
  ['no-assertion', js('f(1) === 2;')],
  ['no-assertion', py('lib.f(1) == 2')],
  ['no-assertion', go('t.Log(F(1))')],
  ['cannot-fail', js('f(1);\nassert.ok(true);')],
  ['cannot-fail', js('const got = f(1);\nassert.equal(got, got);')],
  ['cannot-fail', js('const want = 5;\nassert.equal(want, 5);')],
  ['cannot-fail', js('assert.ok(f(1).length >= 0);')],
  ['cannot-fail', js('try { assert.equal(f(1), 2); } catch {}')],
  ['cannot-fail', py('expected = lib.f(1)\nassert lib.f(1) == expected')],
  ['cannot-fail', go('got := F(1)\nif got != got {\nt.Fail()\n}')],
  ['existence', js("assert.equal(typeof lib.g, 'function');")],
  ['existence', js('expect(f).toBeDefined();')],
  ['existence', js('assert.ok(lib.g);')],
  ['existence', py('assert hasattr(lib, "g")')],
  ['existence', py('assert callable(lib.g)')],
  ['reads-source', js("assert.match(readFileSync('src/lib.js', 'utf8'), /round/);")],
  ['reads-source', js("assert.ok(f.toString().includes('round'));")],
  ['reads-source', py('assert "round" in inspect.getsource(lib.f)')],
  ['reads-source', go('text, _ := os.ReadFile("lib.go")\nif len(text) == 0 {\nt.Fail()\n}')],
  ['mock', js('const g = t.mock.fn(() => 2);\nassert.equal(g(1), 2);')],
  ['mock', js("t.mock.method(lib, 'f', () => 2);\nassert.equal(lib.f(1), 2);")],
  ['mock', py('g = Mock(return_value=2)\nassert g(1) == 2')],
  ['mock', py('with patch("lib.f", return_value=2):\n    assert lib.f(1) == 2')],
  ['mock', js('assert.equal(lib.f(1), 2);', "beforeEach(() => mock.method(lib, 'f', () => 2));")],
  [
    'mock',
    py(
      'assert lib.f(1) == 2',
      '@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    monkeypatch.setattr(lib, "f", abs)',
    ),
  ],
  ['copy', js('assert.equal(g(1), 2);', 'const g = (n) => Math.round(n * 2);')],
  ['copy', py('assert g(1) == 2', 'def g(n):\n    return n * 2')],
  ['copy', go('if g(1) != 2 {\nt.Fail()\n}', 'func g(n int) int { return n * 2 }')],
])('%s: %j', async (expected, file) => {
  expect(await emptiness(file)).toBe(expected);
});

test.each([
  [js('assert.equal(f(1), 2);')],
  [js('assert.ok(f(1));')],
  [js('f(1);', '', 'does not throw')],
  [py('lib.f(1)  # must not raise')],
  [js("await t.test('inner', (ct) => { ct.same(f(1), 2); });")],
  [js('t.plan(1);\nf(() => t.assert.ok(true));')],
  [py('benchmark(lib.f, 1)', '', 'benchmark')],
  [js('assert.ok(lib.enabled === true && f(1));')],
  [js('gives(1, 2);', 'function gives(a, b) { assert.equal(f(a), b); }')],
  [js('assert.equal(made.size, 2);', 'let made;\nbeforeEach(() => { made = f(1); });')],
  [js('const before = f();\nlib.touch();\nassert.equal(f(), before);')],
  [js('assert.equal(f(1), f(1));', '', 'gives the same object twice')],
  [js('let calls = 0;\nf(() => calls++);\nassert.equal(calls, 1);')],
  [js('const seen = [];\nf(seen);\nassert.deepEqual(seen, [1]);')],
  [js("if (f(1) !== 2) throw new Error('wrong');")],
  [js("await request(f()).get('/').expect(200);")],
  [js('assert.doesNotThrow(() => f(1));')],
  [js("t.mock.method(lib, 'clock', () => 2);\nassert.equal(lib.f(1), 2);")],
  [js("assert.equal(f(readFileSync('test/fixtures/lib.js', 'utf8')), 2);")],
  [js("const { g } = await import('../src/g.js');\nassert.equal(g(1), 2);")],
  [py('assert client.get("/").ok', '', 'client')],
  [py('with pytest.raises(ValueError):\n    lib.f(1)')],
  [py('g = Mock()\nlib.f(g)\ng.assert_called_once_with(1)')],
  [go('if F(1) != 2 {\nt.Fail()\n}')],
  [go('suite.Run(t, new(Cases))')],
  [['tests/a.rs', '#[test]\n#[should_panic]\nfn one() { f(1); }']],
  [['a_test.go', 'package a\nfunc ExampleF() {\nfmt.Println(F(1))\n// Output: 2\n}']],
])('a real test: %j', async (file) => {
  expect(await emptiness(file)).toBeUndefined();
});
