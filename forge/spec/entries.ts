import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { ForgeError } from '../model/errors.js';

/** An item that begins with an id, such as `- AC-1: ...` or `## T-2 ...`. */
export interface Entry {
  /** What follows the prefix: `1` for `AC-1`. */
  number: string;
  /** The rest of its first paragraph, unwrapped. */
  text: string;
  /** The lines that belong to it after that: fields, nested items, or a heading's section. */
  body: string[];
  line: number;
}

interface Line {
  text: string;
  line: number;
  /** The paragraph or heading that holds it. */
  block: Nodes;
  /** The list items around it, outermost first. */
  items: readonly Nodes[];
}

const MAX_LENGTH = 1_000_000;
const FIELD = /^(covers|verified[_ -]by|test)\s*:/i;

/** Reads a Markdown file's entries. Code blocks and HTML comments hold none, since a reader is not shown them as such. */
export function readEntries(markdown: string, prefix: string): Entry[] {
  if (markdown.length > MAX_LENGTH) {
    throw new ForgeError(
      'A spec, task list or review is longer than a million characters.',
      'Split it into smaller ones.',
    );
  }
  const id = String.raw`^(?:\[[ xX]\]\s*|•\s*)?\[?${prefix}-?(\d+(?:\.\d+)?)\]?(?![\w-]|\.\d)`;
  // Prose may open with an id ("AC-1 is about..."), so a definition needs a mark after it, or an EARS keyword.
  const marked = new RegExp(String.raw`${id}(?:\s*[:.)–—-]\s*|\s+(?=[([]|(?:when|while|if|where|the)\b)|$)`, 'i');
  const bare = new RegExp(String.raw`${id}\s*`, 'i');

  const entries: Entry[] = [];
  let open: { entry: Entry; start: Line } | undefined;
  for (const line of linesOf(fromMarkdown(markdown.replace(/^\uFEFF/, '')), [])) {
    const standsOut = line.block.type === 'heading' || /^\[[ xX]\]/.test(line.text);
    const match = marked.exec(line.text) ?? (standsOut ? bare.exec(line.text) : null);
    if (match !== null) {
      const number = (match[1] as string).replace(/\b0+(?=\d)/g, '');
      open = { entry: { number, text: line.text.slice(match[0].length), body: [], line: line.line }, start: line };
      entries.push(open.entry);
    } else if (open !== undefined && belongs(line, open.start)) {
      const continues = line.block === open.start.block && open.entry.body.length === 0 && !FIELD.test(line.text);
      if (continues) open.entry.text = `${open.entry.text} ${line.text}`.trim();
      else if (line.block === open.start.block && !FIELD.test(line.text))
        open.entry.body.push(`${open.entry.body.pop()} ${line.text}`);
      else open.entry.body.push(line.text);
    } else {
      open = undefined;
    }
  }
  return entries;
}

function belongs(line: Line, start: Line): boolean {
  if (start.block.type === 'heading') return line.block.type !== 'heading' || line.block.depth > start.block.depth;
  const item = start.items.at(-1);
  return item === undefined ? line.block === start.block : line.items.includes(item);
}

function* linesOf(node: Nodes, items: readonly Nodes[]): Generator<Line> {
  if (node.type === 'paragraph' || node.type === 'heading') {
    const first = node.position?.start.line ?? 1;
    for (const [index, text] of textOf(node)
      .split(/\r\n?|\n/)
      .entries()) {
      yield { text: text.trim(), line: first + index, block: node, items };
    }
  } else if ('children' in node) {
    const inner = node.type === 'listItem' ? [...items, node] : items;
    for (const child of node.children) yield* linesOf(child, inner);
  }
}

function textOf(node: Nodes): string {
  if (node.type === 'inlineCode') return `\`${node.value.replace(/\s*\n\s*/g, ' ')}\``;
  if (node.type === 'break') return '\n';
  if (node.type === 'html' && node.value.startsWith('<!--')) return '';
  if ('value' in node) return node.value;
  return 'children' in node ? node.children.map(textOf).join('') : '';
}

/** The values of an entry's `name:` lines. Several may share a line when each is in backticks. */
export function fieldValues(entry: Entry, name: RegExp): string[] {
  return entry.body.flatMap((line) => {
    const field = FIELD.exec(line);
    if (field === null || !name.test(field[1] as string)) return [];
    const value = line.slice(field[0].length).trim();
    if (!/^`[^`]+`([\s,]*`[^`]+`)*\.?$/.test(value)) return [value.replace(/^(["'])(.*)\1$/, '$2')];
    return [...value.matchAll(/`([^`]+)`/g)].map(([, quoted]) => quoted as string);
  });
}
