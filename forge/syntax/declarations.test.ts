import { type Case, judged, sourceOf } from '../../test/support/trace.js';

const RUN = {
  '.forge/runs/7-a/spec.md': '- AC-1: THE SYSTEM SHALL work.',
  '.forge/runs/7-a/tasks.md': '- T-1: Do it (AC-1)',
};
const [PY, GO, RS, JAVA] = ['tests/test_m.py', 'pkg/m_test.go', 'src/m.rs', 'src/test/java/com/x/MTest.java'];
const TABLE = (rows: string, check = 'ok(c)') =>
  `func TestA(t *testing.T) {\n for _, c := range []row{\n${rows}\n } {\n t.Run(c.name, func(t *testing.T) { ${check} })\n }\n}`;

// In each source, the reported case is the only one that the comment is about.
test.each<[string, string, Case, Case]>([
  [PY, 'def test_b(): pass\n# AC-1\ndef test_a(): pass', { name: 'test_a' }, { name: 'test_b' }],
  [
    PY,
    '# AC-1\r\n@mark(\r\n 1)\r\nasync def test_a(n): pass\r\ndef test_b(): pass',
    { name: 'test_a[1.5-x]' },
    { name: 'test_b' },
  ],
  [PY, 'def test_a():\n  """AC-1 é"""\ndef test_b():\n  x()\n  "AC-1"', { name: 'test_a' }, { name: 'test_b' }],
  [
    PY,
    'class TestA:\n  # AC-1\n  def test_a(s): pass\nclass TestB:\n  def test_a(s): pass',
    { name: 'test_a', suite: ['tests.test_m.TestA'] },
    { name: 'test_a', suite: ['tests.test_m.TestB'] },
  ],
  [
    PY,
    'class Base:\n  # AC-1\n  def test_a(s): pass\nclass TestB(Base): pass',
    { name: 'TestB::test_a' },
    { name: 'test_a' },
  ],
  [GO, 'package m\n// AC-1\nfunc TestA(t *T) {}\nfunc TestAB(t *T) {}', { name: 'TestA/x#01' }, { name: 'TestAB' }],
  [
    GO,
    'package m\nfunc TestA(t *T) {\n // AC-1\n t.Run("a b", f)\n t.Run("c", f)\n}',
    { name: 'TestA/a_b' },
    { name: 'TestA/c' },
  ],
  [GO, TABLE('// AC-1\n{name: "a"},\n{name: "b"},'), { name: 'TestA/a' }, { name: 'TestA/b' }],
  [GO, '// AC-1\nfunc (s *S) TestA() {}\nfunc TestS(t *T) {}', { name: 'TestS/TestA' }, { name: 'TestS' }],
  [
    RS,
    'mod tests {\n /// AC-1\n #[test]\n #[should_panic]\n fn a() {}\n}\nmod more {\n #[test]\n fn a() {}\n}',
    { name: 'm::tests::a' },
    { name: 'm::more::a' },
  ],
  [RS, '#[rstest]\n// AC-1\n#[case(1)]\nfn a(n: u8) {}\n#[test]\nfn b() {}', { name: 'a::case_1' }, { name: 'b' }],
  [
    JAVA,
    'class MTest {\n /** AC-1 */\n @ParameterizedTest\n void a(int n) {}\n @Test void a() {}\n}',
    { name: 'a(int)[1]' },
    { name: 'a' },
  ],
  [
    JAVA,
    'class MTest {\n @Nested class In {\n @Test @DisplayName("AC-1 works") void a() {}\n }\n @Test void a() {}\n}',
    { name: 'a()', suite: ['com.x.MTest$In'] },
    { name: 'a()', suite: ['com.x.MTest'] },
  ],
])('%s: comment %# links its own test', async (file, text, linked, other) => {
  const suite = [{ [PY]: 'tests.test_m', [GO]: 'example.invalid/m/pkg', [JAVA]: 'com.x.MTest' }[file] ?? 'crate'];
  const head = { ...RUN, [file]: text };
  expect((await judged({}, head, [{ file, ...linked }])).rules).toEqual([]);
  expect((await judged({}, head, [{ suite, ...linked }])).rules).toEqual([]);
  expect((await judged({}, head, [{ file, ...other }])).rules).toEqual(['trace/no-test']);
});

const TAGS = Array.from({ length: 40 }, (_, index) => `AC-${index + 1}`).join(' ');
const JS = 'test/m.test.js';

