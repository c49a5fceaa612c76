import { isNormative } from './ears.js';
import { type Line, type ListItem, sectionAt } from './markdown.js';
import type { Criterion, Requirements } from './requirements.js';

/** `Requirement 1: Title`, `要件 1`, `US-1`, `2.1 Requirement 1`, or `1. Title`: a few words at most, then a number. */
const NUMBERED_HEADING =
  /^[^\p{L}\d]{0,4}(?:(?:[\d.]{1,8} )?(\p{L}[\p{L}\p{M} -]{0,40}?)[ #-]{0,2})?0*(\d{1,4}[a-z]?)(?![\da-z]|\.\d)/iu;
/** A criterion that spells out its whole number. */
const SPELLED_OUT = /^(?:\[[ x]\] )?(?:AC[- ]?)?(\d{1,4}\.\d{1,4})[.:：)]? (?=\S)/i;

interface Candidate {
  criteria: Criterion[];
  /** A list with no numbers of its own is a last resort. */
  numbered: boolean;
}

/**
 * Kiro's criteria are the numbered items under numbered headings. Any language will do, so the headings that are
 * requirements are told from others ("Stage 1") as the family, by its word, that holds the most criteria.
 */
export function readKiro(lines: readonly Line[]): Requirements {
  const families = new Map<string, Candidate[]>();
  for (const [index, line] of lines.entries()) {
    const [, word = '', number] = line.block.depth === undefined ? [] : (NUMBERED_HEADING.exec(line.text) ?? []);
    const list = number === undefined ? undefined : criteriaUnder(number.toLowerCase(), sectionAt(lines, index));
    if (list === undefined) continue;
    const key = word.trim().toLowerCase();
    families.set(key, families.get(key) ?? []);
    families.get(key)?.push(list);
  }
  const ranked = [...families].map(([word, lists]) => {
    const criteria = lists.flatMap((list) => list.criteria);
    const numbered = lists.filter((list) => list.numbered).flatMap((list) => list.criteria);
    // `## 2. Requirements` holds the same lists as the named headings inside it.
    return { word, criteria, rank: [normative(numbered), Number(word !== '' && numbered.length > 0), numbered.length] };
  });
  const best = highest(ranked, ({ word, criteria, rank }) => [...rank, Number(word !== ''), normative(criteria)]);
  // A bug-fix spec has no numbered headings, only numbered sentences.
  const criteria = best?.criteria ?? spelledOut(lines);
  return { notation: { kind: 'numbered', word: best?.word ?? '' }, criteria };
}

function criteriaUnder(requirement: string, section: readonly Line[]): Candidate | undefined {
  const spelled = spelledOut(section).filter(({ id }) => id.startsWith(`${requirement}.`));
  if (spelled.length > 0) return { criteria: spelled, numbered: true };
  // Notes and open questions are lists too. The criteria are the one that says SHALL most, or else the first.
  const lists = listsIn(requirement, section).filter((list) => list.labelled || normative(list.criteria) > 0);
  return highest(lists, ({ numbered, criteria }) => [Number(numbered), normative(criteria)]);
}

function listsIn(requirement: string, section: readonly Line[]): (Candidate & { labelled: boolean })[] {
  const lists: (Candidate & { labelled: boolean; last: number })[] = [];
  const latest = new Map<boolean, (typeof lists)[number]>();
  let open: { item: ListItem; criterion: Criterion } | undefined;
  let labelled = false;
  for (const { text, line, block, style } of section) {
    const [item] = block.items;
    if (item === undefined) {
      labelled ||= block.depth !== undefined || style !== undefined || /[:：]$/.test(text);
      // Numbers can run on across subheadings. Bullets cannot.
      latest.delete(false);
    } else if (item === open?.item) {
      open.criterion.text += ` ${text}`;
    } else {
      const numbered = item.number !== undefined;
      let list = latest.get(numbered);
      if (list === undefined || (item.number ?? Number.POSITIVE_INFINITY) <= list.last) {
        list = { criteria: [], numbered, labelled, last: 0 };
        lists.push(list);
        latest.set(numbered, list);
      }
      list.last = item.number ?? list.last + 1;
      open = { item, criterion: { id: `${requirement}.${list.last}`, text: text.replace(/^\[[ x]\] /i, ''), line } };
      list.criteria.push(open.criterion);
    }
  }
  return lists;
}

function spelledOut(lines: readonly Line[]): Criterion[] {
  const criteria: Criterion[] = [];
  let open: { start: Line; criterion: Criterion } | undefined;
  for (const line of lines) {
    const match = line.block.depth === undefined ? SPELLED_OUT.exec(line.text) : null;
    if (match !== null) {
      const criterion = { id: match[1] as string, text: line.text.slice(match[0].length), line: line.line };
      open = { start: line, criterion };
      criteria.push(criterion);
    } else if (line.block === open?.start.block) {
      open.criterion.text += ` ${line.text}`;
    }
  }
  return criteria;
}

function normative(criteria: readonly Criterion[]): number {
  return criteria.filter(({ text }) => isNormative(text)).length;
}

/** The first of the candidates that rank highest. Each number of a rank breaks ties in the one before it. */
function highest<T>(candidates: readonly T[], rankOf: (candidate: T) => number[]): T | undefined {
  const ranked = candidates.map((candidate) => ({ candidate, rank: rankOf(candidate) }));
  ranked.sort((a, b) => b.rank.map((value, index) => value - (a.rank[index] ?? 0)).find((gap) => gap !== 0) ?? 0);
  return ranked[0]?.candidate;
}
