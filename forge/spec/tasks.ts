import { fieldValues, readEntries } from './entries.js';
import { readLines } from './markdown.js';
import { findTags, type Tag } from './tags.js';

export interface SpecTask {
  /** Such as `T-1`. */
  id: string;
  line: number;
  covers: Tag[];
  /** Titles of tests that prove the criteria it covers. */
  verifiedBy: string[];
}

export function readTasks(markdown: string): SpecTask[] {
  return readEntries(readLines(markdown), 'T').map((entry) => ({
    id: `T-${entry.number}`,
    line: entry.line,
    covers: [entry.text, ...entry.body.filter((line) => !/^verified/i.test(line))].flatMap(findTags),
    verifiedBy: fieldValues(entry, /^verified/i),
  }));
}
