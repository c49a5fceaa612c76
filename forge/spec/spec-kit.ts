import { findCitations, findStories, keyOf, type Numeric } from './citations.js';
import { sentenceOf } from './criteria.js';
import { isNormative } from './ears.js';
import { readEntries } from './entries.js';
import type { Line } from './markdown.js';
import { Register } from './register.js';
import type { Criterion, Requirements } from './requirements.js';

/** `001`, `002a`, `1.2` or `AUTH-001`. */
const NUMBER = String.raw`(?:[a-z]{1,12}-)?\d+[a-z]?(?:\.\d+)?`;
/** Success criteria, non-functional requirements, stories, tasks, checklist items and edge cases. */
const OTHER_PREFIXES = new Set(['SC', 'NFR', 'RNF', 'US', 'T', 'CHK', 'EC']);
/** `Historia de usuario 1 - Título (Prioridad: P1)`: a number, and a priority. */
const STORY_HEADING = /^\D{1,40}(\d+)\b.*\bP\d\b/;

/** Spec Kit's criteria are its functional requirements, `FR-001`. */
export function readSpecKit(lines: readonly Line[], prefix: string = 'FR'): Requirements {
  const listed = readEntries(lines, prefix, NUMBER);
  const entries = listed.length > 0 ? listed : readEntries(lines.flatMap(asListItem), prefix, NUMBER);
  const found = entries.map((entry) => ({
    id: entry.id.replace('‑', '-').replace(/^\D+/, (letters) => letters.toUpperCase()),
    text: sentenceOf(entry),
    line: entry.line,
  }));
  // A list of clarifications or a trace table opens its lines with ids too, and only refers to them.
  const defined = new Set(found.filter(({ text }) => isNormative(text)).map(({ id }) => id));
  const criteria = found.filter(({ id, text }) => isNormative(text) || !defined.has(id));
  const notation: Numeric = { kind: 'coded', prefix };
  return { notation, criteria, stories: criteria.length > 0 ? tieStories(lines, notation, criteria) : undefined };
}

/** A translated spec has a prefix of its own, such as `RF`. It is the one that most lines open with. */
export function readTranslatedSpecKit(lines: readonly Line[]): Requirements {
  const counts = new Map<string, number>();
  for (const { text } of lines) {
    const prefix = /^(\p{Lu}{1,5})-\d+\s?[:：]/u.exec(text)?.[1];
    if (prefix !== undefined && !OTHER_PREFIXES.has(prefix)) counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
  }
  // Requirements come before success criteria, which are translated too, so the first wins a tie.
  return readSpecKit(lines, [...counts].sort(([, a], [, b]) => b - a)[0]?.[0]);
}

/** Whether the headings are Spec Kit's user stories, whose numbered scenarios would pass for Kiro's criteria. */
export function hasStories(lines: readonly Line[]): boolean {
  return lines.some(({ block, text }) => block.depth !== undefined && STORY_HEADING.test(text));
}

/** A table's row, `| FR-001 | text |`, as the line that a list would have. */
function asListItem(line: Line): Line[] {
  if (!line.text.startsWith('|')) return [];
  const [, id = '', ...cells] = line.text.split('|').map((cell) => cell.trim());
  return [{ ...line, text: `${id}: ${cells.join(' ').trim()}` }];
}

/** A requirement is tied to a story that it names, that is named on one line with it, or under whose heading it is. */
function tieStories(lines: readonly Line[], notation: Numeric, criteria: Criterion[]): Map<string, Criterion[]> {
  const register = new Register(notation, criteria);
  const stories = new Map<string, Set<Criterion>>();
  const tie = (numbers: readonly string[], tied: readonly Criterion[]): void => {
    for (const number of numbers) {
      const members = stories.get(number) ?? new Set();
      for (const criterion of tied) members.add(criterion);
      stories.set(number, members);
    }
  };
  let heading: { depth: number; numbers: string[] } | undefined;
  for (const { text, block } of lines) {
    const named = findStories(text);
    if (block.depth !== undefined && block.depth <= (heading?.depth ?? 6)) {
      const numbers = named.length > 0 ? named : (STORY_HEADING.exec(text)?.slice(1, 2) ?? []);
      heading = numbers.length > 0 ? { depth: block.depth, numbers } : undefined;
    }
    const numbers = named.length > 0 ? named : (heading?.numbers ?? []);
    if (numbers.length === 0) continue;
    // What one requirement says of another ties only the first.
    const citations = findCitations(text, notation);
    const defines =
      citations[0] !== undefined && keyOf(text.split(/[ :：]/, 1)[0] ?? '', notation) === citations[0].key;
    for (const citation of defines ? citations.slice(0, 1) : citations) tie(numbers, register.cited(citation));
  }
  for (const criterion of criteria) tie(findStories(criterion.text), [criterion]);
  return new Map([...stories].map(([number, members]) => [number, [...members]]));
}
