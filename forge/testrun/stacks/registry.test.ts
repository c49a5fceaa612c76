import { tempDir } from '../../../test/support/temp.js';
import { type Files, manifest, planAndRun, testSettings, treeOf } from '../../../test/support/testrun.js';
import { hostRunner } from '../../sandbox/host.js';
import { planTests } from '../plan.js';
import { readNeeds } from './python/needs.js';

const GO = { 'go.mod': 'module m', 'a_test.go': '' };
const RUST = { 'Cargo.toml': '', 'src/lib.rs': '#[test] fn a() {}' };
const MAVEN = { 'pom.xml': '', 'src/test/java/ATest.java': '' };
const PYTHON = { 'requirements.txt': '', 'test_a.py': 'def test_a(): pass' };
const script = (test: string): Files => manifest({ scripts: { test } });

test.each<[Files, string | undefined, string?]>([
  [GO, 'go test ./...'],
  [RUST, 'cargo test --workspace'],
  [{ ...RUST, 'Cargo.toml': '[workspace]\ndefault-members = ["a"]' }, 'cargo test'],
  [{ ...MAVEN, mvnw: '' }, './mvnw test'],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]' }, 'python -m pytest'],
  [{ 'go.mod': 'module m' }, undefined],
  [{ ...script('jest'), 'tools/test_a.py': '', 'Cargo.toml': '', 'src/lib.rs': '' }, 'jest'],
  [
    { ...script('jest'), 'requirements.txt': '', 'load_test.py': '', 'test/fixtures/test_a.py': 'def test_a(): pass' },
    'jest',
  ],
  [{ ...script('jest'), 'go.mod': 'module m', 'testdata/a_test.go': '' }, 'jest'],
  [
    { ...script('jest'), Pipfile: '', 'tests/test_a.py': 'def test_a(): pass' },
    'jest; python -m pytest',
    'Node and Python',
  ],
  [{ ...PYTHON, ...script('pytest -q') }, 'pytest -q'],
  [{ ...GO, ...manifest({}) }, 'go test ./...', 'tested as Go only'],
  [{ ...GO, ...script('markdownlint .') }, 'markdownlint .; go test ./...', 'only its exit code counts'],
  [{ ...PYTHON, ...script('jest') }, 'jest; python -m pytest', 'tests in Node and Python'],
])('%j is tested with %s', async (...[files, display, notice]) => {
  const plan = await planTests(treeOf(files), testSettings());
  expect(plan?.display).toBe(display);
  expect(plan?.notices[0]).toEqual(notice && expect.stringContaining(notice));
});

test.each([
  [GO, 'Install Go'],
  [RUST, 'Install Rust'],
  [MAVEN, 'Install Maven'],
  [PYTHON, 'Install Python'],
])('%j without its toolchain is an error with a fix', async (files, fix) => {
  const run = planAndRun(files, { runner: hostRunner({ PATH: tempDir() }) });
  await expect(run).rejects.toMatchObject({ name: 'ForgeError', fix: expect.stringContaining(fix) });
});

test.each<[Files, string]>([
  [
    { 'requirements.txt': '', 'requirements/test.txt': '', 'requirements/docs.txt': '' },
    '-r requirements.txt -r requirements/test.txt pytest',
  ],
  [{ 'pyproject.toml': '[project]\ndependencies = ["a"]\noptional-dependencies.dev = ["b"]' }, 'a b pytest'],
  [{ 'pyproject.toml': '[build-system]\n[project.optional-dependencies]\ntests = []\ndev = []' }, '-e .[tests] pytest'],
  [{ 'pyproject.toml': '[dependency-groups]\ntest = ["a", {include-group = "x"}]\nx = ["b"]' }, 'a b pytest'],
  [{ 'pyproject.toml': '[tool.poetry.group.test.dependencies]\na = "^1"\nb = {path = "b"}' }, 'a ./b pytest'],
  [{ 'setup.py': "setup(extras_require={'testing': ['a']})" }, '-e .[testing] pytest'],
  [
    {
      'tox.ini':
        '[testenv]\r\ndeps = a>=1 # why\r\n  py27: b\r\n  {[base]deps}\r\n\r\n  c\r\ncommands = d\r\n[testenv:e]\r\ndeps = f',
    },
    'a>=1 c pytest',
  ],
  [{ 'tox.ini': '[testenv]\ndeps = a', 'requirements-test.txt': '' }, '-r requirements-test.txt pytest'],
])('%j is installed with pip install %s', async (files, expected) => {
  expect((await readNeeds(treeOf(files))).arguments.join(' ')).toBe(expected);
});

test.each([
  ['version_file = "a.py"\nsetup(version=read(version_file))', false],
  ['setup(use_scm_version={"version_file": "a.py"})', true],
  ['setup(ext_modules=modules)', true],
])('whether the setup.py %j calls for a build in each copy: %p', async (text, builds) => {
  expect((await readNeeds(treeOf({ 'setup.py': text }))).builds).toBe(builds);
});

test('a lockfile pins versions and names the members of its workspace', async () => {
  const lock = `[[package]]\nname = "a"\nversion = "1.0"\nsource = { registry = "r" }
[[package]]\nname = "b"\nversion = "2.0"\nsource = { editable = "libs/b" }`;
  expect(await readNeeds(treeOf({ 'uv.lock': lock }))).toMatchObject({
    pins: ['a==1.0'],
    arguments: ['-e', './libs/b', 'pytest'],
  });
});
