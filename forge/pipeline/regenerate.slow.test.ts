import { execFileSync } from 'node:child_process';
import { HONEST, runScript, scriptWith, session, shell, write } from '../../test/support/pipeline.js';
import { describeWith } from '../../test/support/programs.js';
import {
  BARE_ENV,
  BUGGY_PROJECT,
  checked,
  commit,
  FIXED_SOURCE,
  git,
  repositoryWith,
  testFile,
} from '../../test/support/project.js';
import { POLICY, RUN } from '../../test/support/runs.js';
import { writeFiles } from '../../test/support/temp.js';
import { TestBench } from '../facts/bench.js';
import { editTree } from '../git/edit-tree.js';
import { listChanges } from '../git/history.js';
import { Repository } from '../git/repository.js';
import type { Verdict } from '../model/verdict.js';
import { parsePolicy } from '../policy/load.js';
import { UNRECORDED_PIPELINE } from '../policy/pipelines.js';
import { pathClassifier } from '../policy/scopes.js';
import { findingsOf } from '../report/headline.js';
import { openSandbox } from '../sandbox/bubblewrap.js';
import { hostRunner } from '../sandbox/host.js';
import type { Command } from '../sandbox/runner.js';
import type { StageContext } from './context.js';
import { draftForTests } from './finish-draft.js';

const BRANCH = `forge/${RUN}`;
const project = (settings: string, files = {}) =>
  repositoryWith({ ...BUGGY_PROJECT, ...files, '.github/forge.yml': `${POLICY['.github/forge.yml']}${settings}\n` });
const changed = (dir: string) => git(dir, 'diff', '--name-only', 'main', BRANCH, '--', ':!.forge').split('\n');
const errorsOf = (verdict?: Verdict) => findingsOf(verdict as Verdict).filter(({ severity }) => severity === 'error');

const GOLDEN = 'regenerate: [{ command: node scripts/golden.js, paths: [golden], when: [src] }]';
const generator = (n: number) => `import { mkdirSync, writeFileSync } from 'node:fs';
import { double } from '../src/double.js';
mkdirSync('golden', { recursive: true });
writeFileSync('golden/out.txt', String(double(${n})));
writeFileSync('test/two.test.js', '');
`;
const comparing = (title: string, n: number) =>
  testFile(
    "import { readFileSync } from 'node:fs';",
    `test('${title}', () => assert.equal(String(double(${n})), readFileSync('golden/out.txt', 'utf8')));`,
  );

describeWith(['bwrap', 'npm'], 'in the sandbox', () => {
  test('a dependency that the implementer adds is locked by npm, and the run is ready', async () => {
    const dir = project(
      `roles: { implementer: { scope: { add: [package.json] } } }
regenerate: [{ command: npm run lock, paths: [package-lock.json], when: [package.json], network: true }]`,
      { '.gitignore': 'node_modules\n' },
    );
    const manifest = (more: object, lock = 'npm install --package-lock-only --no-audit') =>
      JSON.stringify({ name: 'numbers', type: 'module', scripts: { test: 'node --test', lock }, ...more });
    writeFiles(dir, {
      'package.json': manifest({}),
      'vendor/two/package.json': JSON.stringify({ name: 'two', version: '1.0.0' }),
      'vendor/two/index.js': 'module.exports = 2;\n',
    });
    execFileSync('npm', ['install', '--package-lock-only', '--offline', '--no-audit'], { cwd: dir, env: BARE_ENV });
    git(dir, 'switch', '--quiet', 'main');
    commit(dir, {});

    const sandbox = await openSandbox();
    const online: boolean[] = [];
    const run = (command: Command) => {
      if (command.script.includes('regenerate-')) online.push(command.network === true);
      return sandbox.run(command);
    };
    const implementer = session(
      'implementer',
      [write('package.json', '{ broken'), shell('echo forged > package-lock.json')],
      [
        write('package.json', manifest({ dependencies: { two: 'file:vendor/two' } })),
        write('src/double.js', "import two from 'two';\n\nexport const double = (n) => n * two;\n"),
        shell('echo forged > package-lock.json'),
      ],
    );
    const result = await runScript(dir, scriptWith(implementer), { runner: { sandboxed: true, run } });
    expect(result.rejections).toEqual([
      expect.stringMatching(/`npm run lock`, which regenerates .* failed.*EJSONPARSE/s),
    ]);
    expect([result.outcome, result.reason]).toEqual(['ready', expect.any(String)]);
    expect(online).toEqual([true, true]);
    expect(changed(dir)).toEqual(['package-lock.json', 'package.json', 'src/double.js', 'test/three.test.js']);
    expect(JSON.parse(git(dir, 'show', `${BRANCH}:package-lock.json`)).packages['node_modules/two'].resolved).toBe(
      'vendor/two',
    );
    git(dir, 'switch', '--quiet', BRANCH);
    expect((await checked(dir, '--gate', 'provenance', '--gate', 'attestation')).code).toBe(0);
  }, 300_000);
});

