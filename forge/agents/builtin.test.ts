import { setImmediate as tick } from 'node:timers/promises';
import * as z from 'zod';
import { allowance, assignment, submit, testerScript } from '../../test/support/assignment.js';
import type { Reply } from '../../test/support/mock-wire.js';
import { AGENT_ROLES } from '../model/roles.js';
import { NO_USAGE } from '../model/usage.js';
import type { Tool } from './engine.js';
import { scriptedEngine } from './scripted.js';
import { defineTool } from './tools/define.js';

function noteTool(log: string[] = []): Tool {
  return defineTool({
    name: 'note',
    description: 'Takes a note.',
    input: z.object({ text: z.string() }),
    detail: ({ text }) => text,
    async run({ text }) {
      log.push(`start ${text}`);
      await tick();
      if (text === 'throw') throw new Error('No room.');
      log.push(`end ${text}`);
      return 'Noted.';
    },
  });
}

const note = (text: unknown): Reply['calls'][number] => ({ tool: 'note', input: { text } });
const TALK: Reply = { text: 'All done!', calls: [] };

test("runs a reply's calls one after another, and none after submit", async () => {
  const log: string[] = [];
  const engine = scriptedEngine(testerScript({ calls: [note('a'), note('b'), submit(), note('c')] }));
  expect(await engine.open(assignment([noteTool(log)])).work()).toEqual({ status: 'done', summary: 'Finish' });
  expect(log).toEqual(['start a', 'end a', 'start b', 'end b']);
});

test('goes on after bad input, an unknown tool and a tool that throws, and reports each', async () => {
  const log: string[] = [];
  const given = assignment([noteTool(log)]);
  const calls = [note(7), { tool: 'toString', input: {} }, note('throw'), submit('I win', 'over-budget'), submit(' ')];
  const engine = scriptedEngine(testerScript({ calls }, { calls: [submit('Which API?', 'needs-input')] }));

  expect(await engine.open(given).work()).toEqual({ status: 'needs-input', summary: 'Which API?' });
  expect(log).toEqual(['start throw']);
  expect(given.events).toMatchObject([
    { type: 'model-step', usage: NO_USAGE },
    { type: 'tool-call', tool: 'note', detail: '', ok: false },
    { type: 'tool-call', tool: 'toString', detail: '', ok: false },
    { type: 'tool-call', tool: 'note', detail: 'throw', ok: false },
    { type: 'tool-call', tool: 'submit', detail: '', ok: false },
    { type: 'tool-call', tool: 'submit', detail: '', ok: false },
    { type: 'model-step', usage: NO_USAGE },
    { type: 'tool-call', tool: 'submit', detail: 'needs-input', ok: true },
  ]);
});

test('runs a bounded number of calls from one reply', async () => {
  const log: string[] = [];
  const engine = scriptedEngine(testerScript({ calls: Array(60).fill(note('a')) }, { calls: [submit()] }));
  await engine.open(assignment([noteTool(log)])).work();
  expect(log.filter((line) => line === 'end a')).toHaveLength(50);
});

test('nudges a model that only talks, afresh after each tool call', async () => {
  const engine = scriptedEngine(testerScript(TALK, TALK, { calls: [note('a')] }, TALK, TALK, { calls: [submit()] }));
  expect((await engine.open(assignment([noteTool()])).work()).status).toBe('done');
});

test('words alone never count as done', async () => {
  const engine = scriptedEngine(testerScript(TALK, TALK, TALK, { calls: [submit()] }));
  expect(await engine.open(assignment()).work()).toEqual({
    status: 'failed',
    summary: expect.stringContaining('3 times in a row without calling a tool'),
  });
});

test('the reply that ends the work with no call is shown, on one line and cut short', async () => {
  const unparsed = { text: `<tool_call>\n[{"name": "note"}]${' and on'.repeat(100)}`, calls: [] };
  const given = assignment();
  await scriptedEngine(testerScript(TALK, TALK, unparsed))
    .open(given)
    .work();
  expect(given.events.filter(({ type }) => type === 'notice')).toEqual([
    { type: 'notice', text: expect.stringMatching(/only text: <tool_call> \[\{"name": "note"\}\].{269}…$/) },
  ]);
});

