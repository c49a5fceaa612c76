import type { Commit } from '../git/history.js';
import { declaresRefactor } from './intent.js';

test.each([
  [true, ['refactor(parser): use a table', 'test: cover the table']],
  [true, ['Extract a helper', 'fix errcheck linting']],
  [false, ['refactor: use a table', 'fix: round halves up']],
  [false, ['test: add a regression test']],
  [false, ['Movement is smoother']],
  [false, ['chore: fix accents in slugs']],
  [false, []],
])('%s: %j', (expected, subjects) => {
  const commits = subjects.map((subject) => ({ subject, parents: ['a'] }) as Commit);
  expect(declaresRefactor({ commits })).toBe(expected);
  expect(declaresRefactor({ commits, headIs: 'uncommitted' })).toBe(false);
});