test.each([
  [JS, `// ${TAGS}\n// test(\n//   'old', f);\ntest('a', f);`, 'a'],
  [JS, `/* ${TAGS}\ntest.each(rows)(title, f); */\ntest('a', f);`, 'a'],
  [JS, `// ${TAGS}\ntest('never', f); test('a', f);`, 'a'],
  [PY, `# ${TAGS}\n# def test_old():\n#   pass\ndef test_a(): pass`, 'test_a'],
  [PY, `class TestA:\n  """\n  def test_old(): ${TAGS}\n  """\n  def test_a(s): pass`, 'TestA::test_a'],
  [PY, `# ${TAGS}\n\ndef test_a(): pass`, 'test_a'],
  [PY, `def old():\n  pass\n  # ${TAGS}\ndef test_a(): pass`, 'test_a'],
  [PY, `# ${TAGS}\ndef test_a(): assert 0\ndef test_a(): pass`, 'test_a'],
  [PY, `"""${TAGS}"""\ndef test_a(): pass`, 'test_a'],
  [GO, `// ${TAGS}\n// func TestOld(t *T) {}\nfunc TestA(t *T) {}`, 'TestA'],
  [GO, TABLE(`// {name: "${TAGS}"},\n{name: "a"},`), 'TestA/a'],
  [RS, `// ${TAGS}\n// #[test]\n// fn old() {}\n#[test]\nfn a() {}`, 'a'],
  [RS, `//! ${TAGS}\n#[test]\nfn a() {}`, 'a'],
  [JAVA, `class MTest {\n/* ${TAGS}\n@Test void old() {} */\n@Test void a() {}\n}`, 'a'],
  [JAVA, `class MTest {\nint x; // ${TAGS}\n@Test void a() {}\n}`, 'a'],
])('%s: stuffing %# proves nothing', async (file, text, name) => {
  expect((await judged({}, { ...RUN, [file]: text }, [{ file, name }])).rules).toEqual(['trace/no-test']);
});

const LOOP = 'def test_a():\n  for x in y:\n    f(x)\n  ';

test.each([
  [PY, 'def test_a(): f(1)', 'def test_b(): pass\n\ndef test_a():\n    f( 1 )', 'test_a', 'unchanged'],
  [PY, `${LOOP}  g()`, `${LOOP}g()`, 'test_a', 'changed'],
  [PY, 'def test_a(): f("a b")', 'def test_a(): f("ab")', 'test_a', 'changed'],
  [PY, '@p([1])\ndef test_a(n): pass', '@p([1, 2])\ndef test_a(n): pass', 'test_a[2]', 'changed'],
  [PY, 'R = ["x"]\n@p(R)\ndef test_a(n): pass', 'R = ["x", "y"]\n@p(R)\ndef test_a(n): pass', 'test_a[y]', 'changed'],
  [GO, TABLE('{"a", 1},'), TABLE('{"a", 1},\n{"b", 2},'), 'TestA/a', 'unchanged'],
  [GO, TABLE('{"a", 1},'), TABLE('{"a", 1},\n{"b", 2},'), 'TestA/b', 'changed'],
  [GO, TABLE('{"a", 1},'), TABLE('{"a", 1},', 'other(c)'), 'TestA/a', 'changed'],
  [RS, 'fn f() {}\n#[test]\nfn a() {}', 'fn f() { g() }\n#[test]\nfn a() {}', 'a', 'unchanged'],
  [RS, '#[test]\nfn a() {}', '#[should_panic]\n#[test]\nfn a() {}', 'a', 'changed'],
  [JAVA, 'class M { @Test void a() {} }', 'class M { @Test void a() {} @Test void ab() {} }', 'a', 'unchanged'],
  [JAVA, 'class M { @Test void a() {} }', 'class M { @Test void a() { f(); } }', 'a()', 'changed'],
  [JS, "test.each(r)('is %s', f);", "test.each(r)('is %s', f);\ntest('b', f);", 'is 1', 'unchanged'],
])('%s: edit %# is told from no edit', async (file, base, head, name, change) => {
  expect((await sourceOf({ [file]: base }, { [file]: head }, { file, name })).change).toBe(change);
});

test('renaming a file does not make its tests new', async () => {
  const text = '# AC-1\ndef test_a(): pass';
  const { rules } = await judged({ 'tests/test_old.py': text }, { ...RUN, [PY]: text }, [{ file: PY, name: 'test_a' }]);
  expect(rules).toEqual(['trace/no-test']);
});

test("a case with no file does not borrow the comment of another package's namesake", async () => {
  const base = { 'other/m_test.go': 'func TestA(t *T) {}' };
  const head = { ...base, ...RUN, [GO]: '// AC-1\nfunc TestA(t *T) {}' };
  expect((await judged(base, head, [{ suite: ['example.invalid/m/other'], name: 'TestA' }])).proven).toEqual([]);
});

test("a run's tag links a test in a file that the change leaves alone", async () => {
  const base = { [RS]: '// AC-7.1\n#[test]\nfn a() {}' };
  expect((await judged(base, { ...base, ...RUN }, [{ file: RS, name: 'm::a' }])).proven).toEqual(['AC-1']);
});
