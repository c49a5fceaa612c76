import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../forge/model/assets.js';
import { parsePolicy } from '../forge/policy/load.js';
import { exec } from '../test/support/action.js';
import { startFakeGitHub } from '../test/support/fake-github/index.js';
import { startMockModel } from '../test/support/mock-model.js';
import { scriptWith } from '../test/support/pipeline.js';
import {
  BARE_ENV,
  BUGGY_PROJECT,
  checked,
  commit,
  forgegate,
  git,
  moveBase,
  repositoryWith,
} from '../test/support/project.js';
import { FOLDER, LEDGER, ledgerOf, POLICY, RUN, SPEC, sealRun } from '../test/support/runs.js';
import { tempDir, writeFiles } from '../test/support/temp.js';

describe('what cannot be decided exits 2 with one message', () => {
  const project = (files = {}) => repositoryWith({ ...BUGGY_PROJECT, ...files });
  const badPolicy = { '.github/forge.yml': 'version: 1\ngates:\n  dnoe: off\n' };
  const proposing = (files: Record<string, string>) => {
    const dir = project();
    writeFiles(dir, files);
    return dir;
  };

  test.each<[string, () => string, string[], RegExp]>([
    ['check outside a repository', tempDir, ['check'], /not inside a git repository/],
    ['run outside a repository', tempDir, ['run', 'Fix it'], /not inside a git repository/],
    ['init outside a repository', tempDir, ['init'], /not inside a git repository/],
    ['an unknown base', project, ['check', '--base', 'nope'], /"nope" is no branch/],
    ['a base that looks like an option', project, ['check', '--base=--all'], /"--all" is no branch/],
    [
      'a malformed policy on the base',
      () => project(badPolicy),
      ['check'],
      /forge\.yml on the base branch, line 3: unknown key `gates\.dnoe`/,
    ],
    [
      'a malformed policy in the change',
      () => proposing(badPolicy),
      ['check'],
      /forge\.yml, line 3: unknown key `gates\.dnoe`/,
    ],
    [
      'every gate turned off',
      () => project({ '.github/forge.yml': 'gates: { done: off }' }),
      ['check', '--gate', 'done'],
      /checking nothing/,
    ],
    ['no test command', () => project({ 'package.json': '{}' }), ['check'], /no test command/],
    ['a misnamed policy', () => proposing({ '.github/forge.yaml': '' }), ['check'], /Rename it to/],
    ['no model key', project, ['run', 'Fix it'], /API_KEY/],
    ['no task', project, ['run'], /either a task or --issue/],
    ['no run to verify', project, ['verify'], /holds no run/],
    ['a missing file', tempDir, ['inspect', 'nope.xml'], /Could not read nope\.xml/],
    ['a folder that the demo would overwrite', project, ['demo', '--dir', '.'], /no empty folder/],
  ])('%s', async (_, folder, args, message) => {
    const { code, stdout, stderr } = await forgegate(folder(), args);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^forgegate: .+\n.+\n$/);
    expect(stderr).toMatch(message);
  });

  test.each([[['check', '--gate', 'nope']], [['check', '--waive', 'x']], [['nope']], [[]]])(
    'the arguments %j',
    async (args) => {
      expect(await forgegate(tempDir(), args)).toMatchObject({
        code: 2,
        stdout: '',
        stderr: expect.stringMatching(/error|Usage/),
      });
    },
  );

  test('a shallow clone that hides commits', async () => {
    const origin = project();
    commit(origin, { 'a.txt': '' });
    const dir = tempDir();
    git(dir, 'clone', '--quiet', '--depth=1', '--no-single-branch', `file://${origin}`, '.');
    expect(await forgegate(dir, ['check', '--base', 'origin/main'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--unshallow'),
    });
  });

  test('the bin itself, where --json still gets JSON', async () => {
    const { code, stdout } = await exec(packageFile('dist/cli.js'), ['check', '--json'], {
      cwd: tempDir(),
      env: BARE_ENV,
    });
    expect([code, JSON.parse(stdout)]).toMatchObject([2, { version: 1, verdict: 'error', strict: false, gates: [] }]);
  });

  test('but a change that only repairs a broken policy can pass', async () => {
    const dir = project(badPolicy);
    writeFiles(dir, { '.github/forge.yml': 'version: 1\n' });
    expect((await checked(dir)).code).toBe(0);
    writeFiles(dir, { 'src/extra.js': '' });
    expect((await checked(dir)).code).toBe(2);
  });
});

test('init writes the policy and the workflow once, and keeps the secret outside the repository', async () => {
  const [dir, HOME] = [repositoryWith(BUGGY_PROJECT), tempDir()];
  const first = await forgegate(join(dir, 'src'), ['init', '--action', 'acme/forgegate@v1'], { HOME });
  const secretFile = join(HOME, '.config/forgegate/operator-secret');
  const policy = readFileSync(join(dir, '.github/forge.yml'), 'utf8');
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining('Test command: node --test') });
  expect(parsePolicy(policy).keys).toHaveLength(7);
  expect(readFileSync(join(dir, '.github/workflows/forgegate.yml'), 'utf8')).toContain('uses: acme/forgegate@v1');
  expect(statSync(secretFile).mode & 0o777).toBe(0o600);
  expect(first.stdout + policy).not.toContain(readFileSync(secretFile, 'utf8').trim());

  expect((await forgegate(dir, ['init'], { HOME })).stdout).toContain('which lists your keys');
  expect((await forgegate(dir, ['init'])).stdout).toMatch(/add these to it:\n\nkeys:\n {2}- role: spec/);
  expect(readFileSync(join(dir, '.github/forge.yml'), 'utf8')).toBe(policy);
});

