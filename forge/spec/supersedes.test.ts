import { readSuperseded } from './supersedes.js';

test.each([
  [
    '## Supersedes\n\nThese go:\n\n- rounds down\n- `a > b`: it held the old rate\n\n## Notes\n\n- other',
    ['rounds down', 'a > b'],
  ],
  ['Supersedes:\n\n* "rounds down", by AC-1\n\nProse.\n\n- other', ['rounds down']],
  ['\uFEFF- AC-1: THE SYSTEM SHALL round.\r\n  **supersedes:** `one`, `two`\r\n', ['one', 'two']],
  ['This supersedes the old design.\n\n- other\n\n```\nSupersedes: `one`\n```', []],
])('%j', (text, titles) => {
  expect(readSuperseded(text)).toEqual(titles);
});
