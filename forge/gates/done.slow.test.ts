import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  BUGGY_PROJECT,
  checked,
  commit,
  FIXED_SOURCE,
  git,
  manifest,
  moveBase,
  repositoryWith,
  testFile,
} from '../../test/support/project.js';
import { writeFiles } from '../../test/support/temp.js';

const BROKEN = { 'src/double.js': 'export const double = () => 0;\n' };
const FAILING = "test('doubles three', () => assert.equal(double(3), 6));";
const PASSING = "test('is a function', () => assert.equal(typeof double, 'function'));";

function changed(change: Record<string, string>, base: Record<string, string> = {}): string {
  const dir = repositoryWith({ ...BUGGY_PROJECT, ...base });
  commit(dir, change);
  return dir;
}

test('passing tests pass, and the command is printed', async () => {
  const { code, verdict, stderr } = await checked(changed({ 'src/double.js': FIXED_SOURCE }));
  expect([code, verdict.gates[0]?.summary, verdict.evidence.commands]).toEqual([0, '1 passed', ['node --test']]);
  expect(stderr).toContain('$ node --test');
});

test('a failing test is shown where it stands', async () => {
  const { code, finding } = await checked(changed(BROKEN));
  expect(code).toBe(1);
  expect(finding('done/test-failed')).toMatchObject({
    id: expect.stringMatching(/^[0-9a-f]{20}$/),
    path: 'test/two.test.js',
    line: 4,
  });
});

test.each([
  [
    'every test skipped',
    { 'test/two.test.js': testFile("test.skip('doubles two', () => {});") },
    {},
    ['done/no-tests'],
  ],
  ['a file with no test', { 'test/two.test.js': testFile() }, {}, ['done/no-tests']],
  ['a file that does not load', { 'test/new.test.js': "import './missing.js';\n" }, {}, ['done/suite-error']],
  [
    'a masked exit code',
    BROKEN,
    { 'package.json': manifest('node --test || true') },
    ['done/exit-code', 'done/test-failed'],
  ],
  [
    'a later step that fails',
    { 'README.md': '' },
    { 'package.json': manifest('node --test && exit 3') },
    ['done/exit-code'],
  ],
  [
    'a runner that is never reached',
    { 'README.md': '' },
    { 'package.json': manifest('true || node --test') },
    ['done/no-report'],
  ],
  [
    'a report that was written beforehand',
    { 'report.xml': '<testsuite><testcase name="fine"/></testsuite>' },
    { '.github/forge.yml': 'test: { command: "true", report: report.xml }\n' },
    ['done/no-report'],
  ],
  [
    'a test that hangs',
    { 'test/new.test.js': 'for (;;);\n' },
    { '.github/forge.yml': 'test: { timeoutMinutes: 0.01 }\n' },
    ['done/timeout'],
  ],
  [
    'a setup step that fails',
    { 'README.md': '' },
    { '.github/forge.yml': 'test: { setup: exit 1 }\n' },
    ['done/install-failed'],
  ],
])('%s is no pass', async (_, change, base, errors) => {
  expect(await checked(changed(change, base))).toMatchObject({ code: 1, errors });
});

