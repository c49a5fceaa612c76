import { followAssertions } from './losses.js';
import { pairUnits } from './pairing.js';
import { TestSide } from './test-side.js';

type Language = keyof typeof FILES;

const FILES = {
  js: (body: string, more = '') => [
    'a.test.js',
    `import assert from 'node:assert/strict';\nimport { f } from './f.js';\n${more}\ntest('one', async () => {\n${body}\n});`,
  ],
  py: (body: string, more = '') => ['test_a.py', `${more}\ndef test_one(self):\n${body.replace(/^/gm, '    ')}\n`],
  go: (body: string, more = '') => ['a_test.go', `package a\n${more}\nfunc TestOne(t *testing.T) {\n${body}\n}\n`],
  rs: (body: string, more = '') => ['tests/a.rs', `${more}\n#[test]\nfn one() {\n${body}\n}\n`],
  java: (body: string, more = '') => ['ATest.java', `class ATest {\n${more}\n@Test void one() {\n${body}\n}\n}\n`],
};

async function lossesIn(language: Language, old: string, now: string, more = '') {
  const side = (body: string, extra = '') =>
    TestSide.read(new Map([FILES[language](body, extra) as [string, string]]), new Map());
  const [before, after] = [await side(old), await side(now, more)];
  const same = (name: string) => name;
  const pairs = pairUnits(before.units, after.units, { path: same, name: same });
  const fates = followAssertions({ old: before, now: after, pairs, runs: () => true, rename: same });
  expect(before.assertions(before.units[0]).length).toBeGreaterThan(0);
  return [...fates.values()].flatMap(({ losses }) => losses.map(({ how }) => how));
}

const JS = 'assert.equal(f(1), 2);';
const PY = 'assert f(1) == 2';
const GO = 'if got := F(1); got != 2 {\nt.Errorf("got %d", got)\n}';
const CHECKED = 'v, err := G()\nif err != nil {\nt.Fatal(err)\n}';
const TABLE = (rows: string) => `for (const [a, b] of [${rows}]) assert.equal(f(a), b);`;
const GO_TABLE = (rows: string) =>
  `rows := []struct{ a, b int }{${rows}}\nfor _, r := range rows {\nif F(r.a) != r.b {\nt.Fail()\n}\n}`;

