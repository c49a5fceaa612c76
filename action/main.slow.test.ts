import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { addEmptyCommits, pullFrom, runAction, runActionOnPull, shallowCheckout } from '../test/support/action.js';
import { addVersion, libraryIn, RIGHT } from '../test/support/capabilities.js';
import { type FakeGitHub, type FakeRepository, startFakeGitHub } from '../test/support/fake-github/index.js';
import { BUGGY_PROJECT, commit, git, moveBase, repositoryWith, testFile } from '../test/support/project.js';
import { FOLDER, POLICY, RUN, SPEC, sealRun, TASKS } from '../test/support/runs.js';
import { tempDir } from '../test/support/temp.js';

const BASE = { ...BUGGY_PROJECT, ...POLICY };
let github: FakeGitHub;
beforeAll(async () => {
  github = await startFakeGitHub();
});
afterAll(() => github.stop());

function changed(files: Record<string, string>): string {
  const dir = repositoryWith(BASE);
  commit(dir, files);
  return dir;
}

test('failures become annotations, outputs and a summary, in which their text stays text', async () => {
  const title = '@team <img src=x> | ##[add-mask]a';
  const output = String.raw`\n::set-output name=verdict::pass\n`;
  const tests = testFile(
    `for (let n = 0; n < 12; n++) test('${title} ' + n, () => { throw new Error('${output}'); });`,
  );
  const job = await runActionOnPull(github, await pullFrom(github, changed({ 'test/new.test.js': tests })), 1);

  expect([job.code, job.outputs.verdict, job.outputs.errors]).toEqual([1, 'fail', '12']);
  expect(job.commands).toHaveLength(10);
  expect(job.commands[0]).toMatch(/^::error title=done\/test-failed,file=test\/new\.test\.js,line=4::The test/);
  expect(job.commands[9]).toContain('3 more findings');
  expect(job.commands.filter((line) => !line.startsWith('::error') || line.includes('##['))).toEqual([]);
  expect(job.summary).toContain('FAIL (12 errors)');
  expect(job.summary).not.toMatch(/@team|<img/);
});

test('the bundle proves a capability that a pull request adds', async () => {
  const dir = repositoryWith(BASE);
  const { state, problems } = await addVersion(libraryIn(dir), RIGHT);
  expect({ state, problems }).toEqual({ state: 'trusted' });
  commit(dir, {});
  const job = await runActionOnPull(github, await pullFrom(github, dir), 1, { INPUT_GATES: 'done' });
  expect([job.code, job.summary]).toEqual([0, expect.stringContaining('2 capability versions proven')]);
});

test('a flood of long findings fits the limits, and each place says what it cut', async () => {
  const tests = testFile(
    "for (let n = 0; n < 120; n++) test('<😀'.repeat(700) + n, () => { throw new Error('😀'.repeat(3000)); });",
  );
  const repository = await pullFrom(github, changed({ 'test/new.test.js': tests }));
  const job = await runActionOnPull(github, repository, 1, { INPUT_GATES: 'done' });
  const errors = Number(job.outputs.errors);
  expect(errors).toBeGreaterThan(100);
  const messages = job.commands.map((line) => decodeURIComponent(line.slice(line.indexOf('::', 2) + 2)));
  expect(Math.max(...messages.map(({ length }) => length))).toBeLessThanOrEqual(4096);
  expect(messages[0]).toMatch(/Fix: .*cut for length/s);
  expect(messages.slice(9)).toEqual([expect.stringContaining(`${errors - 9} more findings`)]);
  expect(Buffer.byteLength(job.summary)).toBeLessThan(2 ** 20);
  expect(job.summary).toMatch(/and \d+ more, left out for length/);
  expect(job.outputs.summary?.length).toBeLessThan(2 ** 17 - 100);
});

test('with report-only the job stays green, and the outputs and the summary tell the truth', async () => {
  const repository = await pullFrom(github, changed({ 'src/double.js': 'export const double = () => 0;\n' }));
  const env = { 'INPUT_REPORT-ONLY': 'true' };
  const job = await runActionOnPull(github, repository, 1, env);
  expect([job.code, job.outputs.verdict, job.outputs.errors]).toEqual([0, 'fail', '1']);
  expect(job.summary).toMatch(/Report only.*FAIL/s);
  expect(job.commands).toEqual([expect.stringMatching(/^::warning title=done\/test-failed/)]);
  const undecided = await runActionOnPull(github, repository, 1, { ...env, INPUT_PATH: 'missing' });
  expect([undecided.code, undecided.outputs.verdict]).toEqual([0, 'error']);
});

test("the change's tests see neither the token nor the runner's files", async () => {
  const tests = testFile(
    "test('sees nothing', () => assert.deepEqual(Object.keys(process.env).filter((name) => /TOKEN|GITHUB_(OUTPUT|STEP)/.test(name)), []));",
  );
  const job = await runActionOnPull(github, await pullFrom(github, changed({ 'test/new.test.js': tests })), 1, {
    ACTIONS_RUNTIME_TOKEN: 'abc',
  });
  expect([job.code, job.verdict.gates[0]?.summary]).toEqual([0, '2 passed']);
});

test('the test merge is what runs, so a clash with the moved base shows', async () => {
  const dir = changed({ 'src/double.js': 'export const double = () => 4;\n' });
  moveBase(dir, { 'test/zero.test.js': testFile("test('adds', () => assert.equal(double(0), 2));") });
  expect((await runActionOnPull(github, await pullFrom(github, dir), 1)).verdict.gates[0]?.summary).toBe(
    '1 passed, 1 failed',
  );
});

