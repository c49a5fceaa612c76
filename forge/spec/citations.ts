import type { Notation } from './requirements.js';

/** A mention of one criterion, of a whole requirement (`3`), or of a range of either. */
export interface Citation {
  key: string;
  /** The end of a range. */
  last?: string;
}

export type Numeric = Exclude<Notation, { kind: 'named' }>;

interface Grammar {
  /** What must come before the first number. Without it `1.2` could be a version. */
  label: RegExp;
  /** One number, read where the last thing ended. */
  item: RegExp;
  /** What joins two numbers. Its group is set for a range. */
  joint: RegExp;
  /** The spelling that an identifier allows: `test_req_1_2`, `TestFR001`. */
  identifier: RegExp;
}

/** Not within a word, unless in a script that has no spaces between words. */
const START = String.raw`(?<![\p{sc=Latin}\p{sc=Cyrillic}\d])`;
/** `1.2` is no prefix of `1.25`, `1.2.3` or `1.2x`. */
const END = String.raw`(?![a-z\d]|\.[a-z\d](?![a-z]))`;
const RANGE = '[-–—~〜～]|\\.{2,3}|…|to |through |thru ';
const LIST = '[,，、;&/+](?: ?and )?|and |[yeiи] |et |und ';
const grammars = new Map<string, Grammar>();

function grammarOf(notation: Numeric): Grammar {
  const name = notation.kind === 'coded' ? notation.prefix : `#${notation.word}`;
  const grammar = grammars.get(name) ?? (notation.kind === 'coded' ? coded(notation.prefix) : numbered(notation.word));
  grammars.set(name, grammar);
  return grammar;
}

function coded(prefix: string): Grammar {
  const label = `${prefix}[-‑]?`;
  // A number with no prefix continues a list only when it is padded: "FR-001, 3 retries" names one requirement.
  const joint = `(?: ?\\([^()]{0,80}\\))? ?(?:(${RANGE})|${LIST}) ?(?:${label}|(?=0\\d))`;
  return {
    label: new RegExp(`${START}${label}`, 'giu'),
    item: new RegExp(String.raw`(?:(?<=[-‑])[a-z]{1,12}-)?\d{1,6}[a-z]?(?:\.\d{1,4})?${END}`, 'iuy'),
    joint: new RegExp(joint, 'iuy'),
    identifier: inIdentifier([prefix], String.raw`(\d{1,6}[a-z]?)`),
  };
}

function numbered(word: string): Grammar {
  // The spec's own word, give or take an ending: Requisito(s), Anforderung(en), Требовани(я).
  const own = word.length > 5 ? `${word.slice(0, -1)}\\p{L}{0,3}` : word;
  const noun = `(?:requirements?|reqs?\\.?${word === '' ? '' : `|${own}`})`;
  const label = `(?:${noun} ?[:：]?[ #-]?|(?:validates|covers|implements) ?[:：] ?)(?=\\d)`;
  return {
    label: new RegExp(`${START}${label}`, 'giu'),
    item: new RegExp(String.raw`\d{1,4}[a-z]?(?:\.(?:\d{1,4}|[x*]))?${END}`, 'iuy'),
    joint: new RegExp(`(?: ?[(（][^()]{0,80}[)）])? ?(?:(${RANGE})|${LIST}) ?(?:${noun}[ #-]?)?(?=\\d)`, 'iuy'),
    identifier: inIdentifier(['requirements', 'requirement', 'req'], String.raw`(\d{1,4})[_.](\d{1,4})(?![_.]\d)`),
  };
}

/** Letter case marks where a word starts in `TestFR001`, so it cannot be ignored: `TestNFR001` holds no tag. */
function inIdentifier(words: readonly string[], number: string): RegExp {
  const lower = words.map((word) => word.toLowerCase());
  const capitals = lower.flatMap((word) => [word.toUpperCase(), `${word.charAt(0).toUpperCase()}${word.slice(1)}`]);
  const word = `(?<![A-Za-z\\d])(?:${[...lower, ...capitals].join('|')})|(?<=[a-z\\d])(?:${capitals.join('|')})`;
  return new RegExp(`(?:${word})_?${number}(?![a-z\\d]|\\.\\d)`, 'g');
}

/** The one spelling of an id by which it is looked up: `FR-002a` and `fr-2A` are both `2a`. */
export function keyOf(id: string, notation: Notation): string {
  const lower = id.normalize('NFKC').toLowerCase();
  if (notation.kind === 'named') return lower.replace(/[^\p{L}\p{M}\p{N}+#]/gu, '');
  const number = notation.kind === 'coded' ? lower.slice(notation.prefix.length).replace(/^[-‑]/, '') : lower;
  return numberKey(number);
}

function numberKey(number: string): string {
  return number
    .toLowerCase()
    .replace(/\b0+(?=\d)/g, '')
    .replace(/\.[x*]$/, '');
}

/** Every criterion that a line of text cites by number. */
export function findCitations(text: string, notation: Numeric): Citation[] {
  const { label, identifier } = grammarOf(notation);
  const citations: Citation[] = [];
  let end = 0;
  for (const match of text.matchAll(label)) {
    if (match.index >= end) end = readList(text, match.index + match[0].length, notation, citations);
  }
  const written = new Set(citations.flatMap(({ key, last }) => [key, last]));
  for (const [, ...numbers] of text.matchAll(identifier)) {
    const key = numberKey(numbers.join('.'));
    if (!written.has(key)) citations.push({ key });
  }
  return citations;
}

/** Adds the list of numbers that starts at `start` to `citations`, and returns where it ends. */
export function readList(text: string, start: number, notation: Numeric, citations: Citation[]): number {
  const { item, joint } = grammarOf(notation);
  let end = start;
  let range: Citation | undefined;
  for (item.lastIndex = start; ; item.lastIndex = joint.lastIndex) {
    const number = item.exec(text)?.[0];
    if (number === undefined) return end;
    end = item.lastIndex;
    const key = numberKey(number);
    // `1.2-4` ends at 1.4.
    if (range === undefined) citations.push({ key });
    else range.last = key.includes('.') ? key : `${range.key.slice(0, range.key.indexOf('.') + 1)}${key}`;
    joint.lastIndex = end;
    const joined = joint.exec(text);
    if (joined === null) return end;
    range = joined[1] === undefined ? undefined : citations.at(-1);
  }
}

/** The numbers of the user stories that a text names: `[US1]`, `US-1`, `User Story 1`. */
export function findStories(text: string): string[] {
  return [...text.matchAll(/(?<![a-z\d])(?:US-?|story )0*(\d{1,4})(?![a-z\d]|\.\d)/gi)].map(
    ([, number = '']) => number,
  );
}