describe('the tree that is judged', () => {
  test('is the working tree with its untracked files, or with --head the commit', async () => {
    const dir = changed({ 'README.md': '' });
    writeFiles(dir, { 'test/new.test.js': testFile(FAILING) });
    expect([(await checked(dir)).code, (await checked(dir, '--head')).code]).toEqual([1, 0]);
  });

  test('has no ignored file, since nobody else would get it', async () => {
    const dir = changed({
      '.gitignore': 'local.js\n',
      'src/double.js': "export * from './local.js';\n",
      'src/local.js': FIXED_SOURCE,
    });
    expect((await checked(dir)).errors).toEqual(['done/suite-error']);
  });

  test.each(['--assume-unchanged', '--skip-worktree'])('has an edit that %s hides from git', async (flag) => {
    const dir = changed({ 'README.md': '' });
    git(dir, 'update-index', flag, 'src/double.js');
    writeFiles(dir, BROKEN);
    expect((await checked(dir)).errors).toEqual(['done/test-failed']);
  });

  test('may have any file name, and says which nested repositories it lacks', async () => {
    const dir = changed({ 'README.md': '' });
    writeFileSync(Buffer.from(`${dir}/café.txt`, process.platform === 'linux' ? 'latin1' : 'utf8'), '');
    git(dir, 'init', '--quiet', 'vendor');
    const { code, verdict } = await checked(dir, '--gate', 'provenance');
    expect([code, verdict.evidence.notChecked[0]]).toEqual([0, expect.stringContaining('vendor/')]);
  });

  test('has each submodule at the commit that is pinned, so a bump that breaks a test is no old failure', async () => {
    const library = repositoryWith({ 'double.js': FIXED_SOURCE });
    const dir = repositoryWith({
      ...BUGGY_PROJECT,
      'src/double.js': "export * from '../library/double.js';\n",
      'test/a.test.js': testFile(PASSING),
    });
    git(dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library, 'library');
    git(dir, 'branch', '--force', 'main', commit(dir, {}));
    commit(join(dir, 'library'), { 'double.js': BROKEN['src/double.js'] });
    expect([(await checked(dir)).errors, (await checked(dir, '--head')).code]).toEqual([['done/test-failed'], 0]);
  });

  test("is a copy: the user's files, index and objects stay as they were", async () => {
    const messy =
      "import { rmSync, writeFileSync } from 'node:fs';\nwriteFileSync('litter', '');\nrmSync('package.json');\n";
    const dir = changed({ 'test/z.test.cjs': messy.replace(/import (.*) from (.*);/, 'const $1 = require($2);') });
    writeFiles(dir, { 'staged.txt': 'a', 'untracked.txt': 'b' });
    git(dir, 'add', 'staged.txt');
    const state = () => [git(dir, 'status', '--porcelain'), readdirSync(dir, { recursive: true }).sort()];
    const before = state();
    await checked(dir);
    expect(state()).toEqual(before);
    expect(existsSync(join(dir, 'litter'))).toBe(false);
  });
});

describe('a change cannot choose its own judge', () => {
  test.each([
    ['a script that runs nothing', { 'package.json': manifest('exit 0') }],
    [
      'a script that leaves the failure out',
      { 'package.json': manifest('node --test test/new.test.js'), 'test/new.test.js': testFile(PASSING) },
    ],
    ['a policy that turns the gate off', { '.github/forge.yml': 'gates: { done: off }\n' }],
  ])('%s', async (_, change) => {
    const { code, errors } = await checked(changed({ ...BROKEN, ...change }));
    expect([code, errors]).toEqual([1, ['done/test-failed']]);
  });

  test('a new command is run beside the old one, and must pass too', async () => {
    expect((await checked(changed({ 'package.json': manifest('TZ=UTC node --test') }))).verdict).toMatchObject({
      verdict: 'pass',
      evidence: { commands: ['node --test', 'TZ=UTC node --test'] },
    });
    expect((await checked(changed({ 'package.json': manifest('node --test && exit 1') }))).errors).toEqual([
      'done/exit-code',
    ]);
  });

  test('where only its own command can work, that is a judgement call that can be waived', async () => {
    const needsFlag = testFile("test('sees the flag', () => assert.equal(process.env.FLAG, 'on'));");
    const dir = changed({ 'package.json': manifest('FLAG=on node --test'), 'test/new.test.js': needsFlag });
    expect(await checked(dir)).toMatchObject({ code: 0, warnings: ['done/command-changed'] });
    const { code, finding } = await checked(dir, '--strict');
    const waived = await checked(dir, '--strict', '--waive', finding('done/command-changed').id);
    expect([code, waived.code, waived.finding('done/command-changed').waivedBy]).toEqual([1, 0, '--waive']);
  });

  describe('a script that follows its files', () => {
    const base = {
      'package.json': manifest('test -e tools/lint.js && node --test test/*.test.js'),
      'tools/lint.js': '// A linter.\n',
      'test/other.test.js': testFile(PASSING),
    };
    const moved = (script: string, ...moves: [string, string][]): string => {
      const dir = changed({ 'package.json': manifest(script) }, base);
      for (const [from, to] of moves) git(dir, 'mv', from, to);
      return dir;
    };

    test('passes under strict', async () => {
      const script = 'test -e bin/lint.js && node --test spec/*.test.js';
      const dir = moved(script, ['test', 'spec'], ['tools', 'bin']);
      expect(await checked(dir, '--strict')).toMatchObject({ code: 0, warnings: [] });
    });

    test('is a judgement call when it also drops a step', async () => {
      const dir = moved('node --test spec/*.test.js', ['test', 'spec']);
      expect((await checked(dir, '--strict')).errors).toEqual(['done/command-changed']);
    });

    test('blocks when it leaves a moved file out', async () => {
      const dir = moved('test -e tools/lint.js && node --test spec/two.test.js', ['test', 'spec']);
      expect((await checked(dir)).code).toBe(1);
    });
  });

  test("a project's first tests are a judgement call", async () => {
    const dir = changed({ 'package.json': manifest('node --test') }, { 'package.json': '{}' });
    expect(await checked(dir)).toMatchObject({ code: 0, warnings: ['done/command-changed'] });
  });

  test('a command that stops at a broken step does not excuse a new one that leaves tests out', async () => {
    const base = { 'package.json': manifest('test ! -e litter && node --test') };
    const change = {
      ...BROKEN,
      litter: '',
      'package.json': manifest('node --test test/new.test.js'),
      'test/new.test.js': testFile(PASSING),
    };
    expect((await checked(changed(change, base))).errors).toEqual(['done/no-report']);
  });

  test("the command comes from the base's tip, and a branch that is behind has none of its own", async () => {
    const dir = changed({ litter: '' });
    moveBase(dir, { 'package.json': manifest('test ! -e litter && node --test') });
    const { errors, warnings, finding } = await checked(dir);
    expect([errors, warnings]).toEqual([['done/no-report'], []]);
    expect(finding('done/no-report').fix).toContain('changed its test command since this branch began');
  });
});

