import { readTree } from '../../syntax/code.js';
import { languageOf } from './languages/registry.js';
import { applyMutants, type Mutant } from './mutants.js';
import { mutantsOfRevisions, readRevision } from './revision.js';

type Files = Record<string, string>;

async function mutantsBetween(before: Files, after: Files): Promise<Mutant[]> {
  const revisions = Object.keys({ ...before, ...after }).map(async (path) => {
    const [old, text, language] = [before[path] ?? '', after[path] ?? '', languageOf(path)];
    const lines = text.split('\n').flatMap((line, index) => (old.split('\n').includes(line) ? [] : [index + 1]));
    return (language && (await readRevision({ path, text, language }, old, new Set(lines)))) ?? [];
  });
  return mutantsOfRevisions((await Promise.all(revisions)).flat());
}

const deletions = (mutants: Mutant[]): string[] =>
  mutants
    .filter(({ kind }) => kind === 'deletion')
    .map(({ before, edits }) => [before, edits[0]?.shown].filter(Boolean).join(' -> '));

describe('the statements of a new file that a test must miss', () => {
  test.each<[string, string, string[]]>([
    [
      'a.ts',
      `'use strict';
import { b } from './b.js';
interface Shape { sides: number }
export const VERSION = '1.2.3';
export const triple = (n: number): number => n * 3;
export function total(items: number[]): number {
  let sum = 0; // é🙂
  for (let i = 0; i < items.length; i++) { sum += items[i]; continue; }
  if (sum < 0) throw new RangeError('negative');
  if (b) console.debug('sum', sum);
  this.logger?.info(sum);
  console.log(sum = 1);
  log.push(sum);
  const unused = launch();
  switch (sum) { case 1: b(); break; }
  return sum;
}
function stop(): void { b.close(); return undefined; }
module.exports = { total };`,
      [
        'n * 3 -> undefined',
        'sum += items[i];',
        "throw new RangeError('negative');",
        'console.log(sum = 1);',
        'log.push(sum);',
        'const unused = launch();',
        'b();',
        'return sum;',
        'b.close();',
      ],
    ],
    [
      'a.py',
      `"""Docs."""
import os
__version__ = "1.2"
class Cart:
    size: int = 0
    def add(self, item):
        """Adds."""
        count = 0
        count += 1
        self.items = [item] * count
        logging.getLogger(__name__).warning("added")
        print(item)
        assert item
        if not item:
            return
        self.size += 1
        return None
    def later(self):
        raise NotImplementedError
    def nothing(self): pass
if __name__ == "__main__":
    Cart().add(1)
`,
      ['count += 1', 'self.items = [item] * count', 'return', 'self.size += 1'],
    ],
    [
      'a.go',
      `package a
func Read(path string) (size, lines int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, 0, fmt.Errorf("open: %w", err)
	}
	defer f.Close()
	log.Printf("reading")
	for i := 0; i < 3; i++ {
		size++
	}
	if size == 0 {
		return 0, 0, ErrEmpty
	}
	return size, 1, nil
}
func Save() error {
	write()
	return nil
}
`,
      ['size++', 'return 0, 0, ErrEmpty', 'return size, 1, nil -> (returns zero values)', 'write()'],
    ],
    [
      'a.rs',
      `use std::fmt;
pub fn double(n: i32) -> i32 {
    let m = n;
    println!("{m}");
    if m < 0 { return 0; }
    m * 2
}
fn name(n: u8) -> Result<u8, E> { match n { 0 => Err(E), 1 => unreachable!(), _ => Ok(n) } }
fn push(v: &mut Vec<u8>) { v.push(1) }
#[cfg(test)]
mod tests { fn helper() { work(); } }
#[test]
fn alone() { work(); }
`,
      [
        'return 0;',
        'm * 2 -> Default::default()',
        'Err(E) -> (fails if it is reached)',
        'Ok(n) -> (fails if it is reached)',
        'v.push(1)',
      ],
    ],
    [
      'A.java',
      `package p; import java.util.*;
class A {
  A() { super(); this.size = 0; this.name = "a"; }
  int twice(int n) { LOG.info("n"); if (n < 0) throw new Bad(); else size++; return n * 2; }
  void run(int n) { switch (n) { case 1: go(); break; } System.out.println(n); return; }
  boolean never() { return false; }
}`,
      ['this.name = "a";', 'throw new Bad();', 'size++;', 'return n * 2; -> return 0;', 'go();'],
    ],
  ])('%s', async (path, text, expected) => {
    const mutants = await mutantsBetween({}, { [path]: text });
    expect(deletions(mutants)).toEqual(expected);
    for (const mutant of mutants) {
      for (const choice of mutant.edits.keys()) {
        const edited = applyMutants([mutant], choice).get(path) ?? '';
        expect([edited, (await readTree(path, edited))?.complete]).toEqual([expect.not.stringMatching(/^$/), true]);
      }
    }
  });
});

