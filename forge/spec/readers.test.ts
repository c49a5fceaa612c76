import { readCriteria } from './criteria.js';
import { readReview } from './review.js';
import { findTags, tagName } from './tags.js';
import { readTasks } from './tasks.js';

const SENTENCE = 'WHEN `a_b` is set THE SYSTEM SHALL stop.';

test.each([
  `- AC-1: ${SENTENCE}`,
  `\uFEFF* **AC-1:** ${SENTENCE}\r\n`,
  `1. **AC-01** ${SENTENCE}`,
  `- [ ] ac-1 – ${SENTENCE}`,
  `AC-1. ${SENTENCE}`,
  '- AC-1: WHEN `a_b` is set\n  THE SYSTEM\n  SHALL stop.',
  `### AC-1\n\n${SENTENCE}\n\n## Notes\n\nMore.`,
  `- AC-1: ${SENTENCE} <!-- hidden -->\n  - A note.\n- Something else.`,
])('%p is one criterion', (markdown) => {
  expect(readCriteria(markdown)).toEqual([{ id: 'AC-1', text: SENTENCE, line: 1 }]);
});

test.each([
  `\`\`\`\n- AC-1: ${SENTENCE}\n\`\`\``,
  `<!--\n- AC-1: ${SENTENCE}\n-->`,
  'AC-1 is about expiry.',
  'See AC-1: it matters.',
  '- MAC-1: a sum',
])('%p is none', (markdown) => expect(readCriteria(markdown)).toEqual([]));

test('criteria on consecutive lines stay apart', () => {
  expect(readCriteria('# T\n\nAC-1: One.\nAC-2: Two.\n')).toEqual([
    { id: 'AC-1', text: 'One.', line: 3 },
    { id: 'AC-2', text: 'Two.', line: 4 },
  ]);
});

test.each([
  ['AC-1 and (AC-42.10).', ['AC-1', 'AC-42.10']],
  ['test_ac_1_rejects', ['AC-1']],
  ['test_ac_42_1_rejects', ['AC-42.1']],
  ['TestAC1Rejects', ['AC-1']],
  ['TestAC42_1', ['AC-42.1']],
  ['HMAC-256, MAC1, AC3 audio, mac_1, AC-1x, AC-1.2.3', []],
])('the tags in %p', (text, expected) => {
  expect(findTags(text).map(tagName)).toEqual(expected);
});

test('tasks name criteria inline or in fields, and a test title is not a citation', () => {
  const tasks = readTasks(
    '- [x] T-1: Do (AC-1,\n  AC-2)\n- T-2: More\n  - covers: AC-3\n  - verified_by: `AC-9 a, b`, `c`\n',
  );
  expect(tasks.map(({ id, covers, verifiedBy }) => [id, covers.map(tagName), verifiedBy])).toEqual([
    ['T-1', ['AC-1', 'AC-2'], []],
    ['T-2', ['AC-3'], ['AC-9 a, b', 'c']],
  ]);
});

test('a review has findings with priorities and tests, however a formatter wraps it', () => {
  const review =
    '- F-1 (P1): Loses\n  data.\n  test: `AC-7.1 keeps\n  data`\n- F-2 (P3): A nit.\n- F-3: No priority.\n';
  expect(readReview(review)).toEqual({
    findings: [
      { id: 'F-1', priority: 'P1', text: 'Loses data.', tests: ['AC-7.1 keeps data'] },
      { id: 'F-2', priority: 'P3', text: 'A nit.', tests: [] },
    ],
    malformed: ['F-3'],
  });
});
