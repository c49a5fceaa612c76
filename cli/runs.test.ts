import type { RunEvent } from '../forge/model/events.js';
import { fileBookkeeper } from '../forge/runs/bookkeeper.js';
import type { BookedRun } from '../forge/runs/books.js';
import { ATTEMPT, bookedRun, call, used } from '../test/support/books.js';
import { forgegate, repositoryWith } from '../test/support/project.js';
import { tempDir } from '../test/support/temp.js';

const env = { HOME: tempDir() };
const here = repositoryWith({ 'src/a.js': '' });
const usage = used(1000, 10, { cachedTokens: 800 });
const runs = (cwd: string, ...args: string[]) => forgegate(cwd, ['runs', ...args], env);
const json = async (cwd: string, ...args: string[]) => JSON.parse((await runs(cwd, ...args, '--json')).stdout);
const timeless = (text: string) => text.replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g, 'TIME').replace(/ in \d+s/, '');

async function record(run: Partial<BookedRun>, events: RunEvent[], settled = true) {
  const books = await fileBookkeeper(env, {}).open(bookedRun({ place: here, ...run }));
  const allowance = await books.allowance(ATTEMPT);
  const reservation = await allowance.reserve(call(1000, 100));
  if (settled) await reservation.settle(usage);
  for (const event of events) books.record(event);
  await allowance.close();
  await books.close();
}

beforeAll(async () => {
  await record({ title: 'Double\u001b[2J is wrong' }, [
    { type: 'stage-started', stage: 'spec', role: 'spec' },
    { type: 'tool-call', tool: 'read_file', detail: 'src/\u001b[2Ja.js', ok: true, ms: 1 },
    {
      type: 'stage-sealed',
      stage: 'spec',
      role: 'spec',
      result: 'done',
      commit: 'abcdef012',
      subject: 'spec: A',
      usage,
    },
    { type: 'decided', decision: 'wait', about: 'spec', by: 'controller', reason: '' },
    { type: 'run-ended', outcome: 'needs-input', reason: 'Read the spec.\nThen approve it.', awaits: 'spec' },
  ]);
  await record({ id: 'run-b', name: '8-cut-short' }, [{ type: 'stage-started', stage: 'tests' }], false);
  await record({ id: 'run-c', name: '7-elsewhere', place: '/projects/other' }, []);
});

test('list shows this repository’s runs, from any of its folders, the latest first', async () => {
  expect(timeless((await runs(`${here}/src`, 'list')).stdout).split('\n')).toEqual([
    'Run                State               Stage   Cost  Last seen (UTC)',
    '8-cut-short        interrupted         tests  $2.00  TIME',
    '7-double-is-wrong  needs-input (spec)  spec   $1.10  TIME',
    '',
  ]);
});

test('list --all works anywhere, and without it a repository is needed', async () => {
  const listed = { version: 1, more: false, runs: [{ id: 'run-c' }, { id: 'run-b' }, { id: 'run-a', usage }] };
  expect(await json(tempDir(), 'list', '--all')).toMatchObject(listed);
  expect(await runs(tempDir(), 'list')).toMatchObject({ code: 2, stderr: expect.stringContaining('--all') });
});

test('show gives the state, what the run waits for, its stages, decisions and cost', async () => {
  expect(timeless((await runs(here, 'show', '7')).stdout)).toBe(`7-double-is-wrong: Double\ufffd[2J is wrong
State:       needs-input, at spec
Waits for:   approval of the spec
Branch:      forge/7-double-is-wrong
Pipeline:    full
Repository:  ${here}
Id:          run-a
Started:     TIME UTC
Last seen:   TIME UTC
Used:        1 step

Reason
  Read the spec.
  Then approve it.

Stages
  TIME  spec  done  abcdef0  spec: A

Decisions
  TIME  Waiting for approval of the spec

Cost
  Role         Model            Input  Cached input  Output   Cost
  implementer  anthropic/large    200           800      10  $1.10
`);
});

test('show takes the latest run by default, and says what was never settled', async () => {
  expect((await runs(here, 'show')).stdout).toMatch(
    /^8-cut-short.*start it again.*1 unanswered call can cost: \$2\.00/s,
  );
});

test('show gives every event when asked, as text or JSON', async () => {
  const [, events] = (await runs(here, 'show', '7', '--events')).stdout.split('\nEvents\n');
  expect(timeless(events ?? '')).toMatch(
    /^ {2}TIME {2}spec\n.*read_file src\/\ufffd\[2Ja\.js\n.*\n.*\n.*Ended as needs-input\n$/,
  );
  const shown = await json(here, 'show', '7-double-is-wrong');
  expect(shown).toMatchObject({ version: 1, state: 'needs-input', awaits: 'spec', stages: [{ commit: 'abcdef012' }] });
  expect(shown.events).toBeUndefined();
  expect((await json(here, 'show', '7', '--events')).events).toHaveLength(5);
});

test('show finds another repository’s run by its id alone', async () => {
  expect((await json(here, 'show', 'run-c')).name).toBe('7-elsewhere');
  expect(await runs(here, 'show', '7-elsewhere')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no record'),
  });
});

test('with no journal there is nothing to list', async () => {
  expect(await forgegate(here, ['runs'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No run is recorded'),
  });
});