test('a shallow checkout is deepened until every commit is seen', async () => {
  const dir = repositoryWith(BASE);
  commit(dir, { 'README.md': '' }, '--author', 'Forge Tester <tester@forgegate.invalid>');
  addEmptyCommits(dir, 40);
  const { code, verdict } = await runActionOnPull(github, await pullFrom(github, dir), 1, {
    INPUT_GATES: 'provenance',
  });
  expect([code, verdict.gates[0]?.summary]).toEqual([1, expect.stringMatching(/^41 commits/)]);
});

test('a run passes after a rebase that leaves its old base beyond the shallow history', async () => {
  const dir = await sealRun(repositoryWith(BASE));
  git(dir, 'switch', '--quiet', 'main');
  commit(dir, { 'README.md': '' });
  addEmptyCommits(dir, 40);
  git(dir, 'rebase', '--quiet', 'main', `forge/${RUN}`);
  moveBase(dir, { 'NEWS.md': '' });
  const job = await runActionOnPull(github, await pullFrom(github, dir), 1);
  expect([job.code, job.commands, job.verdict.evidence.runs[0]?.trust]).toEqual([0, [], 'verified']);
});

test('a run that was signed for another repository is refused', async () => {
  const dir = await sealRun(repositoryWith(BASE), { repository: { host: new URL(github.url).host, id: '1' } });
  const job = await runActionOnPull(github, await pullFrom(github, dir), 1, { INPUT_GATES: 'attestation' });
  expect([job.code, job.commands[0]]).toEqual([1, expect.stringContaining('another repository')]);
});

test('only a person with write access can waive, and the summary says who did', async () => {
  const repository = await pullFrom(github, changed({ [`${FOLDER}/spec.md`]: SPEC, [`${FOLDER}/tasks.md`]: TASKS }));
  repository.addUser('maintainer', 'write');
  repository.addUser('triager', 'triage');
  const run = () => runActionOnPull(github, repository, 1, { INPUT_STRICT: 'true' });
  const command = `/forge waive ${(await run()).verdict.gates[1]?.findings[0]?.id} tested by hand`;

  repository.addComment(1, 'triager', command);
  repository.addComment(1, 'maintainer', `Do not write this:\n${command}`);
  expect((await run()).code).toBe(1);
  repository.addComment(1, 'maintainer', command);
  const waived = await run();
  expect([waived.code, waived.summary]).toEqual([
    0,
    expect.stringContaining('**Waived by** maintainer (tested by hand)'),
  ]);
});

test('on a push, a squashed run keeps its signatures, and the rest is shown as not checked', async () => {
  const dir = await sealRun(repositoryWith(BASE));
  git(dir, 'switch', '--quiet', 'main');
  git(dir, 'merge', '--squash', `forge/${RUN}`);
  const event = { before: git(dir, 'rev-parse', 'HEAD'), after: commit(dir, {}) };
  const repository = await github.createRepository({ from: dir });
  const job = await runAction(github, repository, {
    event,
    workspace: await shallowCheckout(repository, 'main'),
    env: { GITHUB_EVENT_NAME: 'push' },
  });
  expect([job.code, job.summary]).toEqual([0, expect.stringMatching(/Not verified.*squashed/s)]);
  expect(job.summary).not.toContain('verified run');
});

describe('when it cannot decide, it fails with the reason and runs nothing', () => {
  const marker = join(tempDir(), 'ran');
  let repository: FakeRepository;
  beforeAll(async () => {
    repository = await pullFrom(
      github,
      changed({ 'test/new.test.cjs': `require('node:fs').writeFileSync(${JSON.stringify(marker)}, '');\n` }),
    );
  });

  test.each([
    ['pull_request_target', 'refs/pull/1/merge', { GITHUB_EVENT_NAME: 'pull_request_target' }, /secrets/],
    [
      'pull_request_target, even with report-only',
      'refs/pull/1/merge',
      { GITHUB_EVENT_NAME: 'pull_request_target', 'INPUT_REPORT-ONLY': 'true' },
      /^::error.*secrets/,
    ],
    ['a checkout of something else', 'main', {}, /neither this event's commit/],
    ['no checkout', 'main', { INPUT_PATH: 'missing' }, /actions\/checkout first/],
    ['an unknown gate', 'refs/pull/1/merge', { INPUT_GATES: 'done, nope' }, /"nope"/],
    ['a flag that is neither true nor false', 'main', { 'INPUT_REPORT-ONLY': 'yes' }, /`report-only` is "yes"/],
    ['an event with no change', 'main', { GITHUB_EVENT_NAME: 'schedule' }, /names no change/],
    ['a report that is none', 'refs/pull/1/merge', { INPUT_REPORT: '# PASS' }, /`summary` output/],
    ['a token that cannot fetch', 'refs/pull/1/merge', { INPUT_TOKEN: 'expired' }, /contents: read/],
  ])('%s', async (_, ref, env, message) => {
    const job = await runAction(github, repository, {
      event: await repository.pullRequestEvent(1),
      workspace: await shallowCheckout(repository, ref),
      env,
    });
    expect([job.code, job.outputs.verdict, job.commands, existsSync(marker)]).toEqual([
      2,
      'error',
      [expect.stringMatching(message)],
      false,
    ]);
  });
});