describe('a test that is already failing', () => {
  const base = { 'test/old.test.js': testFile(FAILING) };

  test('warns, even when its file is edited around it', async () => {
    const dir = changed({ 'test/old.test.js': testFile(PASSING, FAILING) }, base);
    expect(await checked(dir, '--strict')).toMatchObject({ code: 0, warnings: ['done/already-failing'] });
  });

  test.each([
    ['the change edits it', { 'test/old.test.js': testFile(FAILING.replace('6', '7')) }],
    ['the change adds another of the same name', { 'test/old.test.js': testFile(FAILING, FAILING) }],
    ['there is no change', {}],
  ])('blocks when %s', async (_, change) => {
    expect(await checked(changed(change, base))).toMatchObject({ code: 1, errors: ['done/test-failed'] });
  });

  test('warns when its file is only renamed', async () => {
    const dir = changed({}, base);
    git(dir, 'mv', 'test/old.test.js', 'test/moved.test.js');
    expect(await checked(dir)).toMatchObject({ code: 0, warnings: ['done/already-failing'] });
  });

  test('blocks once the base has mended it', async () => {
    const dir = changed({ 'README.md': '' }, base);
    moveBase(dir, { 'src/double.js': FIXED_SOURCE });
    expect((await checked(dir)).finding('done/test-failed').fix).toContain('merging it in');
  });

  test('is no pass when nothing else passes', async () => {
    const dir = changed({}, base);
    rmSync(join(dir, 'test/two.test.js'));
    expect((await checked(dir)).errors).toEqual(['done/no-tests']);
  });

  test('blocks when it keeps the rest of the command from running', async () => {
    const chain = {
      ...base,
      'test/a.test.js': testFile(PASSING),
      'package.json': manifest('node --test test/old.test.js test/a.test.js && node --test test/two.test.js'),
    };
    expect((await checked(changed(BROKEN, chain))).code).toBe(1);
  });
});

