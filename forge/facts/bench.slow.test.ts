import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith } from '../../test/support/programs.js';
import { BARE_ENV, git, repositoryWith } from '../../test/support/project.js';
import { contentsOf, tempDir, writeFiles } from '../../test/support/temp.js';
import { editTree } from '../git/edit-tree.js';
import { writeScratchCommit } from '../git/history.js';
import { fetchBranches } from '../git/remote.js';
import { Repository } from '../git/repository.js';
import { Stamps } from '../git/stamps.js';
import { readFiles } from '../git/trees.js';
import { parsePolicy } from '../policy/load.js';
import { openSandbox } from '../sandbox/bubblewrap.js';
import { TestBench } from './bench.js';
import { chooseTestSetup } from './test-setups.js';

const MANIFEST = JSON.stringify({ scripts: { test: 'sh step.sh' }, dependencies: { dep: '1.0.0' } });
const dependency = (version) => ({ 'node_modules/dep/package.json': JSON.stringify({ name: 'dep', version }) });
const INSTALL = `mkdir -p node_modules/dep; cd node_modules/dep; echo '{"version":"1.0.0"}' >package.json; echo sound >i.js`;

describeWith(['bwrap'], 'test runs in the sandbox', () => {
  let repo: Repository;
  afterEach(() => repo.close());

  /** A stand-in plays npm's install, which would need a registry. */
  async function open(installedAt = undefined) {
    const dir = repositoryWith({ 'package.json': MANIFEST, 'step.sh': '', 'src/a.js': 'right\n' });
    const base = git(dir, 'rev-parse', 'main');
    repo = await Repository.create();
    await fetchBranches(repo, { url: dir }, ['main']);
    const sandbox = await openSandbox(BARE_ENV, tempDir());
    const installs = [];
    const runner = {
      sandboxed: true,
      run(command) {
        const installing = command.script.startsWith('npm install');
        if (installing) installs.push(command.script);
        return sandbox.run({ ...command, network: false, script: installing ? INSTALL : command.script });
      },
    };
    const bench = new TestBench(repo, { runner, onEvent: () => {} }, installedAt);
    const setup = await chooseTestSetup(
      await readFiles(repo, base),
      parsePolicy('test: { command: sh step.sh, report: report.xml }', 'the policy'),
    );
    const run = async (script, files = {}) => {
      const tree = await editTree(repo, base, { 'step.sh': script, ...files });
      return (await bench.test(await writeScratchCommit(repo, tree, [base]), setup)).output.trim();
    };
    return { bench, base, setup, run, installs };
  }

  test('what a test adds to an install is gone when the install is reused', async () => {
    const { run, installs } = await open();
    await run('mkdir node_modules/extra; echo 1 >node_modules/dep/extra.js');
    expect(await run('echo node_modules/* node_modules/dep/*.js')).toBe('node_modules/dep node_modules/dep/i.js');
    expect(installs).toHaveLength(1);
  });

  test('an install that a test altered is not reused', async () => {
    const { run, installs } = await open();
    await run('cd node_modules/dep; cp -p i.js /tmp/old; echo wrong >i.js; touch -r /tmp/old i.js');
    expect(await run('cat node_modules/dep/i.js')).toBe('sound');
    expect(installs).toHaveLength(2);
  });

  test("a borrowed install that changes during the run is held against the commit's needs again", async () => {
    const donor = tempDir({ 'package.json': MANIFEST, ...dependency('1.0.0') });
    const { run, installs } = await open(donor);
    await run('true');
    expect([await run('ls node_modules/dep/'), installs]).toEqual(['package.json', []]);
    rmSync(join(donor, 'node_modules/dep'), { recursive: true });
    writeFiles(donor, dependency('2.0.0'));
    expect(await run('cat node_modules/dep/i.js')).toBe('sound');
  });

  test("a held-out test reaches neither a later run nor a role's folder, wherever it is copied", async () => {
    const { bench, base, setup, run } = await open();
    await run('true');
    await bench.stock(base, 1);
    const held = { 'test/held.js': 'HELD OUT' };
    const search = `grep -rs 'HELD OU[T]' ${repo.scratch} /tmp; echo searched`;
    const places = '.. . src src/a.js node_modules node_modules/dep/ /tmp';
    expect(await run(`for to in ${places}; do cp test/held.js $to; done; ${search}`, held)).toContain('src/a.js');
    expect(await run(search)).toBe('searched');
    const desk = await bench.prepare(base, setup.settings);
    expect(readFileSync(join(desk.checkout.dir, 'src/a.js'), 'utf8')).toBe('right\n');
    expect(JSON.stringify(contentsOf(repo.scratch))).not.toContain('HELD OUT');
  });
});

describeWith(['python3'], 'writes that leave no ordinary trace', () => {
  const inMemory = existsSync('/dev/shm') ? mkdtempSync('/dev/shm/forgegate-test-') : tempDir();
  afterAll(() => rmSync(inMemory, { recursive: true }));

  async function sweptAfter(parent, program) {
    const [dir, trash] = [join(parent, 'files'), join(parent, 'trash')];
    for (const folder of [join(dir, 'src'), trash]) mkdirSync(folder, { recursive: true });
    for (const name of ['a', 'b']) writeFileSync(join(dir, 'src', name), 'right');
    const stamps = new Stamps(join(parent, 'clock'));
    await stamps.take(dir);
    execFileSync('python3', ['-c', program], { cwd: dir });
    await stamps.sweep(dir, trash);
    return join(dir, 'src');
  }

  test.each([
    ['on disk', tempDir()],
    ['in memory', inMemory],
  ])('a write through mmap is noticed %s', async (_, parent) => {
    const program = "import mmap; f = open('src/a', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[0]; m[:] = b'wrong'";
    expect(readdirSync(await sweptAfter(parent, program))).toEqual(['b']);
  });

  test('extended attributes go, of a folder too', async () => {
    const src = await sweptAfter(tempDir(), "import os; [os.setxattr(p, 'user.note', b'x') for p in ('src', 'src/a')]");
    expect(readdirSync(src)).toEqual(['b']);
    expect(
      execFileSync('python3', ['-c', "import os; print(os.listxattr('.'))"], { cwd: src }).toString(),
    ).not.toContain('note');
  });
});
