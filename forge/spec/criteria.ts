import { isEars } from './ears.js';
import { type Entry, readEntries } from './entries.js';
import { type Line, readLines } from './markdown.js';
import type { Criterion } from './requirements.js';

export type { Criterion };

/** The criteria of a spec in our own format. */
export function readCriteria(markdown: string): Criterion[] {
  return ownCriteria(readLines(markdown));
}

export function ownCriteria(lines: readonly Line[]): Criterion[] {
  return readEntries(lines, 'AC').map((entry) => ({
    id: `AC-${entry.number}`,
    text: sentenceOf(entry),
    line: entry.line,
  }));
}

/** Under a heading, the sentence itself often follows as the section's text. */
export function sentenceOf({ text, body }: Entry): string {
  return isEars(text) ? text : [text, ...body].join(' ').trim();
}
