import { ISSUE, startTestApp, type TestApp } from '../../test/support/app.js';
import { eventually } from '../../test/support/fake-github/fixtures.js';
import { HONEST, scriptWith, session, submit, write } from '../../test/support/pipeline.js';
import { testFile } from '../../test/support/project.js';
import { FOLDER } from '../../test/support/runs.js';
import { visitor } from '../../test/support/visitor.js';

const BRANCH = 'forge/7-double-is-wrong';
let app: TestApp;
beforeAll(async () => {
  app = await startTestApp();
});
afterAll(() => app.stop());

let people = 0;

/** A new repository, and a maintainer of it alone, signed in. */
async function desk(pipeline = '') {
  const repository = await app.repository(pipeline);
  const login = `keeper${++people}`;
  repository.addUser(login, 'write');
  const browser = visitor(app.url());
  await browser.signIn(login);
  const run = async () =>
    browser.get(`/runs/${(await eventually(async () => (await browser.get('/runs')).runs[0])).id}`);
  const decide = async (action: string, reason?: string) =>
    browser.send('POST', `/runs/${(await run()).id}/decisions`, { action, reason });
  const start = (more = {}) =>
    browser.send('POST', '/runs', { repository: repository.fullName, issue: ISSUE, ...more });
  const queue = async () => (await browser.get('/runs?state=queue')).runs.length;
  const evidence = async () => browser.get(`/runs/${(await run()).id}/evidence`);
  return { repository, login, browser, run, decide, start, queue, evidence };
}

test('a run is started on the text that was read, approved and merged, and its evidence outlasts its branch', async () => {
  const { repository, login, browser, run, decide, start, queue, evidence } = await desk('approve: [spec]');
  const minus = testFile("test('AC-7.1 minus', () => assert.equal(double(-1), -2));");
  app.cast(
    scriptWith(
      session(
        'tester',
        [],
        [write('test/three.test.js', testFile('// AC-7.1', "test('three', () => assert.equal(double(3), 6));"))],
      ),
      session('implementer', [write('src/double.js', 'export const double = (n) => Math.abs(n) * 2;\n')]),
      session('reviewer', [
        write('test/minus.test.js', minus),
        write(`${FOLDER}/review-1.md`, '- F-1 (P1): It loses the sign.\n  test: `AC-7.1 minus`\n'),
      ]),
      session('implementer', HONEST.implementer),
      session('reviewer', [write(`${FOLDER}/review-2.md`, '- F-1 (P3): It could use a comment.\n')]),
    ),
  );
  const read = () => browser.get(`/issue?repository=${repository.fullName}&issue=${ISSUE}`);
  const { digest } = await read();
  await repository.edit(ISSUE, 'stranger', { body: 'double(3) gives 5, alas.' });
  expect((await start({ digest })).body.error.message).toContain('has been edited');
  expect((await start({ issue: 99 })).body.error.message).toContain('has no issue 99');
  expect((await start({ digest: (await read()).digest, pipeline: 'full' })).status).toBe(202);
  await app.idle();
  expect([await queue(), repository.issue(ISSUE).labels, (await decide('retry')).status]).toEqual([1, ['forge'], 409]);

  await decide('approve', 'It reads well');
  await app.idle();
  const { pull, state } = await run();
  expect([state, await queue()]).toEqual(['ready', 0]);
  const [chain] = (await evidence()).chains;
  expect(chain).toMatchObject({
    trust: 'verified',
    finished: true,
    caveats: [],
    issue: expect.stringContaining('alas'),
  });
  expect(chain.links.find(({ step }) => step === 'approve')).toMatchObject({ by: login, reason: 'It reads well' });
  expect(chain.criteria[0].tests).toEqual(
    ['three', 'AC-7.1 minus'].map((title) => ({ title, before: 'red', after: 'passed' })),
  );
  expect(chain.reviews[0].fix).toBe(await repository.git('rev-parse', `${BRANCH}~2`));

  expect((await browser.get('/audit')).entries.map(({ via, action }) => `${via}: ${action}`).reverse()).toEqual([
    'web: ask to start',
    'ledger: start',
    'web: ask to approve',
    'ledger: approve spec',
  ]);
  expect(await browser.get('/quality')).toMatchObject({
    outcomes: [{ outcome: 'ready', runs: 1 }],
    repairs: [{ rounds: 1, runs: 1 }],
    caught: [
      { priority: 'P1', proven: 1, unproven: 0 },
      { priority: 'P3', proven: 0, unproven: 1 },
    ],
    latest: [{ text: 'It loses the sign.', repository: repository.fullName }],
  });
  const { byRole, byDay, budgets } = await browser.get('/spend?days=2');
  expect([byRole.find(({ name }) => name === 'tester').calls, byDay.map(({ calls }) => calls), budgets.day]).toEqual([
    2,
    [0, 8],
    { usd: 25 },
  ]);

  await repository.merge(pull, { method: 'squash' });
  await repository.git('update-ref', '-d', `refs/heads/${BRANCH}`);
  expect((await evidence()).chains).toEqual([chain]);
});

