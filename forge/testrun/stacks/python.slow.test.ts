import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith } from '../../../test/support/programs.js';
import { checkChange } from '../../../test/support/stacks.js';
import { tempDir, writeFiles } from '../../../test/support/temp.js';
import { checkoutOf, type Files, outcomes, placedOutcomes, planAndRun } from '../../../test/support/testrun.js';
import { openSandbox } from '../../sandbox/bubblewrap.js';

const source = (body: string) => ({ 'calc.py': `def double(n):\n    return ${body}\n` });
const PROJECT = {
  ...source('n * 2'),
  'tests/test_calc.py': 'from calc import double\n\ndef test_doubles():\n    assert double(3) == 6\n',
};
const listing = (dir: string): string =>
  execFileSync('find', [dir, '-printf', '%p %T@\n'], { encoding: 'utf8', maxBuffer: 2 ** 26 });

function packaged(folder: string, who: string): Files {
  return {
    'pyproject.toml': `[build-system]\nrequires = ["setuptools"]\n[project]\nname = "calc"\nversion = "1.2"
[project.scripts]\ncalc-cli = "calc:main"\n[project.optional-dependencies]\ntest = ["six"]\n`,
    [`${folder}calc/__init__.py`]: `WHO = "${who}"\ndef main():\n    print(WHO)\n`,
    'tests/test_who.py': `import importlib.metadata, subprocess, sys, pytest, six, calc
def test_imports_the_copy():
    assert (calc.WHO, importlib.metadata.version("calc")) == ("copy", "1.2")
def test_children_do_too():
    for command in (["calc-cli"], [sys.executable, "-I", "-c", "import calc; calc.main()"]):
        assert subprocess.check_output(command, cwd="/") == b"copy\\n"
def test_a_module_of_the_working_tree_is_not_found():
    with pytest.raises(ImportError):
        import calc.uncommitted
`,
  };
}
const ALL_COPY = [
  'test_a_module_of_the_working_tree_is_not_found',
  'test_children_do_too',
  'test_imports_the_copy',
].map((name) => `passed: ${name}`);

