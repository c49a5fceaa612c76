import type { Token } from 'markdown-it';
import { ForgeError } from '../../model/errors.js';
import type { Cut } from './cuts.js';
import { hiddenHtml } from './html.js';
import { parser, type References, readInline } from './inline.js';

/** At 100 the parser drops text without a word. */
const DEEPEST = 64;
const LEAVES = new Set(['paragraph_open', 'heading_open', 'table_open', 'fence', 'code_block', 'html_block', 'hr']);
const DEFINITION_START = /^[\s>*+\d.)-]*(?=\[)/;
const DEFINITION = /^\[((?:\\.|[^\\\]])*)\]:[\s>]*(?:<[^>\n]*>|\S+)/s;
const FOOTNOTE = /^\[(\^[^\s\]]+)\]:.*(?:\n(?!\[\^[^\s\]]+\]:).*)*/gm;

interface Page {
  text: string;
  /** Where each line starts, and where the text ends. */
  lines: number[];
  tokens: Token[];
}

/** What GitHub's rendering of this Markdown would not show. Code is shown as it is, so nothing is found in it. */
export function hiddenMarkup(source: string): Cut[] {
  const text = source.replaceAll('\0', '\ufffd');
  const env: { references: References } = { references: Object.create(null) };
  const tokens = parser.parse(text, env);
  if (tokens.some(({ level }) => level > DEEPEST)) {
    throw new ForgeError('The task nests lists or quotes too deeply to be checked for hidden text.', 'Flatten it.');
  }
  const lines = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length), text.length];
  const page = { text, lines, tokens };
  const { cuts, labels } = hiddenInText(page, env.references);
  return [...cuts, ...hiddenInBlocks(page), ...hiddenDefinitions(page, labels)];
}

function hiddenInText({ text, lines, tokens }: Page, references: References): { cuts: Cut[]; labels: Set<string> } {
  const cuts: Cut[] = [];
  const labels = new Set<string>();
  const footnotes: (Cut & { label: string })[] = [];
  // In one piece, since a comment or an element can begin in one block and end in another.
  const html = { text: '', places: [] as number[] };
  let cursor = 0;
  for (const { type, map, content } of tokens) {
    cursor = Math.max(cursor, lines[map?.[0] ?? 0] ?? 0);
    if (type !== 'inline' && type !== 'html_block') continue;
    const places = placesOf(content, text, cursor);
    cursor = (places.at(-1) ?? cursor - 1) + 1;
    const inline = type === 'inline' ? readInline(content, references) : undefined;
    for (const [start, end] of inline?.html ?? [[0, content.length]]) {
      html.text += content.slice(start, end);
      for (const place of places.slice(start, end)) html.places.push(place);
    }
    for (const cut of inline?.cuts ?? []) cuts.push(placed(cut, places, text));
    for (const label of inline?.labels ?? []) labels.add(label);
    for (const { 0: note, 1: name = '', index: start } of inline ? content.matchAll(FOOTNOTE) : []) {
      const cut: Cut = { kind: 'link definitions or footnotes that nothing uses', start, end: start + note.length };
      footnotes.push({ ...placed(cut, places, text), label: parser.utils.normalizeReference(name) });
    }
  }
  const inHtml = hiddenHtml(html.text).map((cut) => placed(cut, html.places, text));
  return { cuts: [...cuts, ...inHtml, ...footnotes.filter(({ label }) => !labels.has(label))], labels };
}

/** Where each character of a block's content stands in the text, which also has the marks of quotes and lists. */
function placesOf(content: string, text: string, from: number): number[] {
  let next = from;
  return content.split('').map((character) => {
    // The parser turns tabs into spaces, and CRLF into LF.
    if (/\s/.test(character)) return next - 1;
    next = text.indexOf(character, next) + 1;
    return next - 1;
  });
}

function placed(cut: Cut, places: readonly number[], text: string): Cut {
  return { ...cut, start: places[cut.start] ?? text.length, end: (places[cut.end - 1] ?? text.length - 1) + 1 };
}

function hiddenInBlocks({ text, lines, tokens }: Page): Cut[] {
  const cuts: Cut[] = [];
  let columns = 0;
  for (const { type, map, info } of tokens) {
    if (type === 'table_open') columns = 0;
    if (type === 'th_open') columns += 1;
    if (map === null || (type !== 'fence' && type !== 'tr_open')) continue;
    const from = lines[map[0]] ?? 0;
    const line = text.slice(from, lines[map[0] + 1]).trimEnd();
    const end = from + line.length;
    if (type === 'fence') {
      const words = info.trim().replace(/^\S{1,32}(?!\S)/, '');
      if (words !== '') cuts.push({ kind: "words after a code block's language", start: end - words.length, end });
    } else if (columns > 0) {
      const bars = [...line.matchAll(/(?<!\\)\|/g)].map(({ index }) => from + index + 1);
      const start = bars[/^[\s>]*\|/.test(line) ? columns : columns - 1] ?? end;
      if (/[^\s|]/.test(text.slice(start, end))) cuts.push({ kind: 'table cells beyond the last column', start, end });
    }
  }
  return cuts;
}

/** Definitions leave no token, so they are the lines that no block claims. `[//]: # (a comment)` is one. */
function hiddenDefinitions({ text, lines, tokens }: Page, used: ReadonlySet<string>): Cut[] {
  const claimed = new Array<boolean>(lines.length).fill(false);
  for (const { type, map } of tokens) if (map !== null && LEAVES.has(type)) claimed.fill(true, map[0], map[1]);
  const definitions: { start: number; end: number }[] = [];
  let open: (typeof definitions)[number] | undefined;
  for (const [index, from] of lines.entries()) {
    const line = text.slice(from, lines[index + 1]).trimEnd();
    const marks = DEFINITION_START.exec(line)?.[0];
    if (claimed[index] || /^[\s>*+-]*$/.test(line)) {
      open = undefined;
    } else if (marks !== undefined) {
      open = { start: from + marks.length, end: from + line.length };
      definitions.push(open);
    } else if (open !== undefined) {
      open.end = from + line.length;
    }
  }
  const unseen = new Set(used);
  return definitions.flatMap(({ start, end }): Cut[] => {
    const [address = '', name = ''] = DEFINITION.exec(text.slice(start, end)) ?? [];
    // Of two definitions with one label, the first counts.
    if (!unseen.delete(parser.utils.normalizeReference(name))) {
      return [{ kind: 'link definitions or footnotes that nothing uses', start, end }];
    }
    return start + address.length < end
      ? [{ kind: "links' titles or labels", start: start + address.length, end }]
      : [];
  });
}
