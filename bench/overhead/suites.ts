/** How each test spends its time, and how much: rounds of SHA-256, or milliseconds. */
export interface Load {
  kind: 'cpu' | 'wait';
  amount: number;
}

export type Files = Record<string, string>;

/** A generated project. Module `n` scales a number by `n`, and has a test file of its own. */
export interface Suite {
  command: string;
  shared(load: Load): Files;
  /** `body` is an expression of `x` that all three languages read alike. */
  module(n: number, body: string): Files;
  /** One test for each input. */
  tests(n: number, inputs: readonly number[]): Files;
}

const node: Suite = {
  command: 'node --test',
  shared: ({ kind, amount }) => ({
    'package.json': JSON.stringify({ name: 'generated', type: 'module', scripts: { test: 'node --test' } }),
    'support/work.js':
      kind === 'wait'
        ? `export const work = () => new Promise((resolve) => setTimeout(resolve, ${amount}));\n`
        : `import { createHash } from 'node:crypto';
export function work() {
  let digest = Buffer.alloc(32);
  for (let round = 0; round < ${amount}; round += 1) digest = createHash('sha256').update(digest).digest();
}
`,
  }),
  module: (n, body) => ({ [`src/scale${n}.js`]: `export function scale${n}(x) {\n  return ${body};\n}\n` }),
  tests: (n, inputs) => ({
    [`test/scale${n}.test.js`]: [
      "import assert from 'node:assert/strict';",
      "import { test } from 'node:test';",
      `import { scale${n} } from '../src/scale${n}.js';`,
      "import { work } from '../support/work.js';",
      ...inputs.map(
        (x) => `\ntest('scales ${x}', async () => {\n  await work();\n  assert.equal(scale${n}(${x}), ${x * n});\n});`,
      ),
      '',
    ].join('\n'),
  }),
};

const pytest: Suite = {
  command: 'python3 -m pytest',
  shared: ({ kind, amount }) => ({
    '.gitignore': '__pycache__/\n.pytest_cache/\n',
    'pytest.ini': '[pytest]\n',
    'work.py':
      kind === 'wait'
        ? `import time\n\n\ndef work():\n    time.sleep(${amount / 1000})\n`
        : `import hashlib


def work():
    digest = bytes(32)
    for _ in range(${amount}):
        digest = hashlib.sha256(digest).digest()
`,
  }),
  module: (n, body) => ({ [`scale${n}.py`]: `def scale${n}(x):\n    return ${body}\n` }),
  tests: (n, inputs) => ({
    [`tests/test_scale${n}.py`]: [
      `from scale${n} import scale${n}\nfrom work import work\n`,
      ...inputs.map((x) => `def test_scales_${x}():\n    work()\n    assert scale${n}(${x}) == ${x * n}\n`),
    ].join('\n\n'),
  }),
};

const go: Suite = {
  // Without the flag, Go would answer from its cache of results.
  command: 'go test -count=1 ./...',
  shared: ({ kind, amount }) => ({
    'go.mod': 'module generated\n\ngo 1.20\n',
    'work.go':
      kind === 'wait'
        ? `package generated\n\nimport "time"\n\nfunc work() {\n\ttime.Sleep(${amount} * time.Millisecond)\n}\n`
        : `package generated

import "crypto/sha256"

var digest [32]byte

func work() {
\tfor round := 0; round < ${amount}; round++ {
\t\tdigest = sha256.Sum256(digest[:])
\t}
}
`,
  }),
  module: (n, body) => ({
    [`scale${n}.go`]: `package generated\n\nfunc Scale${n}(x int) int {\n\treturn ${body}\n}\n`,
  }),
  tests: (n, inputs) => ({
    [`scale${n}_test.go`]: [
      'package generated\n\nimport "testing"\n',
      ...inputs.map(
        (x) => `func TestScale${n}Of${x}(t *testing.T) {
\twork()
\tif got := Scale${n}(${x}); got != ${x * n} {
\t\tt.Fatalf("got %d", got)
\t}
}
`,
      ),
    ].join('\n'),
  }),
};

export const SUITES = { node, pytest, go };
