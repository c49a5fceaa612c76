import { describeError } from '../model/errors.js';
import { parsePolicy } from './load.js';
import { DEFAULT_POLICY } from './schema.js';

function complaint(text: string): string {
  try {
    parsePolicy(text);
  } catch (error) {
    return describeError(error);
  }
  throw new Error('The policy was accepted.');
}

test.each([undefined, '', '# nothing yet\n', 'test:\n  # command: x\nkeys:\n'])('%p means the defaults', (text) => {
  expect(parsePolicy(text)).toEqual(DEFAULT_POLICY);
});

test('a BOM, CRLF and letter case change nothing, and `off` stays a word', () => {
  expect(parsePolicy('\uFEFFversion: 1\r\ngates:\r\n  trace: Off\r\n').gates).toEqual({ trace: 'off' });
});

test('keys read the same in any letter case, but names that the user chose keep theirs', () => {
  const text = [
    'gates: { trace: off }',
    'rules: { done/flaky: error }',
    'test: { timeoutMinutes: 5, packages: [{ root: Api }] }',
    'identities: { spec: { name: Ann, email: Ann@x.test } }',
    'checks: { Lint: Run, lint: run }',
  ].join('\n');
  const shouted = text.replace(/[\w/]+:/g, (key) => (/lint/i.test(key) ? key : key.toUpperCase()));
  expect(parsePolicy(shouted)).toEqual(parsePolicy(text));
  expect(parsePolicy(shouted).checks).toEqual({ Lint: 'Run', lint: 'run' });
});

test.each([
  ['gates:\n  done: error\n  Done: off\n', /line 3: `done` is given twice/],
  ['Gates:\n\n  DONE: maybe\n', /line 3: `gates.done`: expected one of/],
  ['version: 1\ngatez: {}\n', /line 2: unknown key `gatez`/],
  ['version: 1\ntest:\n  comand: x\n', /line 3: unknown key `test.comand`/],
  ['gates:\n  done: error\n  trcae: off\n', /line 3: unknown key `gates.trcae`/],
  ['rules:\n  done/nothing: off\n', /line 2: unknown key `rules.done\/nothing`/],
  ['gates:\n\n  done: maybe\n', /line 3: `gates.done`: expected one of/],
  ['keys:\n  - role: spec\n    key: nope\n', /line 3: `keys\[0\].key`: expected an Ed25519/],
  ['keys:\n  - role: spec\n', /line 2: `keys\[0\].key`/],
  ['version: 2\n', /line 1: `version`.*upgrade Forgegate/],
  ['gates: {}\ngates: {}\n', /line 2: `gates`: not valid YAML/],
  ['version: 1\ntest: a: b\n', /line 2: `test`: not valid YAML/],
  ['- a list\n', /line 1: the file must be a map/],
  ['test: *nowhere\n', /not valid YAML/],
])('%p is refused with its line and key', (text, expected) => {
  expect(complaint(text)).toMatch(expected);
});
