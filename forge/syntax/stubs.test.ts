import { onlyAddsStubs } from './stubs.js';

const GO =
  'package a\n\nimport (\n\t"time"\n)\n\ntype T struct {\n\tat time.Time\n}\n\nfunc Old() int {\n\treturn 1\n}\n';
const RUST = 'pub use b::{B};\npub enum E { One }\npub struct T;\nimpl T {\n    pub fn old() -> u8 { 1 }\n}\n';
const JAVA = 'package a;\npublic class T {\n  int old() { return 1; }\n}\n';
const inClass = (member: string) => JAVA.replace(/\}\n$/, `  ${member}\n}\n`);

test.each([
  ['a.go', GO, `${GO}\n// New is new.\nfunc New(n int) (*T, error) {\n\treturn &T{}, nil\n}\n`],
  ['a.go', GO, `${GO}\nfunc (t *T) Wait() (d time.Duration) { return }\nfunc (t T) Reset() {}\n`],
  ['a.go', GO, GO.replace('\tat ', '\tN int\n\tat ').replace('"time"', '"errors"\n\t"time"')],
  ['a.go', GO, `${GO}\nvar ErrLate = errors.New("late")\nconst Most = 3\ntype U interface{ Do() }\n`],
  ['new.go', '', 'package a\n\nfunc Names() []string { return []string{} }\n'],
  ['a.rs', RUST, RUST.replace('impl T {\n', 'impl T {\n    /// New.\n    pub fn new(_: u8) -> T { todo!() }\n')],
  ['a.rs', RUST, `pub mod fresh;\n${RUST.replace('One', 'One, Two(u8)').replace('{B}', '{B, C}')}`],
  ['new.rs', '', '#[derive(Debug)]\npub struct U(u8);\nimpl U { pub fn get(&self) -> u8 { unimplemented!() } }\n'],
  ['T.java', JAVA, inClass('int fresh(String s) { throw new UnsupportedOperationException(); }')],
  ['U.java', '', 'package a;\nimport java.util.List;\npublic class U { public U(int n) {} enum K { A, B } }\n'],
])('%s gains only stubs (%#)', async (path, before, after) => {
  expect(await onlyAddsStubs(path, before, after)).toBe(true);
});

test.each([
  ['a.go', GO, GO.replace('return 1', 'return 0')],
  ['a.go', GO, GO.replace('func Old() int {\n\treturn 1\n}\n', '')],
  ['a.go', GO, GO.replace('Old()', 'Old(n int)')],
  ['a.go', GO, GO.replace('"time"', '"other/time"')],
  ['a.go', GO, GO.replace('"time"', '_ "other"\n\t"time"')],
  ['a.go', GO, `//go:build ignore\n\n${GO}`],
  ['a.go', GO, `${GO}\nfunc New(n int) int { return n * 2 }\n`],
  ['a.go', GO, `${GO}\nfunc New() int { return 42 }\n`],
  ['a.go', GO, `${GO}\nvar broken = sabotage()\n`],
  ['a.go', GO, `${GO}\nfunc New( {`],
  ['a.rs', RUST, RUST.replace('{ 1 }', '{ todo!() }')],
  ['a.rs', RUST, RUST.replace('impl T', '#[cfg(not(test))]\nimpl T')],
  ['a.rs', RUST, `${RUST}mod inner { pub fn real() -> u8 { 2 } }\n`],
  ['a.rs', RUST, `${RUST}#[test]\nfn fails() { todo!() }\n`],
  ['T.java', JAVA, inClass('static { System.exit(0); }')],
  ['T.java', JAVA, inClass('int count = reset();')],
  ['T.java', JAVA, JAVA.replace('class T', 'class T extends Other')],
  ['U.java', '', 'class U { int real() { return 2; } }\n'],
  ['a.js', '', 'export function fresh() {}\n'],
])('%s gains more than stubs, or loses something (%#)', async (path, before, after) => {
  expect(await onlyAddsStubs(path, before, after)).toBe(false);
});