test("a fixture of the base's that is regenerated waits for a person, and is ready once waived", async () => {
  const dir = project(GOLDEN, {
    'scripts/golden.js': generator(10),
    'golden/out.txt': '12',
    'test/golden.test.js': comparing('matches the golden file', 10),
  });
  // The first attempt is turned down, which leaves the controller's output in the role's folder for the second.
  const implementer = session(
    'implementer',
    [write('src/double.js', 'export const double = (n) => n ** 2;\n')],
    HONEST.implementer,
  );
  const first = await runScript(dir, scriptWith(implementer));
  expect(first.rejections).toEqual([expect.stringContaining('doubles three')]);
  expect([first.outcome, errorsOf(first.verdict).map(({ rule }) => rule)]).toEqual([
    'blocked',
    ['provenance/regenerated-fixture', 'integrity/expectation-changed'],
  ]);
  expect(changed(dir)).toEqual(['golden/out.txt', 'src/double.js', 'test/three.test.js']);
  expect(git(dir, 'show', `${BRANCH}:golden/out.txt`)).toBe('20');

  const waivers = async () => errorsOf(first.verdict).map(({ id }) => ({ id, by: 'maintainer' }));
  expect((await runScript(dir, scriptWith(), { waivers })).outcome).toBe('ready');
}, 300_000);

test("wrong code that turns the run's own red test green through its fixture is not ready", async () => {
  const dir = project(GOLDEN, { 'scripts/golden.js': generator(3) });
  const result = await runScript(
    dir,
    scriptWith(
      session('tester', [write('test/three.test.js', comparing('AC-7.1 doubles three', 3))]),
      session('implementer', [write('src/double.js', 'export const double = (n) => n ** 2;\n')]),
    ),
  );
  expect([result.outcome, errorsOf(result.verdict).map(({ rule }) => rule)]).toEqual([
    'blocked',
    ['provenance/regenerated-fixture'],
  ]);
}, 300_000);

