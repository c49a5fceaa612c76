import { PLAYER, used } from '../../test/support/books.js';
import type { RunEvent } from '../model/events.js';
import { liveProgress } from './live-progress.js';
import { noPaint } from './paint.js';

const { jest } = import.meta;
const ERASE_LINE = '\r\u001b[2K';
const STEP: RunEvent = { type: 'model-step', player: PLAYER, usage: used(1000, 20, { cachedTokens: 400 }), ms: 2500 };
const WAIT: RunEvent = {
  type: 'decided',
  decision: 'wait',
  by: 'controller',
  reason: '429',
  about: 'model',
  until: 'noon',
};

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function watch(width?: number) {
  let output = '';
  const err = (text: string) => {
    output += text;
  };
  const screen = () => output.split('\n').map((line) => line.split(ERASE_LINE).at(-1));
  return { ...liveProgress({ err, paint: noPaint, columns: () => width }), screen, output: () => output };
}

test('a terminal keeps one status line, with the stage, the time and the spend, below the events', () => {
  const { onEvent, stop, screen } = watch(80);
  onEvent({ type: 'stage-started', stage: 'tests', role: 'tester' });
  onEvent(STEP);
  onEvent(STEP);
  onEvent(WAIT);
  jest.advanceTimersByTime(61_000);
  expect(screen()).toEqual([
    'tests (tester)',
    "Waiting for the model's rate limit to end, until noon: 429",
    'tests, waiting | 1m 1s | $2.40, 2,040 tokens (800 cached)',
  ]);
  stop();
  expect([screen().at(-1), jest.getTimerCount()]).toEqual(['', 0]);
});

test('the status line never wraps', () => {
  const { onEvent, screen } = watch(20);
  onEvent(STEP);
  expect(screen().at(-1)).toHaveLength(19);
});

test('a pipe gets plain lines, and nothing while nothing happens', () => {
  const { onEvent, stop, output } = watch();
  onEvent({ type: 'run-started', run: '7-a', branch: 'forge/7-a', resumed: true });
  onEvent({ type: 'decided', decision: 'approve', about: 'spec', by: 'maintainer', reason: 'Clear enough' });
  onEvent(STEP);
  jest.advanceTimersByTime(5000);
  onEvent({ type: 'run-ended', outcome: 'ready', reason: 'Verify passed.' });
  stop();
  expect(output().split('\n')).toEqual([
    'Resuming forge/7-a',
    'approve spec, by maintainer: Clear enough',
    '  anthropic/large: $1.20, 1,020 tokens (400 cached), 2s',
    'Ended as ready | 5s | $1.20, 1,020 tokens (400 cached) | since resuming',
    '',
  ]);
});

test('text from a model cannot steer the terminal or pose as a line of ours', () => {
  const text = 'a\u001b]0;title\u0007\u009b2J\r\nverify\u202e';
  const { onEvent, output } = watch();
  const events: RunEvent[] = [
    { type: 'run-started', run: text, branch: text, resumed: false },
    { type: 'command', purpose: 'test', command: text },
    { type: 'notice', text },
    { type: 'tool-call', tool: text, detail: text, ok: false, ms: 1 },
    { ...STEP, player: { ...PLAYER, model: text } },
    { type: 'stage-rejected', stage: 'spec', reason: text },
    {
      type: 'stage-sealed',
      stage: 'spec',
      role: 'spec',
      result: 'done',
      commit: 'c',
      subject: text,
      usage: used(1, 1),
    },
    { type: 'decided', decision: 'dispute', by: text, reason: text },
    { ...WAIT, until: text },
  ];
  for (const event of events) onEvent(event);
  expect(output().match(/verify/g)).toHaveLength(11);
  expect(output()).not.toMatch(/[^\P{Cc}\n]|\u202e|^verify/mu);
});
