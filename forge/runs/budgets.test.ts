import { readFileSync } from 'node:fs';
import { packageFile } from '../model/assets.js';
import { DEFAULT_BUDGETS, operatorBudgets } from './budgets.js';

test('nothing set is no cap of the operator’s own, and no token cap', () => {
  const env = { FORGEGATE_BUDGET: ' ', FORGEGATE_MAX_STEPS: '', FORGEGATE_MAX_TOKENS: '' };
  expect(operatorBudgets(env)).toEqual({ budgets: {}, hasTokenCap: false });
});

test('flags go before variables, and the setting for one cap before the list', () => {
  const env = { FORGEGATE_BUDGET: 'run.usd=5, day.usd = 2.50,stage.steps=1,stage.tokens=1', FORGEGATE_MAX_STEPS: '2' };
  expect(operatorBudgets(env).budgets).toEqual({ run: { usd: 5 }, day: { usd: 2.5 }, stage: { steps: 2, tokens: 1 } });
  expect(operatorBudgets(env, { budget: ['run.usd=6,stage.steps=3', 'stage.tokens=3'], tokens: 4 }).budgets).toEqual({
    run: { usd: 6 },
    day: { usd: 2.5 },
    stage: { steps: 3, tokens: 4 },
  });
});

test.each([
  [{ FORGEGATE_MAX_TOKENS: '1e6' }, {}, true],
  [{ FORGEGATE_BUDGET: 'day.tokens=9' }, {}, true],
  [{}, { tokens: 9 }, true],
  [{ FORGEGATE_MAX_TOKENS: '9' }, { budget: ['stage.tokens=none'] }, false],
  [{ FORGEGATE_BUDGET: 'run.usd=1' }, { steps: 9 }, false],
])('with %j and %j, a token cap is %s', (env, flags, expected) => {
  expect(operatorBudgets(env, flags).hasTokenCap).toBe(expected);
});

test.each([
  ...['5', 'usd=5', 'week.usd=5', 'run.euros=5', '__proto__.usd=1', 'run.usd=1,50', 'run.usd=5 day.usd=9'],
  ...['run.usd=', 'run.usd=0', 'run.usd=-1', 'run.usd=$5', 'run.usd=NaN', 'run.usd=Infinity', 'run.steps=1.5'],
])('%s is refused, by the name of its source', (text) => {
  expect(() => operatorBudgets({ FORGEGATE_BUDGET: text })).toThrow(/^FORGEGATE_BUDGET (holds|sets)/);
  expect(() => operatorBudgets({}, { budget: [text] })).toThrow(/^--budget (holds|sets)/);
});

test.each(['0', 'many', '1.5'])('FORGEGATE_MAX_STEPS=%s is refused', (text) => {
  expect(() => operatorBudgets({ FORGEGATE_MAX_STEPS: text })).toThrow(`FORGEGATE_MAX_STEPS is "${text}".`);
});

test('the manual gives the defaults', () => {
  const [, listed] = /```text\n(stage\..*?)\n```/s.exec(readFileSync(packageFile('docs/budgets.md'), 'utf8')) ?? [];
  expect(operatorBudgets({ FORGEGATE_BUDGET: listed }).budgets).toEqual(DEFAULT_BUDGETS);
});
