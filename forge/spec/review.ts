import { PRIORITIES, type ReviewFinding } from '../model/verdict.js';
import { fieldValues, readEntries } from './entries.js';

/** A review's findings, with `tests` as the reviewer named them, and the ids of those that lack a priority. */
export function readReview(markdown: string): { findings: ReviewFinding[]; malformed: string[] } {
  const findings: ReviewFinding[] = [];
  const malformed: string[] = [];
  for (const entry of readEntries(markdown, 'F')) {
    const id = `F-${entry.number}`;
    const [, level, text] = /^[([]?P([0-3])[)\]]?\s*[:–—-]?\s*(\S.*)$/i.exec(entry.text) ?? [];
    const priority = PRIORITIES[Number(level)];
    if (priority === undefined || text === undefined) malformed.push(id);
    else findings.push({ id, priority, text, tests: fieldValues(entry, /^test$/i) });
  }
  return { findings, malformed };
}
