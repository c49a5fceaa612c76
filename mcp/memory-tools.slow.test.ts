import { join } from 'node:path';
import {
  DOUBLE_SPACE,
  INTENT,
  MILD,
  NAIVE,
  NAME,
  OTHER_MILD,
  OUTLINE,
  RIGHT,
  reviews,
  writes,
} from '../test/support/capabilities.js';
import { connect } from '../test/support/mcp-client.js';
import { startMockModel } from '../test/support/mock-model.js';
import { forgegate, moveBase, repositoryWith } from '../test/support/project.js';
import { tempDir } from '../test/support/temp.js';

test('two servers with a client each: forge, approve, reuse, quarantine, repair, reuse', async () => {
  const model = await startMockModel({
    version: 1,
    sessions: [writes(NAIVE), reviews(MILD), writes(RIGHT), reviews(OTHER_MILD)],
  });
  const [dir, home] = [repositoryWith({ 'a.txt': '' }), { HOME: tempDir() }];
  const cli = (...args: string[]) => forgegate(dir, args, home);
  try {
    await cli('capabilities', 'run', 'redact-personal-data');
    const { signer } = JSON.parse(
      (await cli('capabilities', 'export', 'redact-personal-data', '--json', '--out', tempDir())).stdout,
    );
    moveBase(dir, {
      '.github/forge.yml': `keys: [{ role: any, name: ada, key: "${signer}" }]\ncapabilities: { approvers: [ada] }`,
    });
    const [first, second] = await Promise.all([connect(dir, { ...model.env.anthropic, ...home }), connect(dir)]);
    const ask = async (client, payload: string) =>
      (await client.call('capability_request', { intent: INTENT, payload })).json;
    const approve = async () =>
      expect(await cli('capabilities', 'approve', NAME, '--reason', 'Read it')).toMatchObject({ code: 0 });

    expect(await second.call('capability_request', { intent: INTENT })).toMatchObject({
      isError: true,
      text: expect.stringContaining('No engine is set up'),
    });
    expect(await ask(first, 'a b')).toMatchObject({ outcome: 'in-review' });
    expect(await ask(second, 'a b')).not.toHaveProperty('result');
    await approve();
    expect([await ask(second, 'a  b'), await ask(first, 'a b')]).toMatchObject([
      { outcome: 'reused', result: 3 },
      { outcome: 'reused', result: 2 },
    ]);
    expect(model.requests).toHaveLength(2);

    expect((await second.call('capability_report', { name: NAME, case: DOUBLE_SPACE })).json).toMatchObject({
      outcome: 'quarantined',
    });
    expect(
      (await first.call('capability_request', { intent: INTENT, payload: 'a b', build: false })).json,
    ).toMatchObject({ outcome: 'quarantined' });
    expect(await ask(first, 'a  b')).toMatchObject({ outcome: 'in-review', capability: { number: 2 } });
    await approve();
    expect(await ask(second, 'a  b')).toMatchObject({ outcome: 'reused', result: 2 });
    expect((await second.call('capabilities', { name: NAME })).json).toMatchObject({
      versions: [{ state: 'quarantined' }, { state: 'trusted', parent: 1 }],
      events: [{ kind: 'approve', by: 'ada' }, { kind: 'quarantine' }, { kind: 'approve' }],
    });
    const { runs } = JSON.parse((await cli('runs', 'list', '--json')).stdout);
    expect(runs).toMatchObject([1, 2].map(() => ({ name: NAME, pipeline: 'capability', state: 'ready', steps: 2 })));
    expect(await cli('runs', 'show')).toMatchObject({ code: 0, stdout: expect.stringContaining('reviewer') });
  } finally {
    await model.close();
  }
});

test('with no engine, one agent submits and another challenges, and the export is a valid skill', async () => {
  const dir = repositoryWith({ 'a.txt': '' });
  const [first, second] = await Promise.all([connect(dir), connect(dir)]);
  expect((await first.call('capability_submit', { ...OUTLINE, name: NAME, source: RIGHT })).json).toMatchObject({
    outcome: 'candidate',
  });
  expect(await first.call('capability_challenge', { name: NAME, cases: MILD })).toMatchObject({ isError: true });
  await second.call('capability_challenge', { name: NAME, cases: MILD });
  expect((await first.call('capability_request', { intent: NAME, payload: 'a b' })).json).toMatchObject({ result: 2 });
  const out = tempDir();
  await forgegate(dir, ['capabilities', 'export', NAME, '--out', out], { HOME: tempDir() });
  expect(await forgegate(dir, ['skills', 'check', '--strict', join(out, NAME)])).toMatchObject({ code: 0 });
});

test('two processes that ask at once pay for one build', async () => {
  const model = await startMockModel({ version: 1, sessions: [writes(RIGHT), reviews(MILD)] });
  const dir = repositoryWith({ 'a.txt': '' });
  const clients = await Promise.all([connect(dir, model.env.anthropic), connect(dir, model.env.anthropic)]);
  const answers = await Promise.all(
    clients.map(({ call }) => call('capability_request', { intent: INTENT, payload: 'a' })),
  );
  await model.close();
  expect(answers.map(({ json }) => json?.outcome).sort()).toEqual(['built', 'reused']);
  expect(model.requests).toHaveLength(2);
});
