import { isEars } from './ears.js';
import { readEntries } from './entries.js';

export interface Criterion {
  /** Such as `AC-1`. */
  id: string;
  text: string;
  line: number;
}

export function readCriteria(markdown: string): Criterion[] {
  return readEntries(markdown, 'AC').map(({ number, text, body, line }) => ({
    id: `AC-${number}`,
    // Under a heading, the sentence itself often follows as the section's text.
    text: isEars(text) ? text : [text, ...body].join(' ').trim(),
    line,
  }));
}