describeWith(['python3'], 'pytest', () => {
  let user: string;
  let active: NodeJS.ProcessEnv;
  const pip = (...args: string[]): void => {
    execFileSync(join(user, '.venv/bin/pip'), ['install', '--quiet', ...args], { stdio: 'pipe' });
  };
  beforeAll(() => {
    user = tempDir();
    execFileSync('python3', ['-m', 'venv', join(user, '.venv')]);
    pip('pytest', 'pytest-xdist', 'pytest-rerunfailures', 'six');
    active = { VIRTUAL_ENV: join(user, '.venv') };
  });

  test('passes', async () => {
    const result = await checkChange(PROJECT, source('n + n'), active);
    expect(result).toMatchObject({
      code: 0,
      summary: '1 passed',
      stderr: expect.stringContaining('Reusing the active'),
    });
  });

  test.each([
    ['fails', source('n + 2'), 'done/test-failed', 'tests/test_calc.py'],
    ['does not compile', source('('), 'done/suite-error', 'tests/test_calc.py'],
    ['has a broken conftest.py', { 'conftest.py': 'import missing\n' }, 'done/suite-error', 'conftest.py'],
    [
      'ends early',
      { 'tests/test_z.py': 'import pytest\ndef test_z(): pytest.exit("", 0)\n' },
      'done/suite-error',
      undefined,
    ],
  ])('%s', async (_, change, rule, path) => {
    expect(await checkChange(PROJECT, change, active)).toMatchObject({ code: 1, findings: [{ rule, path }] });
  });

  test.each(['', '-n 2'])('names and places cases and doctests, with the flags "%s"', async (flags) => {
    const files = {
      'pytest.ini': `[pytest]\naddopts = --doctest-glob=*.md ${flags}\n`,
      'README.md': '>>> 1 + 1\n2\n',
      'test_a.py': `import pytest
class TestA:
    @pytest.mark.parametrize("n", ["a::b"])
    def test_n(self, n): pass
@pytest.mark.xfail
def test_known(): assert False
tries = []
@pytest.mark.flaky(reruns=1)
def test_flaky(): tries.append(1); assert len(tries) == 2
`,
    };
    const run = await planAndRun(files, { donors: [user] });
    expect(run.report?.suiteErrors).toEqual([]);
    expect(placedOutcomes(run)).toEqual([
      'passed: README.md:1 README.md',
      'passed: test_a.py:3 TestA > test_n[a::b]',
      'passed: test_a.py:8 test_flaky',
      'skipped: test_a.py:5 test_known',
    ]);
  });

  test.each([
    ['flat', ''],
    ['src', 'src/'],
  ])("imports the copy, not the user's editable install, in the %s layout", async (_, folder) => {
    for (const old of ['calc', 'calc.egg-info']) rmSync(join(user, old), { recursive: true, force: true });
    writeFiles(user, { ...packaged(folder, 'working tree'), [`${folder}calc/uncommitted.py`]: '' });
    pip('--editable', user);
    const before = listing(user);
    const run = await planAndRun(packaged(folder, 'copy'), { donors: [user] });
    expect(run.events[0]).toMatchObject({ text: expect.stringContaining('Reusing the environment') });
    expect(outcomes(run)).toEqual(ALL_COPY);
    const files = { ...packaged(folder, 'copy'), 'check.sh': 'pytest --junitxml=out.xml' };
    const hidden = await planAndRun(files, { donors: [user], settings: { command: 'sh check.sh', report: 'out.xml' } });
    expect([hidden.exitCode, hidden.report?.tests.length]).toEqual([0, 3]);
    expect(listing(user)).toBe(before);
  });

  test('makes an environment with the plugins that are listed, and shares it with the next copy', async () => {
    const extras = {
      'requirements-dev.txt': '-r requirements/plugins.txt\n',
      'requirements/plugins.txt': 'pytest-timeout  # for the flag below\n',
      'pytest.ini': '[pytest]\naddopts = --timeout=60\n',
    };
    const parent = tempDir();
    const copy = (who: string) => {
      const files: Files = { ...packaged('lib/', who), ...extras };
      files['pyproject.toml'] += '[tool.setuptools.packages.find]\nwhere = ["lib"]\n';
      const checkout = { root: join(parent, who), dir: join(parent, who, 'tree') };
      writeFiles(checkout.dir, files);
      return planAndRun(files, { checkout, donors: [user] });
    };
    const before = listing(user);
    expect(outcomes(await copy('first'))).toContain('failed: test_imports_the_copy');
    rmSync(join(parent, 'first'), { recursive: true });
    const second = await copy('copy');
    expect(second.events[0]).toMatchObject({ text: expect.stringContaining('of an earlier copy') });
    expect(outcomes(second)).toEqual(ALL_COPY);
    expect(listing(user)).toBe(before);
  });

  test("an install command of the policy's does not reach the user's environment", async () => {
    const before = listing(user);
    const files = { 'test_a.py': 'def test_a():\n    import mdurl\n' };
    const run = await planAndRun(files, { donors: [user], settings: { install: 'pip install mdurl' } });
    expect(outcomes(run)).toEqual(['passed: test_a']);
    expect(listing(user)).toBe(before);
  });
});

describeWith(['python3', 'bwrap'], 'pytest in the sandbox', () => {
  test('installs and runs', async () => {
    const files = packaged('src/', 'copy');
    const run = await planAndRun(files, { runner: await openSandbox(), checkout: checkoutOf(files, 'project') });
    expect(outcomes(run)).toEqual(ALL_COPY);
  });

  test('installs a project that takes its version from git', async () => {
    const pyproject = `[build-system]\nrequires = ["setuptools", "setuptools-scm"]\n[project]\nname = "calc"\ndynamic = ["version"]\n[tool.setuptools_scm]\n`;
    const files = { ...PROJECT, 'pyproject.toml': pyproject };
    const run = await planAndRun(files, { runner: await openSandbox(), checkout: checkoutOf(files, 'project') });
    expect(outcomes(run)).toEqual(['passed: test_doubles']);
  });
});
