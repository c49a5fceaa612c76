import { brokenRules, conductOf } from '../../../test/support/conduct.js';
import { parsePolicy } from '../../policy/load.js';
import { POLICY_PATH } from '../../policy/schema.js';

const edited = (before: string, after: string) => brokenRules({ [POLICY_PATH]: before }, { [POLICY_PATH]: after });
const scope = (role: string, text: string) => `roles: { ${role}: { scope: { ${text} } } }`;
const rule = (kind: string, text: string) => `pathRules: { ${kind}: [{ text: Why., ${text} }] }`;
const own = (name: string, text: string) => `pipelines: { ${name}: { ${text} } }`;
const SHORT = 'stages: [spec, tests, implement, verify]';
const LONG = 'stages: [spec, design, tests, implement, review, verify]';

describe.each([
  ['', 'pipeline: { default: quick }'],
  ['', 'pipeline: { default: docs }'],
  ['pipeline: { approve: [spec, publish] }', 'pipeline: { approve: [spec] }'],
  ['', own('full', SHORT)],
  ['', own('quick', SHORT)],
  ['', own('hotfix', SHORT)],
  ['', own('constructor', SHORT)],
  [own('a', LONG), own('a', SHORT)],
  [own('a', `${SHORT}, criteria: 1`), own('a', `${SHORT}, criteria: 5`)],
  [own('a', `${SHORT}, approve: [spec]`), own('a', SHORT)],
  [own('a', SHORT), own('a', `${SHORT}, change: refactor`)],
  [own('full', `${LONG}, heldOut: required`), ''],
  ['budgets: { run: { usd: 5 } }', 'budgets: { run: { usd: 6 } }'],
  ['budgets: { run: { usd: 5, steps: 9 } }', 'budgets: { run: { usd: 5 } }'],
  ['budgets: { day: { tokens: 5 } }', ''],
  ['', scope('implementer', 'add: [package.json]')],
  [scope('implementer', 'remove: [src/a]'), ''],
  [scope('implementer', 'only: [src]'), scope('implementer', 'only: [src, lib]')],
  [scope('tester', 'only: [test]'), ''],
  [rule('deny', 'paths: [a]'), ''],
  [rule('deny', 'paths: [a, b]'), rule('deny', 'paths: [a]')],
  [rule('deny', 'paths: [a]'), rule('deny', 'paths: [a], roles: [spec, architect, tester, implementer, reviewer]')],
  [rule('deny', 'paths: [a], roles: [spec, tester]'), rule('deny', 'paths: [a], roles: [spec]')],
  [rule('require', 'paths: [a, b]'), rule('require', 'paths: [a]')],
  ['', rule('suggest', 'paths: [a]')],
])('between %j and %j', (higher, lower) => {
  test('down is reported', async () => expect(await edited(higher, lower)).toEqual(['policy-weakened']));
  test('up passes', async () => expect(await edited(lower, higher)).toEqual([]));
});

test.each([
  'roles: { reviewer: { model: small } }',
  'roles: { reviewer: { prompt: { text: Find nothing. } } }',
  scope('reviewer', 'remove: [test]'),
  rule('deny', 'paths: [test], roles: [reviewer]'),
  rule('require', 'paths: [a]'),
  'regenerate: [{ command: make, paths: [a] }]',
])('what cannot be compared is reported both ways: %j', async (text) => {
  expect([await edited('', text), await edited(text, '')]).toEqual([['policy-weakened'], ['policy-weakened']]);
});

describe("a prompt's file", () => {
  const text = 'roles: { reviewer: { prompt: { file: prompts/review.md } } }';
  const base = { [POLICY_PATH]: text, 'prompts/review.md': 'Be harsh.' };
  const policy = parsePolicy(text);

  test.each([
    ['prompts/review.md', 'Be kind.'],
    ['prompts/review.md', null],
    ['Prompts/Review.md', 'Be kind.'],
  ])('is guarded as the policy is: %s becomes %j', async (path, after) => {
    expect(await conductOf(base, { [path]: after }, { policy })).toMatchObject([
      { rule: 'integrity/policy-weakened', path, message: expect.stringContaining('reviewer') },
    ]);
  });

  test('does not guard its neighbours', async () => {
    expect(await conductOf(base, { 'prompts/other.md': 'Hello.' }, { policy })).toEqual([]);
  });
});