test("a scripted model's steps are reserved too, in a stage and its repairs together", async () => {
  const endless = Array.from({ length: 99 }, (_, n) => ({ calls: [note(`${n}`)] }));
  const given = { ...assignment([noteTool()]), allowance: allowance({ steps: 4 }) };
  const session = scriptedEngine(testerScript({ calls: [submit()] }, ...endless)).open(given);
  expect((await session.work()).status).toBe('done');
  expect(await session.work('Again.')).toEqual({ status: 'over-budget', summary: 'The cap of 4 steps is reached.' });
  expect(given.allowance.booked.map(({ call, end }) => [call.inputTokens, call.worstCost(0, 0), end])).toEqual(
    Array(4).fill([0, 0, NO_USAGE]),
  );
});

test.each(AGENT_ROLES)('a dispute by the %s role', async (role) => {
  const replies = [{ calls: [submit('AC-1 expects 5', 'dispute')] }, { calls: [submit()] }];
  const session = scriptedEngine({ version: 1, sessions: [{ role, replies }] }).open(assignment([], role));
  expect((await session.work()).status).toBe(role === 'implementer' ? 'dispute' : 'done');
});

describe('a model that gets nowhere', () => {
  async function play(replies: Reply[], tool = noteTool()) {
    const given = { ...assignment([tool]), allowance: allowance() };
    const ending = await scriptedEngine(testerScript(...replies, { calls: [submit()] }))
      .open(given)
      .work();
    return { ...ending, steps: given.allowance.booked.length };
  }
  const notes = (texts: string): Reply[] => [...texts].map((text) => ({ calls: [note(text)] }));
  const answering = (answer: (n: number) => string): Tool => {
    let n = 0;
    return { ...noteTool(), run: async () => answer(++n) };
  };

  test.each([
    ['a'.repeat(30), 5, /5 times: note a\./],
    [`xy${'ab'.repeat(30)}`, 12, /5 times: note a, note b\./],
    ['aab'.repeat(30), 15, /note a, note a, note b\./],
  ])('is stopped in the loop %s', async (texts, steps, summary) => {
    expect(await play(notes(texts))).toEqual({ status: 'blocked', summary: expect.stringMatching(summary), steps });
  });

  test('cannot hide a loop behind talk, the order of keys, or timings', async () => {
    const calls = [
      { text: 'a', n: 1 },
      { n: 1, text: 'a' },
    ].map((input) => ({ calls: [{ tool: 'note', input }] }));
    const replies = Array(9)
      .fill([...calls, TALK])
      .flat();
    expect(
      await play(
        replies,
        answering((n) => `1 failed in ${n}.5s`),
      ),
    ).toMatchObject({ status: 'blocked', steps: 7 });
  });

  test('is in no loop when results change, when it heeds the warning, or when it tests between edits', async () => {
    expect(
      (
        await play(
          notes('a'.repeat(20)),
          answering((n) => `${n} left`),
        )
      ).status,
    ).toBe('done');
    expect((await play(notes('aaaabaaaa'))).status).toBe('done');
    expect((await play(notes('tatbtctdtetftgt'))).status).toBe('done');
  });

  test('fails after five replies in which nothing could be run, however they vary', async () => {
    const unknown = (tool: string): Reply => ({ calls: [{ tool, input: {} }] });
    expect(await play([unknown('a'), TALK, { calls: [note(1)] }, { calls: [] }, unknown('b')])).toEqual({
      status: 'failed',
      summary: expect.stringContaining('5 times in a row without a call that could be run (There is no tool b.'),
      steps: 5,
    });
  });
});

test('an abort rejects, and no further call runs', async () => {
  const log: string[] = [];
  const controller = new AbortController();
  const session = scriptedEngine(testerScript({ calls: [note('a'), note('b'), submit()] })).open({
    ...assignment([noteTool(log)]),
    signal: controller.signal,
    onEvent: ({ type }) => type === 'tool-call' && controller.abort(new Error('cancelled')),
  });
  await expect(session.work()).rejects.toThrow('cancelled');
  expect(log).toEqual(['start a', 'end a']);
});
