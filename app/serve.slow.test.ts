import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { stringify } from 'yaml';
import type { Script } from '../forge/agents/scripted.js';
import { operatorKeyring } from '../forge/ledger/keys.js';
import { packageFile } from '../forge/model/assets.js';
import { type AgentRole, ROLES } from '../forge/model/roles.js';
import { eventually, gitFolder } from '../test/support/fake-github/fixtures.js';
import { type FakeGitHub, startFakeGitHub } from '../test/support/fake-github/index.js';
import { type MockModel, startMockModel } from '../test/support/mock-model.js';
import { tempDir } from '../test/support/temp.js';

const SECRET = '5f'.repeat(32);
const RUN = '.forge/runs/1-double-is-wrong';
const IMPORTS =
  "import assert from 'node:assert';\nimport test from 'node:test';\nimport { double } from '../src/double.js';\n";

const PROJECT = {
  'package.json': JSON.stringify({ name: 'numbers', type: 'module', scripts: { test: 'node --test' } }),
  'src/double.js': 'export const double = (n) => n + 2;\n',
  'test/two.test.js': `${IMPORTS}test('doubles two', () => assert.equal(double(2), 4));\n`,
  '.github/forge.yml': stringify({
    keys: ROLES.map((role) => ({ role, key: operatorKeyring(SECRET).signer(role).publicKey })),
  }),
};

function session(role: AgentRole, files: Record<string, string>): Script['sessions'][number] {
  const writes = Object.entries(files).map(([path, content]) => ({ tool: 'write_file', input: { path, content } }));
  const submit = { tool: 'submit', input: { status: 'done', summary: `Do the ${role}'s part` } };
  return { role, replies: [{ calls: [...writes, submit] }] };
}

const implementer = session('implementer', { 'src/double.js': 'export const double = (n) => n * 2;\n' });
const SCRIPT: Script = {
  version: 1,
  sessions: [
    session('spec', { [`${RUN}/spec.md`]: '- AC-1: WHEN given a number THE SYSTEM SHALL return twice that number.\n' }),
    session('architect', { [`${RUN}/design.md`]: 'Multiply.\n', [`${RUN}/tasks.md`]: '- [ ] T-1: Multiply (AC-1)\n' }),
    session('tester', {
      'test/three.test.js': `${IMPORTS}test('AC-1.1 doubles three', () => assert.equal(double(3), 6));\n`,
    }),
    // The first two are cut short, by a kill and by a stop.
    ...[implementer, implementer, implementer],
    session('reviewer', { [`${RUN}/review-1.md`]: 'Nothing found.\n' }),
  ],
};

const ENTRY = `
  import { serve } from './app/serve.js';
  const service = await serve({ env: process.env, port: 0, sandbox: false });
  process.once('SIGTERM', () => service.stop());
  process.send(service.url, () => process.disconnect());
`;

const root = dirname(packageFile('app.yml'));
// Two levels below the package's root, from where the bundle finds both its dependencies and its files.
const bundleDir = mkdtempSync(join(root, 'node_modules', '.forgegate-serve-'));
const children: ChildProcess[] = [];
let github: FakeGitHub;
let model: MockModel;

afterAll(async () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(bundleDir, { recursive: true, force: true });
  await Promise.all([github?.stop(), model?.close()]);
});

async function startServer(home: string): Promise<ChildProcess> {
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: tempDir(), FORGEGATE_SECRET: SECRET, LOG_LEVEL: 'error' };
  const child = spawn(process.execPath, [join(bundleDir, 'serve.mjs')], {
    cwd: tempDir(),
    env: { ...env, ...github.env, ...model.env.anthropic },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  children.push(child);
  const [url] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  github.deliverTo(url);
  return child;
}

async function end(child: ChildProcess, signal: NodeJS.Signals): Promise<number | null> {
  child.kill(signal);
  const [code] = await once(child, 'exit');
  return code;
}

test('a run survives a kill and a stop of the server, and no finished stage is paid for twice', async () => {
  const outfile = join(bundleDir, 'serve.mjs');
  const stdin = { contents: ENTRY, resolveDir: root };
  await build({ stdin, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
  const asked = (): string[] => model.requests.map(({ role }) => role);
  const implementations = (): number => asked().filter((role) => role === 'implementer').length;
  model = await startMockModel(SCRIPT, {
    beforeReply: ({ role }) =>
      role === 'implementer' && implementations() < 3 ? new Promise(() => undefined) : undefined,
  });
  github = await startFakeGitHub();
  const repository = await github.createRepository({ from: await gitFolder(PROJECT) });
  repository.addUser('maintainer', 'write');
  const issue = repository.openIssue({ title: 'Double is wrong', body: 'double(3) gives 5.' });
  const home = tempDir();

  const killed = await startServer(home);
  const { guid } = await repository.label(issue, 'forge', 'maintainer');
  await eventually(() => implementations() === 1);
  await end(killed, 'SIGKILL');

  const stopped = await startServer(home);
  await eventually(() => implementations() === 2);
  expect(await end(stopped, 'SIGTERM')).toBe(0);
  expect(repository.comments(issue)[0]?.body).toContain('interrupted');

  const last = await startServer(home);
  await github.redeliver(guid);
  const status = await eventually(() => repository.comments(issue).find(({ body }) => body.includes('**Next:**')));
  expect(await end(last, 'SIGTERM')).toBe(0);

  expect(status.body).toMatch(/ready for review.*\| spec \|.*\| design \|.*RED.*GREEN.*\| review \|.*\| verify \|/s);
  expect(repository.comments(issue)).toHaveLength(1);
  expect(repository.pulls()).toMatchObject([{ head: 'forge/1-double-is-wrong', draft: false }]);
  expect(asked()).toEqual(SCRIPT.sessions.map(({ role }) => role));
});
