import { assignment, builtinOn } from '../../test/support/assignment.js';
import { startMockModel } from '../../test/support/mock-model.js';
import { ForgeError } from '../model/errors.js';
import { NO_USAGE } from '../model/usage.js';
import type { Engine } from './engine.js';
import { readScript, scriptedEngine } from './scripted.js';

const script = readScript(`
version: 1
sessions:
  - role: implementer
    replies: [{ calls: [{ tool: submit, input: { status: done, summary: first fix } }] }]
  - role: reviewer
    replies:
      - text: Thinking.
      - calls: [{ tool: submit, input: { status: done, summary: review } }]
  - role: implementer
    replies: [{ calls: [{ tool: submit, input: { status: done, summary: second fix } }] }]
`);

async function expectSessionsInOrder(engine: Engine): Promise<void> {
  const summaries: string[] = [];
  for (const role of ['reviewer', 'implementer', 'implementer', 'implementer'] as const) {
    summaries.push((await engine.open(assignment([], role)).work()).summary);
  }
  expect(summaries).toEqual(['review', 'first fix', 'second fix', expect.stringContaining('ran out of replies')]);
}

test("a role's n-th session plays its n-th entry", () => expectSessionsInOrder(scriptedEngine(script)));

test('the mock server plays a script in the same order', async () => {
  const mock = await startMockModel(script);
  await expectSessionsInOrder(await builtinOn(mock.env.compatible)).finally(mock.close);
});

test('is labelled as scripted, costs nothing, and fails when its replies run out', async () => {
  const session = scriptedEngine(script).open(assignment([], 'implementer'));
  await session.work();
  expect(await session.work('Again.')).toEqual({
    status: 'failed',
    summary: expect.stringContaining("ran out of replies: the implementer role's session 1 has 1"),
  });
  expect(session.player.scripted).toBe(true);
  expect(session.usage()).toEqual(NO_USAGE);
});

test.each([
  ['sessions: [', /not valid YAML.*line 1/],
  ['', /top level/],
  ['{ version: 2, sessions: [] }', /version/],
  ['{ version: 1, sessions: [{ role: verifier, replies: [] }] }', /sessions\[0\]\.role/],
  ['{ version: 1, sessions: [{ role: spec, replies: [{ call: [] }] }] }', /replies\[0\].*"call"/],
])('refuses %j and says where', (text, message) => {
  expect(() => readScript(text)).toThrow(ForgeError);
  expect(() => readScript(text)).toThrow(message);
});
