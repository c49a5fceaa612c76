import { clipLine, linesOf } from './text.js';

const MOST_LINES_SHOWN = 20;
/** Keeps the search for the nearest passage short, in a large file too. */
const MOST_LINES_COMPARED = 40;
const LEAST_LIKENESS = 0.5;
const NUMBERED = /^ *\d+\t/;

/** Why `passage` is not in `text`, and what is there instead. Nothing is guessed and applied: the model tries again. */
export function explainMiss(text: string, passage: string, replacement: string): string {
  const [lines, wanted] = [linesOf(text), linesOf(passage.replace(/^\s*\n|\n\s*$/g, ''))];
  if (wanted.length > 0 && wanted.every((line) => NUMBERED.test(line))) {
    return "It holds read_file's line numbers. Leave out each number and the tab after it.";
  }
  const start = nearestStart(lines, wanted);
  const applied = replacement.trim().length >= 20 ? text.indexOf(replacement) : -1;
  const already =
    applied === -1 ? '' : `new_text is already at line ${lineAt(text, applied)}, so the edit may have been made. `;
  if (start === undefined)
    return `${already}Nothing in it is alike. Read the file again, and copy the passage exactly.`;

  const there = lines.slice(start, start + wanted.length);
  const at = wanted.findIndex((line, index) => !fits(there[index], line, index, wanted.length));
  const isWhitespace = squeezed(there.join('')) === squeezed(wanted.join(''));
  const first = Math.max(0, Math.min(at - 5, there.length - MOST_LINES_SHOWN));
  const quoted = (line: string | undefined): string =>
    line === undefined ? 'nothing' : JSON.stringify(clipLine(line, 300));
  return [
    `${already}The nearest passage begins at line ${start + 1}${isWhitespace ? ', and differs only in whitespace' : ''}:`,
    numbered(lines, start + first, Math.min(there.length, MOST_LINES_SHOWN)),
    at === -1
      ? 'Leave out the blank lines or spaces around it.'
      : `At line ${start + at + 1} the file has ${quoted(there[at])} and old_text has ${quoted(wanted[at])}.`,
  ].join('\n');
}

/** `count` lines from the index `start`, as read_file shows them. */
export function numbered(lines: readonly string[], start: number, count: number): string {
  return lines
    .slice(start, start + count)
    .map((line, index) => `${start + index + 1}\t${clipLine(line, 300)}`)
    .join('\n');
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** A passage may begin and end in the middle of a line. */
function fits(line: string | undefined, wanted: string, index: number, count: number): boolean {
  if (line === undefined) return false;
  if (index === 0) return line.endsWith(wanted);
  return index === count - 1 ? line.startsWith(wanted) : line === wanted;
}

function nearestStart(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const sought = wanted.slice(0, MOST_LINES_COMPARED).map(pairsOf);
  const weight = sought.reduce((sum, pairs) => sum + pairs.size, 0);
  const scores = new Float64Array(lines.length);
  for (const [index, line] of lines.entries()) {
    const pairs = pairsOf(line);
    for (const [offset, other] of sought.slice(0, index + 1).entries()) {
      scores[index - offset] = (scores[index - offset] ?? 0) + likeness(other, pairs) * other.size;
    }
  }
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best > 0 && best / weight >= LEAST_LIKENESS ? scores.indexOf(best) : undefined;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, '');
}

function pairsOf(line: string): Set<string> {
  const text = squeezed(line.slice(0, 500));
  return new Set(Array.from({ length: text.length }, (_, index) => text.slice(index, index + 2)));
}

/** Mostly how much of `sought` the line holds, since it may be part of a line, and a little how much else it holds. */
function likeness(sought: Set<string>, line: Set<string>): number {
  let shared = 0;
  for (const pair of sought) if (line.has(pair)) shared += 1;
  return shared === 0 ? 0 : (0.75 * shared) / sought.size + (0.25 * shared) / line.size;
}