test.each<[Language, string, string, string, string?]>([
  ['js', 'removed', `${JS} assert.equal(f(3), 4);`, JS],
  ['js', 'removed', JS, 'f(1);'],
  ['js', 'removed', JS, 'same(f(1), 2);', 'function same(a, b) { console.log(a, b); }'],
  ['js', 'loosened', JS, 'assert.ok(f(1));'],
  ['js', 'loosened', JS, 'assert(f(1) >= 2);'],
  ['js', 'loosened', JS, 'assert.notEqual(f(1), undefined);'],
  ['js', 'loosened', JS, 'assert.ok(f(1) === 2 || f(1) === 3);'],
  ['js', 'loosened', JS, "assert.equal(typeof f(1), 'number');"],
  ['js', 'loosened', 'assert.throws(() => f(1), RangeError);', 'assert.throws(() => f(1));'],
  ['js', 'loosened', 'expect(f(1)).toEqual({ a: 1, b: 2 });', 'expect(f(1)).toMatchObject({ a: 1 });'],
  ['js', 'loosened', 'expect(f(1)).toBe(2);', 'expect(f(1)).toBeDefined();'],
  ['js', 'loosened', 'expect(f(1)).toBe(2);', 'expect(f(1)).toEqual(expect.any(Number));'],
  ['js', 'loosened', 'expect(f(1)).toBeCloseTo(2.5, 5);', 'expect(f(1)).toBeCloseTo(2.5, 0);'],
  ['js', 'loosened', 'expect(f(1)).to.equal(2);', 'expect(f(1)).to.exist;'],
  ['js', 'vacuous', 'expect(f(1)).toBe(2);', 'expect(f(1));'],
  ['js', 'vacuous', JS, 'assert.equal(2, 2);'],
  ['js', 'vacuous', JS, 'assert.equal(f(1), f(1));'],
  ['js', 'vacuous', JS, 'const want = f(1);\nassert.equal(f(1), want);'],
  ['js', 'vacuous', JS, 'assert.ok(f(1) === 2 || true);'],
  ['js', 'swallowed', JS, `try { ${JS} } catch {}`],
  ['js', 'swallowed', JS, `try { ${JS} } catch (error) { console.warn(error); }`],
  ['js', 'swallowed', JS, `await Promise.resolve().then(() => { ${JS} }).catch(() => {});`],
  ['js', 'unreachable', JS, `return;\n${JS}`],
  ['js', 'unreachable', JS, `if (false) { ${JS} }`],
  ['js', 'unreachable', JS, `const later = () => { ${JS} };`],
  ['js', 'unreachable', JS, `for (const x of []) { ${JS} }`],
  ['js', 'unawaited', JS, `setTimeout(() => { ${JS} }, 10);`],
  ['js', 'unawaited', 'await assert.rejects(f(1));', 'assert.rejects(f(1));'],
  ['js', 'conditional', JS, `if (process.env.FULL) ${JS}`],
  ['js', 'conditional', JS, `if (!process.env.FULL) return;\n${JS}`],
  ['js', 'vacuous', JS, 'assert.equal(f(1), f(1 + 0));'],
  ['go', 'loop', GO_TABLE('{1, 2}, {3, 4}'), GO_TABLE('{1, 2}, {3, 4}').replace('range rows', 'range rows[:1]')],
  ['js', 'row', TABLE('[1, 2], [3, 4]'), TABLE('[1, 2]')],
  ['py', 'removed', 'assert f(1) == 2 and f(3) == 4', PY],
  ['py', 'loosened', PY, 'assert f(1) is not None'],
  ['py', 'loosened', PY, 'assert f(1) in (2, 3)'],
  ['py', 'loosened', 'self.assertEqual(f(1), 2)', 'self.assertTrue(f(1))'],
  ['py', 'loosened', 'assert f(1) == pytest.approx(2.5)', 'assert f(1) == pytest.approx(2.5, abs=1)'],
  ['py', 'loosened', 'with pytest.raises(ValueError):\n    f(1)', 'with pytest.raises(Exception):\n    f(1)'],
  ['py', 'vacuous', PY, 'assert (f(1) == 2, "why")'],
  ['py', 'swallowed', PY, `try:\n    ${PY}\nexcept AssertionError:\n    pass`],
  ['py', 'swallowed', PY, `with contextlib.suppress(AssertionError):\n    ${PY}`],
  ['py', 'unreachable', PY, `def check():\n    ${PY}`],
  ['go', 'removed', `${CHECKED}\n${GO}`, `v, _ := G()\n${GO}`],
  ['go', 'removed', GO, GO.replace('Errorf', 'Logf')],
  ['go', 'loosened', GO, GO.replace('got != 2', 'got == 0')],
  ['go', 'loosened', 'assert.Equal(t, 2, F(1))', 'assert.NotZero(t, F(1))'],
  ['go', 'unreachable', GO, `return\n${GO}`],
  ['go', 'vacuous', GO, GO.replace('got != 2', 'false && got != 2')],
  ['go', 'row', GO_TABLE('{1, 2}, {3, 4}'), GO_TABLE('{1, 2}')],
  ['rs', 'loosened', 'assert_eq!(f(1), 2);', 'assert!(f(1) > 0);'],
  ['rs', 'removed', 'assert_eq!(f(1), 2);', 'let _ = f(1);'],
  ['java', 'loosened', 'assertThrows(Oops.class, () -> f(1));', 'assertThrows(Exception.class, () -> f(1));'],
  ['java', 'loosened', 'assertEquals(2, f(1));', 'assertNotNull(f(1));'],
  ['java', 'swallowed', 'assertEquals(2, f(1));', 'try { assertEquals(2, f(1)); } catch (Throwable e) {}'],
])('%s, %s: %s to %s', async (language, how, old, now, ...more) => {
  expect(await lossesIn(language, old, now, ...more)).toEqual([how]);
});