test('a rejection ends the run with its reason, and a retry and a revision set it going again', async () => {
  const { repository, run, decide, start } = await desk('approve: [spec]');
  const roles = app.cast(scriptWith(session('spec', HONEST.spec), session('spec', [])));
  await start();
  await app.idle();
  await decide('reject', 'Not <b>this</b>');
  await app.idle();
  expect(await run()).toMatchObject({ state: 'cancelled', reason: 'Rejected: Not <b>this</b>' });

  await decide('retry');
  await app.idle();
  await decide('revise', 'Mind the zero');
  await app.idle();
  expect(roles.briefs.at(-1)).toEqual(['spec', expect.stringContaining('Mind the zero')]);
  expect(await repository.steps()).toEqual(expect.arrayContaining(['cancelled', 'retry', 'revise']));
});

test('a live run is cancelled, and a branch that was cut back is refused', async () => {
  const { repository, run, decide, start, evidence } = await desk();
  const roles = app.cast();
  roles.hold('implementer');
  await start();
  await roles.reached('implementer');
  expect(await run()).toMatchObject({ state: 'running', actions: ['cancel'] });
  await decide('cancel');
  await app.idle();
  expect([(await run()).state, (await repository.steps()).at(-1)]).toEqual(['cancelled', 'cancelled']);

  await repository.push(BRANCH, { 'src/extra.js': 'export {};\n' });
  expect((await evidence()).chains[0].caveats).toEqual([expect.stringContaining('No link covers')]);
  await repository.git('update-ref', `refs/heads/${BRANCH}`, `${BRANCH}~3`);
  expect((await evidence()).chains[0]).toMatchObject({ trust: 'refused', criteria: [] });
});

test('a run stays cancelled when its worker stops only after the cancel is recorded', async () => {
  const { run, decide, start } = await desk();
  const roles = app.cast();
  const release = roles.hold('implementer', { slowToStop: true });
  await start();
  await roles.reached('implementer');
  await decide('cancel', 'Wrong issue');
  await app.judged();
  release();
  await app.idle();
  expect(await run()).toMatchObject({ state: 'cancelled', reason: 'Wrong issue' });
});

test('a stop leaves the queue when it is dismissed or its issue is closed, and returns when it stops again', async () => {
  const { repository, browser, decide, start, queue } = await desk();
  const asking = { role: 'spec', replies: [{ calls: [submit('needs-input', 'Which one?')] }] };
  app.cast(scriptWith(asking, asking));
  await start();
  await app.idle();
  await decide('dismiss');
  expect(await queue()).toBe(0);
  await decide('retry', 'The first');
  await app.idle();
  expect(await queue()).toBe(1);

  await repository.close(ISSUE, 'maintainer');
  await app.idle();
  expect([await queue(), (await decide('retry')).body.error.message]).toEqual([
    0,
    expect.stringContaining('is closed'),
  ]);
  expect((await browser.get('/audit')).entries[0].action).toBe('could not retry');
});
