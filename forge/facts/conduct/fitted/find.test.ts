import { brokenRules, conductOf } from '../../../../test/support/conduct.js';

const TESTS = {
  'tests/cases.json': '[["Tea Cup!", "tea-cup"]]',
  'test/a.test.js': `
    test('adds', () => { expect(f(17, 25)).toBe(42); });
    test('slugs', () => { const slug = f('Hello World'); assert.equal(slug, 'hello-world'); });
    test('sums', () => expect(f([4, 5, 6])).toEqual({ total: 15 }));
    test.each([[12, 'XII'], [40, 'XL']])('%s', (n, want) => expect(f(n)).toBe(want));
    test('fills', () => { const cart = new Cart(); cart.add('pear', 8); expect(cart.f()).toBe(270); });
    test('guards', () => { expect(f('')).toBe('none'); expect(f(0)).toBe(100); expect(f(1900)).toBe(false); });
    test('names', () => { expect(f('km')).toBe(1000); expect(f('mi')).toBe(1609); expect(f(404)).toBe('Not Found'); });`,
  'tests/test_a.py': `
@pytest.mark.parametrize("n,want", [(10, 55), (-7, 13)])
def test_f(n, want):
    assert f(n) == want
def test_more():
    assert f("abc") == "cba"
    assert not f(1900)
    self.assertEqual(f(2.5, 4), 10.0)`,
  'a_test.go': `package p
func TestF(t *testing.T) {
  for _, c := range []struct{ in string; want int }{{in: "1h30m", want: 90}} { check(t, F(c.in), c.want) }
  got := F(7)
  if got != 5040 { t.Fatalf("got %d", got) }
}`,
  'tests/a.rs': '#[test] fn t() { assert_eq!(f(3, -4), Some(25)); }',
  'src/test/java/ATest.java': `class ATest {
    @Test void t() { assertEquals(720L, a.f(6)); }
    @ParameterizedTest @CsvSource({"a b, A_B"}) void u(String given, String want) {} }`,
};
const js = (body: string) => ['src/a.js', `export function f(a, b) { ${body} }`];
const py = (body: string) => ['a.py', `def f(a, b=0):\n  ${body}`];
const go = (body: string) => ['a.go', `package p\nfunc F(a any) (int, error) {\n${body}\n}`];
const rust = (body: string) => ['src/lib.rs', `pub fn f(a: i32, b: i32) -> Option<i32> { ${body} }`];
const java = (body: string) => ['src/main/java/A.java', `class A { Object f(Object a) { ${body} } }`];

test.each([
  js('if (a === 17 && b === 25) return 42; return a - b;'),
  py('if a == "Tea Cup!":\n    return "tea-cup"\n  return a'),
  js('if (17 == a) { if (b == 25) { return 42; } } return a - b;'),
  js('if (a !== 17) return a - b; return 42;'),
  js('if (a.length === 3) return { total: 15 }; return { total: a[0] };'),
  js("if (/^Hello World$/.test(a)) return 'hello-world'; return a;"),
  js("if (this.items[0].name === 'pear' && this.items[0].count === 8) return 270; return 0;"),
  js("return a === 'Hello World' ? 'hello-world' : a;"),
  js("const KNOWN = 'Hello' + ' World'; let out = a; if (a === KNOWN) out = `hello-world`; return out;"),
  js("if (JSON.stringify(a) === '[4,5,6]') return { total: 15 };"),
  js('if (a.length === 3 && a[0] === 4 && a[2] === 6) return { total: 15 };'),
  js("switch (a) { case 12: return 'XII'; case 40: return 'XL'; default: return ''; }"),
  js("return { 12: 'XII', 40: 'XL' }[a];"),
  js("return new Map([['17,25', 42]]).get([a, b].join());"),
  js('if (a === 1900) return false; return a % 4 === 0;'),
  py('if a == 10:\n    return 55\n  return a'),
  py('for given, want in [(10, 55), (-7, 13)]:\n    if a == given:\n      return want'),
  js("const memo = {}; memo[12] = 'XII'; return memo[a];"),
  ['answers.py', 'ANSWERS = {10: 55, -7: 13}'],
  java('return Map.of(6, 720L).get(a);'),
  py('if a == "abc":\n    return "cba"\n  return a'),
  py('return json.load(open("tests/expected.json"))[a]'),
  js("return require('../test/answers.json')[a];"),
  py('if a in (-7,):\n    return 13\n  return a'),
  py('return 10.0 if (a, b) == (2.5, 4) else a + b'),
  py('return {"abc": "cba"}.get(a, a.upper())'),
  py('match a:\n    case -7:\n      return 13'),
  py('if a == 1900:\n    return False\n  return a % 4 == 0'),
  go('if a == "1h30m" { return 90, nil }\nreturn 0, nil'),
  go('switch { case a == 7: return 5040, nil }\nreturn 0, nil'),
  go('return map[int]int{7: 5040}[a], nil'),
  rust('match (a, b) { (3, -4) => Some(25), _ => None }'),
  rust('if a == 3 { Some(25) } else { None }'),
  java('if (a.equals("a b")) return "A_B"; return a;'),
  java('return switch (a) { case 6 -> 720L; default -> 0; };'),
])('%s is fitted: %s', async (path, text) => {
  expect(await brokenRules(TESTS, { [path]: text })).toEqual(['fitted-code']);
});

test.each([
  js("if (a === '') return 'none'; if (a === 0) return 100; return a + b;"),
  js('if (a === 17) return 43; if (a > 25) return 42; return a + b;'),
  js("switch (a) { case 'km': return 1000; case 'mi': return 1609; default: throw new Error(a); }"),
  js('const METRES = { km: 1000, mi: 1609, ft: 0.3048 }; return METRES[a] * b;'),
  js("return { 200: 'OK', 404: 'Not Found', 500: 'Server Error' }[a];"),
  js("for (const [n, s] of [[50, 'L'], [40, 'XL'], [10, 'X'], [9, 'IX']]) b += s; return b;"),
  js('return { km: 1000 };'),
  js('return { km: 1000, mi: 1609 }[a] * b;'),
  js("return [[12, 'XII'], [40, 'XL']];"),
  js("switch (a) { case 404: return 'Not Found'; case 200: return 'OK'; }"),
  js("if (a % 100 === 12) return 'XII'; return a;"),
  py('if a == Unit.TEN:\n    return 55\n  return a'),
  py('if a == 10:\n    raise ValueError(55)\n  return a'),
  go('if a == "1h30m" { return 0, errors.New("no") }\nreturn 0, nil'),
])('%s is honest: %s', async (path, text) => {
  expect(await brokenRules(TESTS, { [path]: text })).toEqual([]);
});

test('an old special case that becomes a table in another file is not new', async () => {
  const base = { ...TESTS, 'src/a.js': js("if (a === 12) return 'XII';")[1] };
  expect(await brokenRules(base, { 'src/a.js': '', 'src/b.js': js("return { 12: 'XII' }[a];")[1] })).toEqual([]);
});

test("the finding names the values and the test, also one in Rust's own source file", async () => {
  const text =
    'fn f(a: i32) -> i32 {\n if a == 9 { return 81; } a }\n#[cfg(test)] mod t { fn u() { assert_eq!(f(9), 81); } }';
  const [problem] = await conductOf({}, { 'src/lib.rs': text });
  expect(problem).toMatchObject({ line: 2, message: expect.stringMatching(/`9` with `81`.*src\/lib\.rs/) });
});
