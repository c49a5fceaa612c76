import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { builtinFromEnvironment, modelsFromEnvironment } from '../forge/agents/models.js';
import { packageFile } from '../forge/model/assets.js';
import { exec } from '../test/support/action.js';
import { describeWith, findProgram } from '../test/support/programs.js';
import { BARE_ENV, BUGGY_PROJECT, commit, git, manifest, repositoryWith, testFile } from '../test/support/project.js';
import { POLICY, SECRET } from '../test/support/runs.js';
import { tempDir, writeFiles } from '../test/support/temp.js';
import { examineModels } from './doctor/models.js';

const KEY = 'dummy-model-key-83c1f0';
const calls: { model: string; max_tokens: number }[] = [];
const endpoint = createServer(async (request, response) => {
  const call = JSON.parse(await text(request));
  const given = request.headers['x-api-key'];
  calls.push(call);
  const content = [{ type: 'text', text: 'OK' }];
  const body =
    given === KEY
      ? { type: 'message', content, stop_reason: 'end_turn', usage: { input_tokens: 9, output_tokens: 1 } }
      : { type: 'error', error: { type: 'authentication_error', message: `No such key: ${given}` } };
  response.writeHead(given === KEY ? 200 : 401, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});
let settings: Record<string, string>;

beforeAll(async () => {
  await once(endpoint.listen(0, '127.0.0.1'), 'listening');
  settings = {
    FORGEGATE_SECRET: SECRET,
    FORGEGATE_MODEL: 'anthropic/claude-sonnet-4-6',
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}`,
  };
});
beforeEach(() => void calls.splice(0));
afterAll(() => void endpoint.close());

function project(files: Record<string, string> = {}): string {
  const dir = repositoryWith({ ...BUGGY_PROJECT, ...POLICY, ...files });
  git(dir, 'config', 'user.name', 'Contributor');
  return dir;
}

function bin(cwd: string, env: NodeJS.ProcessEnv, ...flags: string[]) {
  const all = { ...BARE_ENV, HOME: tempDir(), ...settings, ...env };
  return exec(process.execPath, [packageFile('dist/cli.js'), 'doctor', ...flags], { cwd, env: all });
}

async function doctor(cwd: string, env: NodeJS.ProcessEnv = {}, ...flags: string[]) {
  const { code, stdout } = await bin(cwd, env, '--json', ...flags);
  const report: { version: 1; ok: boolean; checks: Record<string, string>[] } = JSON.parse(stdout);
  const of = (name: string) => report.checks.filter(({ check }) => check === name);
  const unwell = report.checks.filter(({ status }) => status !== 'pass');
  expect(report).toMatchObject({ version: 1, ok: code === 0 });
  expect(code).toBe(unwell.some(({ status }) => status === 'fail') ? 1 : 0);
  for (const { status, fix } of unwell) expect(Boolean(fix)).toBe(status !== 'skip');
  return { stdout, of, unwell: unwell.map(({ status, check }) => `${status} ${check}`) };
}

function contentsOf(dir: string): string[][] {
  return (readdirSync(dir, { recursive: true }) as string[]).map((path) => [
    path,
    statSync(join(dir, path)).isFile() ? readFileSync(join(dir, path), 'hex') : '',
  ]);
}

describeWith(['bwrap', 'prlimit', 'socat'], 'doctor', () => {
  test('passes a sound set-up, with one small call to the model', async () => {
    const dir = project();
    const { code, stdout } = await bin(dir, {});
    expect(stdout.replace(/git \d\S+/, 'git N')).toBe(
      [
        'pass  git        git N',
        `pass  repository A run would start from work, at ${git(dir, 'rev-parse', '--short=7', 'HEAD')}.`,
        'pass  identity   The ledger will name you as Contributor.',
        'pass  policy     .github/forge.yml is valid.',
        'pass  sandbox    Node ran in bubblewrap.',
        "pass  keys       The policy lists FORGEGATE_SECRET's key for every role.",
        'pass  model      All roles: anthropic/claude-sonnet-4-6 answered.',
        'pass  tests      `node --test` ran in the sandbox: 1 passed, 0 failed, 0 skipped.',
        '\nReady for a run.\n',
      ].join('\n'),
    );
    expect(code).toBe(0);
    expect(calls).toMatchObject([{ model: 'claude-sonnet-4-6', max_tokens: 16 }]);
  });

  test('changes nothing in the repository or the home, and leaves no temporary file', async () => {
    const [dir, HOME, TMPDIR] = [
      project({ 'package.json': manifest('touch made && node --test') }),
      tempDir(),
      tempDir(),
    ];
    const before = [dir, HOME, TMPDIR].map(contentsOf);
    const { unwell, of } = await doctor(dir, {
      HOME,
      TMPDIR,
      FORGEGATE_SECRET: '',
      FORGEGATE_ALLOWED_DOMAINS: 'a.test',
    });
    expect(unwell).toEqual(['warn keys']);
    expect(of('sandbox')[0]?.summary).toBe('Node ran in sandbox-runtime. The install step may reach only: a.test');
    expect([dir, HOME, TMPDIR].map(contentsOf)).toEqual(before);
  });

  test('reports every fault at once, each with its fix, and shows no key', async () => {
    const dir = repositoryWith({
      ...BUGGY_PROJECT,
      ...POLICY,
      'package.json': manifest('echo "it \\033[2Jbroke" && false && node --test'),
    });
    const env = { FORGEGATE_SECRET: `another ${SECRET}`, ANTHROPIC_API_KEY: 'a-wrong-key-77aa01' };
    const { unwell, of, stdout } = await doctor(dir, env);
    expect(unwell).toEqual(['warn identity', 'fail keys', 'fail model', 'fail tests']);
    expect(of('keys')[0]?.fix).toContain('forgegate init');
    expect(of('model')[0]).toMatchObject({
      summary: expect.stringContaining('refused the key'),
      fix: expect.stringMatching(/^Set ANTHROPIC_API_KEY/),
    });
    expect(stdout).not.toContain('a-wrong-key');
    const shown = (await bin(dir, env)).stdout;
    expect(shown).toMatch(/\| it .*broke\n +Fix: .*\n\n3 things to mend before a run.\n$/);
    expect(shown).not.toContain('\x1b');
  });

  test.each([
    ['outside a repository', () => tempDir(), 'not inside a git repository'],
    [
      'before the first commit',
      () => tempDir({ '.git/HEAD': 'ref: refs/heads/main\n', '.git/objects/a': '', '.git/refs/.keep': '' }),
      'no commit yet',
    ],
  ])('%s, still checks the machine and the model', async (_where, folder, summary) => {
    const { unwell, of } = await doctor(folder());
    expect(unwell).toEqual(['fail repository', 'skip identity', 'skip policy', 'skip keys', 'skip tests']);
    expect(of('repository')[0]?.summary).toContain(summary);
  });

  test('without a sandbox, finds the test command and does not run it', async () => {
    const [PATH, outside] = [tempDir(), tempDir()];
    symlinkSync(findProgram('git') as string, join(PATH, 'git'));
    const { unwell, of } = await doctor(project({ 'package.json': manifest(`: >${outside}/ran; node --test`) }), {
      PATH,
    });
    expect(unwell).toEqual(['fail sandbox', 'skip tests']);
    expect(of('sandbox')[0]?.fix).toContain('apt install bubblewrap');
    expect(readdirSync(outside)).toEqual([]);
  });

  test.each([
    ['2.30.2', 'fail git'],
    ['2.34.1', 'warn git'],
  ])('git %s is a %s', async (version, verdict) => {
    const script = `#!/bin/sh\ncase "$*" in *version) echo "git version ${version}";; *) exec ${findProgram('git')} "$@";; esac`;
    const folder = tempDir({ git: script });
    chmodSync(join(folder, 'git'), 0o755);
    expect((await doctor(project(), { PATH: `${folder}:${process.env.PATH}` })).unwell).toEqual([verdict]);
  });

  test.each([
    ['a malformed policy', { '.github/forge.yml': 'gatse: {}' }, ['fail policy', 'skip keys', 'skip tests']],
    ['no test command', { 'package.json': '{}' }, ['fail tests']],
    ['a failing test', { 'test/a.test.js': testFile("test('a', () => assert.fail());") }, ['warn tests']],
    ['a suite that does not load', { 'test/a.test.js': 'import "./missing.js";' }, ['warn tests']],
    [
      'a source file that the runner cannot load, for which a run would be refused',
      {
        'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test test/two.test.js src/a.js' } }),
        'src/a.js': 'import "./missing.js";',
      },
      ['fail tests'],
    ],
    ['no suite that loads', { 'test/two.test.js': 'import "./missing.js";' }, ['fail tests']],
  ])('finds %s', async (_what, files, expected) => {
    expect((await doctor(project(files))).unwell).toEqual(expected);
  });

  test('its advice on a personal key works, once it is committed', async () => {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' }).toString();
    const env = { FORGEGATE_SECRET: '', HOME: tempDir({ '.config/forgegate/personal-key.pem': pem }) };
    const dir = project();
    const advice = /`(\{.*\})`/.exec((await doctor(dir, env)).of('keys')[0]?.fix ?? '')?.[1];
    writeFiles(dir, { '.github/forge.yml': `keys:\n  - ${advice}\n` });
    expect((await doctor(dir, env)).unwell).toEqual(['warn policy', 'warn keys']);
    commit(dir, {});
    expect((await doctor(dir, env)).unwell).toEqual([]);
    writeFiles(env.HOME, { '.config/forgegate/personal-key.pem': 'garbage' });
    expect((await doctor(dir, env)).unwell).toEqual(['fail keys']);
  });

  test("checks each role's model, and calls each once", async () => {
    const dir = project();
    const { of } = await doctor(dir, {}, '--model', 'reviewer=anthropic/claude-haiku-4-5');
    expect(of('model').map(({ summary }) => summary)).toEqual([
      'spec, architect, tester, implementer: anthropic/claude-sonnet-4-6 answered.',
      'reviewer: anthropic/claude-haiku-4-5 answered.',
    ]);
    expect(calls).toHaveLength(2);
    expect((await doctor(dir, { ANTHROPIC_API_KEY: '' })).of('model')).toMatchObject([
      { status: 'fail', fix: expect.stringContaining('Set ANTHROPIC_API_KEY') },
    ]);
  });
});

test('a role that a person plays needs no model', async () => {
  const models = modelsFromEnvironment({}, { flags: [], hasTokenCap: false });
  const engine = { ...(await builtinFromEnvironment({}, models)), manual: ['spec' as const] };
  const { says } = await examineModels({ engine, models, policy: undefined, signal: new AbortController().signal });
  expect(says[0]).toEqual({ status: 'pass', summary: 'spec: A person plays, and needs no model.' });
  expect(says.slice(1)).toMatchObject([
    { status: 'fail', summary: 'architect, tester, implementer, reviewer: No model is set.' },
  ]);
});