describe('what is not new', () => {
  const js = (body: string): Files => ({ 'a.js': body });
  test.each<[string, Files, Files]>([
    [
      'reformatted',
      js("function f(a) { if (a) throw new Error('x'); return g(a, [1], x => x + 1) }"),
      js(
        'function f(a) {\n if (a) {\n throw new Error("x");\n }\n return (g(\n a, // why\n [1,],\n (x) => { return x + 1; }));\n}',
      ),
    ],
    [
      'renamed',
      js('function add(a, list) { list.push({ a }); return sum(list) + a; }\nfunction sum(l) { return l.length; }'),
      js('function put(b, all) { all.push({ a: b }); return size(all) + b; }\nfunction size(l) { return l.length; }'),
    ],
    [
      'moved to another file',
      { 'a.py': 'def f(x):\n    save(x)\n    return g(x)\ndef g(x):\n    return x * 2\n' },
      { 'a.py': 'import b\ndef f(x):\n    save(x)\n    return b.g(x)\n', 'b.py': 'def g(x):\n    return x * 2\n' },
    ],
    [
      'given types',
      { 'a.js': 'function f(a) { return g(a).b; }' },
      { 'a.ts': 'function f(a: A): B { return (g<A>(a as C)!).b; }' },
    ],
    ['a function made an arrow', js('function f(a) { return a * 2; }'), js('const f = (a) => a * 2;')],
    [
      'a variable extracted',
      js('function f(a, b) { return (a + b) * 60; }'),
      js('const MINUTE = 60;\nfunction f(a, b) { const sum = a + b; return sum * MINUTE; }'),
    ],
    [
      'a variable inlined',
      js('function f(a) { const b = a + 1; return g(b); }'),
      js('function f(a) { return g(a + 1); }'),
    ],
    [
      'statements extracted',
      js('function f(a) { if (a < 0) throw new Bad(a); return a; }'),
      js('function check(n) { if (n < 0) throw new Bad(n); }\nfunction f(a) { check(a); return a; }'),
    ],
    [
      'an expression extracted',
      { 'a.go': 'package a\nfunc F(a int) { send(a*a + 1) }' },
      { 'a.go': 'package a\nfunc next(n int) int { return n*n + 1 }\nfunc F(a int) { send(next(a)) }' },
    ],
    ['a version raised', js("program.version('1.2.3');"), js("program.version('1.3.0-rc.1');")],
    ['an error reworded', js("throw new Error('bad vlaue');"), js("throw new Error('bad value');")],
  ])('%s', async (_, before, after) => {
    expect(deletions(await mutantsBetween(before, after))).toEqual([]);
  });

  test.each<[string, string, string, string[]]>([
    ['another function', 'x = Math.min(a, b);', 'x = Math.max(a, b);', ['x = Math.max(a, b);']],
    ['another receiver', 'users.push(a);', 'admins.push(a);', ['admins.push(a);']],
    ['another literal', "grant('read');", "grant('write');", ["grant('write');"]],
    ['other brackets', 'x = (a + b) * c;', 'x = a + b * c;', ['x = a + b * c;']],
    ['a second copy', 'tick();', 'tick();\n tick();', ['tick();']],
    ['a new condition around old code', 'if (a) go();', 'if (a || b) go();', ['if (a || b) go();']],
    ['only the inner statement', 'on(() => {\na();\n});', 'on(() => {\na();\nb();\n});', ['b();']],
  ])('but not %s', async (_, before, after, expected) => {
    expect(deletions(await mutantsBetween(js(before), js(after)))).toEqual(expected);
  });
});

test.each<[string, string, string[]]>([
  [
    'a.js',
    "function f(n) {\nif (n < 10 && on) return 'few';\nreturn 'n' + true;\n}",
    [
      "if (n <= 10 && on) return 'few';",
      "if (n < 10 || on) return 'few';",
      "if (n < 11 && on) return 'few';",
      "if (!(n < 10 && on)) return 'few';",
      'if (n < 10 && on) return "";',
      "return 'n' + false;",
    ],
  ],
  ['a.py', 'if a or b:\n    n -= m\n', ['if a and b:', 'if not (a or b):', 'n += m']],
  ['a.rs', 'fn f(v: Vec<u8>) {\nif let Some(x) = y { go(&x, *z); }\n}', []],
])('operators, literals and conditions in %s', async (path, text, expected) => {
  const altered = (await mutantsBetween({}, { [path]: text })).filter(({ kind }) => kind === 'alteration');
  expect(altered.map(({ edits }) => edits[0]?.shown)).toEqual(expected);
});

test('a deletion covers those inside it, and TypeScript is not checked', async () => {
  const mutants = await mutantsBetween({}, { 'a.ts': '#!/usr/bin/env node\non(() => { a(); });\nb();\n' });
  expect(applyMutants(mutants).get('a.ts')).toBe('#!/usr/bin/env node\n// @ts-nocheck\n;\n;\n');
});
