import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { eventually, gitFolder } from '../test/support/fake-github/fixtures.js';
import { type FakeGitHub, startFakeGitHub } from '../test/support/fake-github/index.js';
import { type MockModel, startMockModel } from '../test/support/mock-model.js';
import { HONEST, session } from '../test/support/pipeline.js';
import { BUGGY_PROJECT } from '../test/support/project.js';
import { POLICY } from '../test/support/runs.js';
import { spawnServe } from '../test/support/story.js';
import { tempDir } from '../test/support/temp.js';

// The first two implementers are cut short, by a kill and by a stop.
const ROLES = ['spec', 'architect', 'tester', 'implementer', 'implementer', 'implementer', 'reviewer'] as const;

const children: ChildProcess[] = [];
let github: FakeGitHub;
let model: MockModel;

afterAll(async () => {
  for (const child of children) child.kill('SIGKILL');
  await Promise.all([github?.stop(), model?.close()]);
});

async function startServer(home: string): Promise<ChildProcess> {
  const { server, url } = spawnServe(['--no-sandbox'], { HOME: home, ...github.env, ...model.env.anthropic });
  children.push(server);
  github.deliverTo(await url);
  return server;
}

async function end(child: ChildProcess, signal: NodeJS.Signals): Promise<number | null> {
  child.kill(signal);
  const [code] = await once(child, 'exit');
  return code;
}

test('a run survives a kill and a stop of the server, and no finished stage is paid for twice', async () => {
  const asked = (): string[] => model.requests.map(({ role }) => role);
  const implementations = (): number => asked().filter((role) => role === 'implementer').length;
  model = await startMockModel(
    { version: 1, sessions: ROLES.map((role) => session(role, HONEST[role])) },
    {
      beforeReply: ({ role }) =>
        role === 'implementer' && implementations() < 3 ? new Promise(() => undefined) : undefined,
    },
  );
  github = await startFakeGitHub();
  const repository = await github.createRepository({ from: await gitFolder({ ...BUGGY_PROJECT, ...POLICY }) });
  repository.addUser('maintainer', 'write');
  while (repository.openIssue({ title: 'Another issue' }) < 6);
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
  expect(repository.pulls()).toMatchObject([{ head: 'forge/7-double-is-wrong', draft: false }]);
  expect(asked()).toEqual(ROLES);
});
