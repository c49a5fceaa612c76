import { stripVTControlCharacters } from 'node:util';
import MarkdownIt, { type Token } from 'markdown-it';
import { ForgeError } from '../model/errors.js';

export interface ListItem {
  /** The number that a reader sees, in an ordered list. */
  number?: number;
}

/** A paragraph or a heading. */
export interface Block {
  /** 1 to 6 for a heading. */
  depth?: number;
  /** The list items around it, outermost first. */
  items: readonly ListItem[];
}

/** A line as a reader is shown it: no markup, but for the backticks of code. */
export interface Line {
  text: string;
  line: number;
  block: Block;
  /** How it begins, which is how people set a label apart from prose. */
  style?: 'italic' | 'bold';
}

const MAX_LENGTH = 1_000_000;
/** Lines, and each `[` with its search for a link, are what costs the parser most. */
const MAX_MARKS = 50_000;
/** A quote is one level; a list is two, with its item. */
const MAX_LEVEL = 32;

// The parser drops what lies past `maxNesting` without a word, so our own limit is below it.
const options = { html: true, maxNesting: MAX_LEVEL + 4 };
const parser = new MarkdownIt('commonmark', options);
parser.core.ruler.after('block', 'screen', (state) => {
  if (state.tokens.some(({ level }) => level > MAX_LEVEL)) {
    throw new ForgeError(
      `A spec, task list or review nests more than ${MAX_LEVEL / 2 - 1} lists or ${MAX_LEVEL - 1} quotes.`,
      'Flatten it.',
    );
  }
  // A definition of `[x]` anywhere in the file would turn every ticked box into a link, and hide it.
  state.env.references = undefined;
});

/** Code blocks and HTML comments give no lines, since a reader is not shown them as part of the text. */
export function readLines(markdown: string): Line[] {
  refuseUnreadable(markdown);
  const lines: Line[] = [];
  const lists: { last?: number }[] = [];
  let items: readonly ListItem[] = [];
  let depth: number | undefined;
  for (const token of parser.parse(asSeen(markdown), {})) {
    if (token.type.endsWith('_list_open')) lists.push({});
    else if (token.type.endsWith('_list_close')) lists.pop();
    else if (token.type === 'list_item_open') items = [...items, { number: numberOf(token, lists.at(-1) ?? {}) }];
    else if (token.type === 'list_item_close') items = items.slice(0, -1);
    else if (token.type === 'heading_open') depth = Number(token.tag.slice(1));
    else if (token.type === 'heading_close') depth = undefined;
    else if (token.type === 'inline') addLines(token, { depth, items }, lines);
  }
  return lines;
}

/** Pasted text brings marks that nobody sees. After `###` or `1.`, one would hide a whole requirement. */
function asSeen(markdown: string): string {
  return stripVTControlCharacters(markdown)
    .replace(/[\uFEFF\u200B]/g, '')
    .replace(/[\u00A0\u2007\u202F\u3000]/g, ' ');
}

function refuseUnreadable(markdown: string): void {
  const fix = 'Split it into smaller ones.';
  if (markdown.length > MAX_LENGTH) {
    throw new ForgeError('A spec, task list or review is longer than a million characters.', fix);
  }
  if ([/\r\n?|\n/, '['].some((mark) => markdown.split(mark, MAX_MARKS + 2).length > MAX_MARKS + 1)) {
    throw new ForgeError('A spec, task list or review holds more than 50,000 lines or opening brackets.', fix);
  }
  if (markdown.includes('\0')) {
    throw new ForgeError('A spec, task list or review is not UTF-8 text.', 'Save it as UTF-8.');
  }
}

/** People cite the number that they wrote, gaps and all. Where they wrote `1.` throughout, they cite the rendered one. */
function numberOf(item: Token, list: { last?: number }): number | undefined {
  if (item.info === '') return undefined;
  list.last = Math.max(Number(item.info), (list.last ?? -1) + 1);
  return list.last;
}

function addLines(inline: Token, block: Block, lines: Line[]): void {
  let current: Line = { text: '', line: (inline.map?.[0] ?? 0) + 1, block };
  const finish = (): void => {
    current.text = current.text.trim();
    lines.push(current);
  };
  for (const { type, content } of inline.children ?? []) {
    if (type === 'softbreak' || type === 'hardbreak') {
      finish();
      current = { text: '', line: current.line + 1, block };
    } else if (type === 'em_open' || type === 'strong_open') {
      if (current.text === '') current.style ??= type === 'em_open' ? 'italic' : 'bold';
    } else if (type === 'code_inline') {
      current.text += `\`${content}\``;
    } else if (type === 'text' || (type === 'html_inline' && !content.startsWith('<!--'))) {
      current.text += content.replace(/\s+/g, ' ');
    }
  }
  finish();
}

/** Whether `line` is part of what `start` begins: its section, its list item or its paragraph. */
export function belongs(line: Line, start: Line): boolean {
  if (start.block.depth !== undefined) return line.block.depth === undefined || line.block.depth > start.block.depth;
  const item = start.block.items.at(-1);
  return item === undefined ? line.block === start.block : line.block.items.includes(item);
}

/** The lines under the heading at `index`, with those of its subsections. */
export function sectionAt(lines: readonly Line[], index: number): Line[] {
  let end = index + 1;
  while (end < lines.length && belongs(lines[end] as Line, lines[index] as Line)) end += 1;
  return lines.slice(index + 1, end);
}