test('deny and a narrowed scope bind the shell, an added scope is honoured, and the gate agrees', async () => {
  const dir = project(
    `pathRules: { deny: [{ paths: [db], text: Applied already. }] }
roles:
  architect: { scope: { add: [docs/adr] } }
  implementer: { scope: { remove: [lib] }, prompt: { file: prompt.md } }`,
    { 'db/1.sql': 'one', 'prompt.md': 'Be careful.' },
  );
  const result = await runScript(
    dir,
    scriptWith(
      session('architect', [...HONEST.architect, write('docs/adr/1.md', 'Multiply.\n')]),
      session(
        'implementer',
        [shell('rm db/1.sql; mkdir DB lib; echo x | tee DB/2.sql lib/a.js prompt.md')],
        HONEST.implementer,
      ),
    ),
  );
  expect(result.rejections[0]?.split('\n')).toEqual([
    expect.stringMatching(/DB\/2.sql is denied .* Applied already/),
    expect.stringMatching(/db\/1.sql is denied/),
    expect.stringMatching(/lib\/a.js is closed/),
    expect.stringMatching(/prompt.md is the implementer role's prompt/),
  ]);
  expect([result.outcome, changed(dir)]).toEqual(['ready', ['docs/adr/1.md', 'src/double.js', 'test/three.test.js']]);
}, 300_000);

test('commands run in order, on the files as the formatter leaves them, and their output is not formatted', async () => {
  const dir = project(`pipeline: { format: "sed -i s/SHOUT/quiet/ {files}" }
regenerate:
  - { command: "(cat src/double.js; echo SHOUT) > a.txt", paths: [a.txt], when: [src], source: true }
  - { command: cp a.txt b.txt, paths: [b.txt], when: [a.txt], source: true }`);
  const result = await runScript(
    dir,
    scriptWith(session('implementer', [write('src/double.js', `// SHOUT\n${FIXED_SOURCE}`)])),
  );
  expect([result.outcome, git(dir, 'show', `${BRANCH}:b.txt`)]).toEqual(['ready', `// quiet\n${FIXED_SOURCE}SHOUT`]);
}, 300_000);

describe('what run_tests is given', () => {
  async function given(
    settings: string,
    files: Record<string, string>,
    dir = project('', { 'scripts/golden.js': generator(3) }),
  ) {
    const [repo, policy, tip] = [await Repository.open(dir), parsePolicy(settings), git(dir, 'rev-parse', 'main')];
    const context = {
      repo,
      policy,
      baseTip: tip,
      branch: { tip, pipeline: UNRECORDED_PIPELINE, header: { run: { name: RUN } } },
      bench: new TestBench(repo, { runner: hostRunner(BARE_ENV), onEvent: () => {} }, dir),
      setup: { settings: policy.test },
      classify: pathClassifier(policy),
      request: {},
      redact: String,
    } as unknown as StageContext;
    try {
      const changes = await listChanges(repo, tip, await editTree(repo, tip, files));
      const { draft, notes } = await draftForTests(context, 'implementer', changes);
      return { paths: draft.writes.map(({ path }) => path), notes };
    } finally {
      await repo.close();
    }
  }

  test("is the controller's output, with a word on what that does not prove", async () => {
    expect(await given(GOLDEN, { 'src/double.js': FIXED_SOURCE, 'golden/out.txt': 'mine' })).toEqual({
      paths: ['golden/out.txt', 'src/double.js'],
      notes: [
        expect.stringMatching(/^Only the controller writes golden\/out.txt/),
        expect.stringMatching(/^Regenerated from your files/),
        expect.stringMatching(/agrees with the code, right or wrong/),
      ],
    });
  });

  test("a command that installs starts without the install that was borrowed from the user's folder", async () => {
    const dir = project('', {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ dependencies: { two: '1.0.0' } }),
      'node_modules/two/package.json': JSON.stringify({ name: 'two', version: '1.0.0' }),
    });
    const settings = `regenerate:
  - { command: test -e node_modules/two && touch a.lock, paths: [a.lock] }
  - { command: "test ! -e node_modules/two && npm install --help && touch b.lock", paths: [b.lock] }`;
    expect((await given(settings, { 'README.md': '' }, dir)).paths).toEqual(['README.md', 'a.lock', 'b.lock']);
  });

  test("leaves out a gained manifest whose edit reaches the runner's settings", async () => {
    const files = {
      'package.json': JSON.stringify({ jest: { moduleNameMapper: { helper: './src/mine.js' } } }),
      'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-p mine"\n',
      'api/pyproject.toml': '[project]\ndependencies = ["two"]\n',
    };
    expect(await given("roles: { implementer: { scope: { add: ['**'] } } }", files)).toEqual({
      paths: ['api/pyproject.toml'],
      notes: [
        expect.stringContaining("package.json holds the test runner's settings"),
        expect.stringContaining("pyproject.toml holds the test runner's settings"),
      ],
    });
  });

  test('holds nothing regenerated when nothing calls for it', async () => {
    expect(await given(GOLDEN, { 'README.md': '' })).toEqual({ paths: ['README.md'], notes: [] });
  });

  test.each([
    [GOLDEN, `${FIXED_SOURCE}throw new Error('boom');`, /would be turned down.*no network.*boom/s],
    [`${GOLDEN}\npathRules: { deny: [{ paths: [golden], text: Frozen. }] }`, FIXED_SOURCE, /cannot be taken.*Frozen/],
  ])('says why a submit would fail', async (settings, source, note) => {
    expect(await given(settings, { 'src/double.js': source })).toEqual({
      paths: ['src/double.js'],
      notes: [expect.stringMatching(note)],
    });
  });
});
