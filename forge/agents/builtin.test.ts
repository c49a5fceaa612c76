import { setImmediate as tick } from 'node:timers/promises';
import * as z from 'zod';
import { assignment, submit, testerScript } from '../../test/support/assignment.js';
import type { Reply } from '../../test/support/mock-wire.js';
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

test('the step limit covers a stage and its repairs together', async () => {
  const script = testerScript({ calls: [submit()] }, { calls: [note('a')] }, { calls: [submit()] });
  const session = scriptedEngine(script, { steps: 2, tokens: 1000 }).open(assignment([noteTool()]));
  expect((await session.work()).status).toBe('done');
  expect(await session.work('Again.')).toEqual({ status: 'over-budget', summary: expect.stringContaining('2 steps') });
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