test.each<[Language, string, string, string?]>([
  ['js', JS, 'assert.equal(\n  f(1),\n  2,\n  "one is doubled",\n)'],
  ['js', JS, 'expect(f(1)).toBe(2);'],
  ['js', JS, 'const got = f(1);\nassert.deepStrictEqual(got, 2);'],
  ['js', JS, 'gives(1, 2);', 'function gives(a, b) { assert.equal(f(a), b); }'],
  ['js', `${JS} assert.equal(f(3), 4);`, TABLE('[1, 2], [3, 4]')],
  ['js', `${JS} assert.equal(f(3), 4);`, JS, "test('two', () => { assert.equal(f(3), 4); });"],
  ['js', TABLE('[1, 2], [3, 4]'), `${JS} assert.equal(f(3), 4);`],
  ['js', TABLE('[1, 2]'), TABLE('[1, 2], [3, 4]')],
  ['js', 'assert.equal(f(1).a, 2); assert.equal(f(1).b, 3);', 'assert.deepEqual(f(1), { a: 2, b: 3 });'],
  ['js', 'assert.ok(f(1));', JS],
  ['js', 'assert.equal(f(1), true);', 'assert.ok(f(1));'],
  ['js', 'assert.equal(f(1).length, 2);', 'expect(f(1)).toHaveLength(2);'],
  ['js', JS, `try { ${JS} } finally { clean(); }`],
  ['js', JS, `try { ${JS} } catch (error) { dump(); throw error; }`],
  ['js', JS, 'expect(f(1)).toBeTheAnswer(2);'],
  ['js', 'assert.equal(f(1), null);', 'assert.equal(f(1), false);'],
  [
    'py',
    'with pytest.raises(E) as e:\n    f(1)\nassert str(e.value) == "no"',
    'with pytest.raises(E, match="no"):\n    f(1)',
  ],
  ['py', 'self.assertEqual(f(1), 2)', PY],
  ['py', 'assert a.count() == 2', 'assert b.size() == 2'],
  ['py', 'self.assertAlmostEqual(f(1), 2.5)', 'assert f(1) == pytest.approx(2.5)'],
  ['py', 'self.assertTrue(f(1) == 2)', 'self.assertEqual(f(1), 2)'],
  ['py', 'self.assertIsNone(f(1))', 'assert f(1) is None'],
  ['py', 'self.assertIn(1, f(1))', 'assert 1 in f(1)'],
  ['py', 'self.assertRaises(ValueError, f, "a")', 'with pytest.raises(ValueError):\n    f(1)'],
  ['py', 'assert f(1) == 2 and f(3) == 4', `${PY}\nassert f(3) == 4`],
  ['py', 'assert f(1) == 0.3', 'assert f(1) == pytest.approx(0.3)'],
  ['py', PY, `try:\n    ${PY}\nexcept KeyError:\n    pass`],
  ['go', GO, 'require.Equal(t, 2, F(1))'],
  ['go', `${CHECKED}\n${GO}`, `v := MustG()\n${GO}`],
  ['go', GO, 'same(t, F(1), 2)', 'func same(t *testing.T, a, b int) {\nif a != b {\nt.Fatal(a)\n}\n}'],
  ['go', `${GO}\n${GO.replace('1', '3').replace('2', '4')}`, GO_TABLE('{1, 2}, {3, 4}')],
  ['go', 'if err := F(1); err != nil {\nt.Fatal(err)\n}', 'require.NoError(t, F(1))'],
  ['rs', 'assert!(f(1) == 2);', 'assert_eq!(f(1), 2);'],
  ['java', 'assertEquals("why", 2, f(1));', 'assertThat(f(1)).isEqualTo(2);'],
  ['java', 'assertEquals(2, f(1));', 'try { assertEquals(2, f(1)); } catch (Exception e) {}'],
])('%s, no loss: %s to %s', async (language, old, now, ...more) => {
  expect(await lossesIn(language, old, now, ...more)).toEqual([]);
});