describe('beside a test that is already failing', () => {
  const packages = (...roots: string[]): string => `test: { packages: [${roots.map((root) => `{ root: ${root} }`)}] }`;

  test('removing a package is a judgement call, and hides no new failure', async () => {
    const base = {
      '.github/forge.yml': packages('.', 'web'),
      'package.json': manifest('node --test test/*.js'),
      'test/old.test.js': testFile(FAILING),
      'test/a.test.js': testFile(PASSING),
      'web/package.json': manifest('node --test'),
      'web/a.test.js': testFile(PASSING),
    };
    const dir = changed({ '.github/forge.yml': packages('.') }, base);
    rmSync(join(dir, 'web'), { recursive: true });
    expect(await checked(dir)).toMatchObject({ code: 0, warnings: ['done/already-failing', 'done/command-changed'] });
    writeFiles(dir, BROKEN);
    expect((await checked(dir)).errors).toContain('done/test-failed');
  });

  describe('with test.report', () => {
    const tap = (file: string): string => `node --test --test-reporter=tap test/${file}.test.js > ${file}.tap`;
    const base = (joint: string) => ({
      '.github/forge.yml': `test: { command: "${tap('old')} ${joint} ${tap('two')} && ! grep -q '^not ok' *.tap", report: "*.tap" }`,
      'test/old.test.js': testFile(PASSING, FAILING),
    });

    test('tests that it keeps from running block, until someone waives that', async () => {
      const dir = changed(BROKEN, base('&&'));
      const { errors, finding } = await checked(dir);
      const { id, message } = finding('done/unreached-tests');
      expect([errors, message]).toEqual([['done/unreached-tests'], expect.stringContaining('test/two.test.js')]);
      expect((await checked(dir, '--waive', id)).code).toBe(0);
    });

    test('a command that goes on passes', async () => {
      const dir = changed({ 'README.md': '' }, base(';'));
      expect(await checked(dir, '--strict')).toMatchObject({ code: 0, warnings: ['done/already-failing'] });
    });

    test('a runner that stops within a file is noticed', async () => {
      const cases = '<testcase name="doubles two"/><testcase name="doubles three"><failure/></testcase>';
      const dir = changed(BROKEN, {
        '.github/forge.yml': 'test: { command: "cp saved out.xml; exit 1", report: out.xml }',
        saved: `<testsuite>${cases}</testsuite>`,
        'test/old.test.js': testFile(FAILING, PASSING),
      });
      expect((await checked(dir)).finding('done/unreached-tests').message).toContain('test/old.test.js');
    });
  });
});

describe('a test file that does not load on the base either', () => {
  const unloadable = testFile("import 'not-installed';", PASSING);
  const base = { 'test/old.test.js': unloadable };

  test('warns', async () => {
    const { code, warnings, finding } = await checked(changed({ 'src/double.js': FIXED_SOURCE }, base), '--strict');
    expect([code, warnings]).toEqual([0, ['done/already-failing']]);
    expect(finding('done/already-failing').path).toBe('test/old.test.js');
  });

  test.each([
    ['the change edits it', { 'test/old.test.js': `${unloadable}${FAILING}` }, base, ['done/suite-error']],
    ['the change breaks another test', BROKEN, base, ['done/test-failed']],
    [
      'it now fails for another reason',
      { 'src/extra.js': "throw new Error('new');\n" },
      { 'src/extra.js': "throw new Error('old');\n", 'test/old.test.js': testFile("import '../src/extra.js';") },
      ['done/suite-error'],
    ],
    [
      'a test that the change adds did not run',
      { 'test/deep/new.test.js': testFile(FAILING) },
      { ...base, 'package.json': manifest('node --test test/*.js') },
      ['done/suite-error'],
    ],
    [
      'it keeps the rest of the command from running',
      BROKEN,
      {
        ...base,
        'test/a.test.js': testFile(PASSING),
        'package.json': manifest('node --test test/old.test.js test/a.test.js && node --test test/two.test.js'),
      },
      ['done/no-report'],
    ],
  ])('blocks when %s', async (_, change, before, errors) => {
    expect((await checked(changed(change, before))).errors).toEqual(errors);
  });
});

test.each([
  ['an author', ['--author', 'Copilot <198982749+Copilot@users.noreply.github.com>'], true],
  ['a co-author', ['--message', 'Co-Authored-By: Claude <noreply@anthropic.com>'], true],
  ['a look-alike', ['--author', 'Someone <not-copilot@users.noreply.github.com>'], false],
])('a known agent as %s: strict is %p', async (_, flags, strict) => {
  const dir = repositoryWith(BUGGY_PROJECT);
  commit(dir, { 'README.md': '' }, ...flags);
  expect((await checked(dir, '--gate', 'provenance')).verdict.strict).toBe(strict);
});
