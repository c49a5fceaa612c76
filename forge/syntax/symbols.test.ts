import { readSymbols } from './symbols.js';

test.each([
  [
    'a.ts',
    'export class A { run() { const inner = 1; } }\nexport const b = () => {};\ninterface C {}\ntype D = 1;\nfunction e() {}',
    'A 1, A.run 1, b 2, C 3, D 4, e 5',
  ],
  ['a.cjs', "const fs = require('fs');\nexports.read = () => {};\nconst { x } = fs;", 'read 2'],
  [
    'a.py',
    'LIMIT = 1\nother = 2\nclass A:\n  @property\n  def size(self): pass\ndef b(): pass',
    'LIMIT 1, A 3, A.size 5, b 6',
  ],
  [
    'a.go',
    'package a\ntype A struct{}\nfunc (a *A) Run() {}\nfunc New() {}\nconst Max = 1',
    'A 2, A.Run 3, New 4, Max 5',
  ],
  [
    'a.rs',
    'struct A<T>(T);\nimpl<T> A<T> { fn run() {} }\ntrait B { fn go(); }\nfn c() {}',
    'A 1, A.run 2, B 3, B.go 3, c 4',
  ],
  ['A.java', 'class A {\n A() {}\n void run() {}\n}\nenum B { X; void go() {} }', 'A 1, A.A 2, A.run 3, B 5, B.go 5'],
  ['a.txt', 'function a() {}', ''],
])('the symbols of %s', async (path, text, expected) => {
  expect((await readSymbols(path, text)).map(({ name, line }) => `${name} ${line}`).join(', ')).toBe(expected);
});