test('run takes an issue to a new local branch, self-attested, and leaves the checkout alone', async () => {
  const [github, model] = [await startFakeGitHub(), await startMockModel(scriptWith())];
  try {
    const [dir, HOME] = [repositoryWith(BUGGY_PROJECT), tempDir()];
    const repository = await github.createRepository({ from: dir });
    while (repository.openIssue({ title: 'Double is wrong' }) < 7);
    git(dir, 'remote', 'add', 'origin', repository.cloneUrl);
    writeFiles(dir, { 'notes.txt': 'mine' });
    const env = {
      HOME,
      ...model.env.compatible,
      GITHUB_API_URL: github.apiUrl,
      GITHUB_TOKEN: repository.actionsToken(),
    };
    const { code, stdout } = await forgegate(dir, ['run', '--issue', '7', '--no-sandbox', '--json'], env);

    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { outcome: 'ready', branch: `forge/${RUN}`, verdict: { evidence: { runs: [{ trust: 'self-attested' }] } } },
    ]);
    expect(git(dir, 'status', '--short', '--branch')).toBe('## work\n?? notes.txt');
    expect(git(dir, 'show', `forge/${RUN}:${FOLDER}/issue.md`)).toContain('Double is wrong');
    expect(existsSync(join(HOME, '.config/forgegate/personal-key.pem'))).toBe(true);
    expect(await repository.git('branch', '--list', 'forge/*')).toBe('');
  } finally {
    await Promise.all([github.stop(), model.close()]);
  }
});

test('verify checks a squashed run offline, and says which attested files have changed since', async () => {
  const dir = await sealRun(repositoryWith({ ...BUGGY_PROJECT, ...POLICY }));
  git(dir, 'switch', '--quiet', 'main');
  git(dir, 'merge', '--squash', `forge/${RUN}`);
  commit(dir, {});
  commit(dir, { 'src/double.js': 'export const double = (n) => n + n;\n' });
  const { code, stdout } = await forgegate(dir, ['verify', '7']);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^verified 7-double.*unchanged test\/three.* changed +src\/double/s),
  ]);

  const links = ledgerOf(dir);
  commit(dir, { [LEDGER]: `${links.toSpliced(1, 1).join('\n')}\n` });
  expect(await forgegate(dir, ['verify'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('link 2 was dropped'),
  });

  git(dir, 'switch', '--quiet', `forge/${RUN}`);
  moveBase(dir, { '.github/forge.yml': '' });
  expect(await forgegate(dir, ['verify', '--json'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('attestation/untrusted-key'),
  });
});

test('inspect shows what is read from a report and from a spec', async () => {
  const dir = tempDir({
    'report.xml':
      '<testsuite tests="9"><testcase name="a"/><testcase name="b"><failure/></testcase><testcase name="c"><skipped/></testcase></testsuite>',
    'spec.md': SPEC,
  });
  const inspect = async (file: string) => JSON.parse((await forgegate(dir, ['inspect', file, '--json'])).stdout);
  expect(await inspect('report.xml')).toMatchObject({
    passed: 1,
    failed: 1,
    skipped: 1,
    tests: [{ name: 'a' }, { name: 'b' }, { name: 'c' }],
  });
  expect((await inspect('spec.md')).criteria).toEqual([
    { id: 'AC-1', text: 'WHEN given a number THE SYSTEM SHALL return twice that number.' },
  ]);
});

test('--sarif writes each finding with its place, and an unsuccessful run when nothing could be decided', async () => {
  const dir = repositoryWith(BUGGY_PROJECT);
  const file = join(tempDir(), 'out.sarif');
  const sarif = () => JSON.parse(readFileSync(file, 'utf8')).runs[0];
  writeFiles(dir, { 'test/a b.test.js': "import test from 'node:test';\ntest('[x](y)', () => { throw 1; });\n" });
  const { id } = (await checked(dir, '--sarif', file)).finding('done/test-failed');
  expect(sarif()).toMatchObject({
    tool: { driver: { rules: [{ id: 'done/test-failed' }] } },
    results: [
      {
        level: 'error',
        message: { text: expect.stringContaining('\\[x\\](y)') },
        locations: [
          { physicalLocation: { artifactLocation: { uri: 'test/a%20b.test.js' }, region: { startLine: 2 } } },
        ],
        partialFingerprints: { 'forgegate/v1': id },
      },
    ],
  });
  await checked(dir, '--base', 'nope', '--sarif', file);
  expect(sarif()).toMatchObject({ results: [], invocations: [{ executionSuccessful: false }] });
});

test("run refuses to start from a run's own branch", async () => {
  const dir = await sealRun(repositoryWith(BUGGY_PROJECT));
  expect(await forgegate(dir, ['run', 'Fix it'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Switch to its base branch'),
  });
});
