import MarkdownIt, { type StateInline } from 'markdown-it';
import { hiddenEntity } from './characters.js';
import type { Cut } from './cuts.js';

/** A reader sees only the text of `[text][label]`. A label this long is there to say something. */
const LONGEST_LABEL = 32;

export type References = Record<string, { href: string } | undefined>;

/** What one paragraph, heading or cell holds, by offsets into its own text. */
export interface Inline {
  cuts: Cut[];
  html: [start: number, end: number][];
  /** The link definitions and footnotes that it uses. */
  labels: string[];
}

/** Blocks come from `parse`, and what is in each from `readInline`. */
export const parser = new MarkdownIt({ html: true });
parser.validateLink = () => true;
parser.core.ruler.disable('inline');
// The parser's tokens do not say where in a line they stand, so this rule looks at each place before the others do.
parser.inline.ruler.before('text', 'look', (state, silent) => !silent && look(state));

export function readInline(text: string, references: References): Inline {
  const found: Inline = { cuts: [], html: [], labels: [] };
  parser.inline.parse(text, parser, { references, found }, []);
  return found;
}

function look(state: StateInline): boolean {
  const { src, pos: start } = state;
  const found: Inline = state.env.found;
  const first = src.charAt(start);
  if (!'<[!&'.includes(first)) return false;
  const footnote = first === '[' ? /^\[(\^[^\s\]]+)\](?!:)/.exec(src.slice(start, start + 200)) : null;
  if (footnote?.[1] !== undefined) found.labels.push(parser.utils.normalizeReference(footnote[1]));
  parser.inline.skipToken(state);
  const end = state.pos;
  state.pos = start;
  if (end === start + 1) return false;

  if (first === '&') {
    const kind = hiddenEntity(src.slice(start, end));
    if (kind !== undefined) found.cuts.push({ kind, start, end });
  } else if (first === '<') {
    const isAutolink = /^<(?:[a-z][\w+.-]+:[^\s<>]*|[^\s<>@!?]+@[\w.-]+)>$/i.test(src.slice(start, end));
    if (!isAutolink) found.html.push([start, end]);
  } else {
    lookAtLink(state, end);
  }
  // An image's text would be parsed apart, with offsets of its own.
  if (first === '!') state.pos = end;
  return first === '!';
}

function lookAtLink(state: StateInline, end: number): void {
  const { src, pos: start } = state;
  const { found, references }: { found: Inline; references: References } = state.env;
  const isImage = src[start] === '!';
  const open = isImage ? start + 1 : start;
  const close = parser.helpers.parseLinkLabel(state, open, false);
  const [text, target] = [src.slice(open + 1, close), src.slice(close + 1, end)];
  if (!isImage && text.trim() === '') found.cuts.push({ kind: 'links with no text', start, end });
  if (isImage && text !== '') found.cuts.push({ kind: "images' alt text", start, end: close + 1, put: '![]' });

  const retarget = (put: string): void => {
    found.cuts.push({ kind: "links' titles or labels", start: close + 1, end, put });
  };
  if (target.startsWith('(')) {
    const from = end - target.slice(1).trimStart().length;
    const { pos: to } = parser.helpers.parseLinkDestination(src, from, end);
    if (to > from && src.slice(to, end - 1).trim() !== '') retarget(`(${src.slice(from, to)})`);
    return;
  }
  const label = parser.utils.normalizeReference(target.slice(1, -1) || text);
  found.labels.push(label);
  const losesItsLabel = isImage && target.length <= '[]'.length;
  if (losesItsLabel || target.length > LONGEST_LABEL) retarget(`(${references[label]?.href ?? ''})`);
}
