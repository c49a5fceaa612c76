import { hiddenEntity } from './characters.js';
import type { Cut } from './cuts.js';

/** As a browser reads them: what is not closed runs to the end. */
const COMMENT = /<!--(?:-?>|[\s\S]*?(?:--!?>|$))|<(?:[!?]|\/(?![a-z]))[^>]*>?/;
const TAG = /<(?<slash>\/?)(?<name>[a-z][^\s/>]*)(?<attributes>(?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*)(?<close>>?)/;
const MARKUP = new RegExp(`${COMMENT.source}|${TAG.source}|&#x?[0-9a-f]+;?`, 'gi');
const ATTRIBUTE = /([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|(\S*)))?/g;

const names = (list: string): Set<string> => new Set(list.split(' '));
/** GitHub shows these tags as text, so one that is never closed hides nothing. */
const FILTERED = names('script style iframe noembed noframes title');
const CONTENT_UNSEEN = names('template noscript svg math object canvas datalist dialog rp');
const EMPTY = names('img br hr source input wbr meta link');
const SHOWN = names(
  'a abbr b blockquote br caption cite code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ' +
    'ins kbd li mark ol p picture pre q rt ruby s samp small source span strike strong sub summary sup table tbody td ' +
    'tfoot th thead time tr tt u ul var wbr',
);
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden|(?:opacity|font-size)\s*:\s*0(?![.\d]*[1-9])/i;
const LAYOUT = /^(?:open|align|valign|width|height|colspan|rowspan|start)=(?:\d*(?:%|px)?|left|right|center|top|true)$/;
/** A page drops the tag in `Promise<void>`, but the writer meant it. A few such names cannot spell an order. */
const MOST_UNKNOWN_LETTERS = 32;

interface Element {
  name: string;
  start: number;
  depth: number;
}

/** `html` is all the raw HTML of a text. A cut that ends at Infinity runs to the end of that text. */
export function hiddenHtml(html: string): Cut[] {
  const cuts: Cut[] = [];
  const unknown: (Cut & { name: string })[] = [];
  const lowered = html.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const lastClosed = new Map([...FILTERED].map((name) => [name, lowered.lastIndexOf(`</${name}>`)]));
  let hiding: Element | undefined;
  for (const { 0: found, index: start, groups = {} } of html.matchAll(MARKUP)) {
    const end = found.startsWith('<') && !found.endsWith('>') ? Infinity : start + found.length;
    const { slash, attributes = '' } = groups;
    const name = groups.name?.toLowerCase();
    if (hiding !== undefined) {
      if (name === hiding.name) hiding.depth += slash ? -1 : 1;
      if (hiding.depth > 0) continue;
      cuts.push({ kind: 'hidden HTML elements', start: hiding.start, end });
      hiding = undefined;
    } else if (name === undefined) {
      const kind = found.startsWith('&') ? hiddenEntity(found) : 'HTML comments';
      const isOpen = found.startsWith('<!--') && !/--!?>$/.test(found);
      if (kind !== undefined) cuts.push({ kind, start, end: isOpen ? Infinity : end });
    } else if (!slash && (hides(name, attributes) || (lastClosed.get(name) ?? -1) > start)) {
      if (EMPTY.has(name)) cuts.push({ kind: 'hidden HTML elements', start, end });
      else hiding = { name, start, depth: 1 };
    } else {
      const all = [...attributes.matchAll(ATTRIBUTE)];
      const kept = all.filter((attribute) => !slash && isShown(name, attribute)).map(([text]) => ` ${text}`);
      const put = `<${slash}${groups.name}${kept.join('')}>`;
      if (kept.length < all.length || end === Infinity) cuts.push({ kind: 'HTML attributes', start, end, put });
      else if (!SHOWN.has(name)) unknown.push({ kind: 'unknown HTML tags', start, end, name });
    }
  }
  if (hiding !== undefined) cuts.push({ kind: 'hidden HTML elements', start: hiding.start, end: Infinity });
  const letters = [...new Set(unknown.map(({ name }) => name))].join('').length;
  return letters > MOST_UNKNOWN_LETTERS ? [...cuts, ...unknown] : cuts;
}

function hides(name: string, attributes: string): boolean {
  if (CONTENT_UNSEEN.has(name)) return true;
  return [...attributes.matchAll(ATTRIBUTE)].some((attribute) => {
    const [key, value] = read(attribute);
    return key === 'hidden' || (key === 'style' && HIDING_STYLE.test(value));
  });
}

function isShown(name: string, attribute: RegExpMatchArray): boolean {
  const [key, value] = read(attribute);
  const isAddress = (name === 'a' && key === 'href') || (name === 'img' && key === 'src');
  return isAddress ? !/\s/.test(value) : LAYOUT.test(`${key}=${value}`);
}

function read([, key = '', double, single, bare]: RegExpMatchArray): [string, string] {
  return [key.toLowerCase(), double ?? single ?? bare ?? ''];
}
