import fc from 'fast-check';
import { replaceOnce } from './edit.js';

const FILE = [
  'function total(items) {',
  '\tlet sum = 0;',
  '\tfor (const item of items) sum += item.price;',
  '\treturn sum;',
  '}',
  '',
].join('\n');

function complaint(text: string, oldText: string, newText = 'x'): string {
  try {
    return `Edited: ${replaceOnce(text, oldText, newText).text}`;
  } catch (error) {
    return (error as Error).message;
  }
}

test('a miss shows the nearest passage, and the first line that differs', () => {
  expect(complaint(FILE, 'sum = 0;\n\tfor (const item of items) sum += item.cost;').split('\n')).toEqual([
    'old_text is not in the file. The nearest passage begins at line 2:',
    '2\t\tlet sum = 0;',
    '3\t\tfor (const item of items) sum += item.price;',
    'At line 3 the file has "\\tfor (const item of items) sum += item.price;" and old_text has "\\tfor (const item of items) sum += item.cost;".',
  ]);
});

test.each([
  [
    '    return sum;',
    /line 4, and differs only in whitespace.*has "\\treturn sum;" and old_text has " {4}return sum;"/s,
  ],
  ['\treturn sum; \n}', /only in whitespace.*At line 4/s],
  ['\treturn sum;\n\n}', /begins at line 4/],
  ['\n\n\treturn sum;', /line 4, and differs only in whitespace.*blank lines or spaces around it/s],
  ['sum += item.prize', /begins at line 3:/],
  ['4\t\treturn sum;\n5\t}', /read_file's line numbers/],
  ['import zlib', /Nothing in it is alike/],
  ['   ', /Nothing in it is alike/],
  ['x', /are the same/],
])('a miss of %j', (oldText, message) => {
  expect(complaint(FILE, oldText)).toMatch(message);
});

test('says when the edit seems to have been made', () => {
  const newText = 'for (const item of items) sum += item.price;';
  expect(complaint(FILE, 'sum = items.reduce(add);', newText)).toContain('new_text is already at line 3');
});

test('several matches are shown with the lines around them', () => {
  expect(complaint('a\nsame\nb\nc\nsame\n', 'same').split('\n--\n')).toEqual([
    expect.stringContaining('more than once (lines 2, 5)'),
    '1\ta\n2\tsame\n3\tb',
    '4\tc\n5\tsame',
  ]);
  expect(complaint('same\n'.repeat(500), 'same')).toContain('9, 10 and more');
});

test.each([
  ['a\r\nb\nc\r\n', 'a\nb', '1\n2', '1\r\n2\nc\r\n'],
  ['a\r\nb\nc\r\n', 'b\nc', '1\n2', 'a\r\n1\n2\r\n'],
  ['a\nb\n', 'a\r\nb', '1\r\n2', '1\n2\n'],
  ['a\r\nb', 'b', '1\n2', 'a\r\n1\r\n2'],
  ['a\r\nb\r\n', '\nb', '\n2', 'a\r\n2\r\n'],
])('line endings need not match: in %j, %j', (text, oldText, newText, edited) => {
  expect(replaceOnce(text, oldText, newText).text).toBe(edited);
});

test('an edit leaves every byte around it as it was', () => {
  const around = fc.array(fc.constantFrom('a', ' ', '\n', '\r\n', '\r', '𝔘')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(around, around, (before, after) => {
      expect(replaceOnce(`${before}<\r\n>${after}`, '<\n>', '$&').text).toBe(`${before}$&${after}`);
    }),
  );
});
