import { type DefaultTreeAdapterMap, parse } from 'parse5';
import { resolve } from '../net/client.js';

type Node = DefaultTreeAdapterMap['node'];

/** Parsing takes time that grows with the square of the nesting. */
const LONGEST_HTML = 3_000_000;
const LOADING_LINKS = /\b(stylesheet|icon|manifest|(module)?preload)\b/;
const SOURCES: Record<string, string[]> = {
  img: ['src'],
  iframe: ['src'],
  video: ['src', 'poster'],
  audio: ['src'],
  source: ['src'],
  embed: ['src'],
  object: ['data'],
};

interface Resource {
  url: URL;
  kind: 'script' | 'style' | 'image' | 'other';
  /** It holds up the first paint. */
  blocks: boolean;
}

/** What the checks need of a page's HTML. */
export interface Outline {
  title: string;
  /** By name, property or http-equiv, in lower case. */
  meta: Map<string, string>;
  canonicals: string[];
  headings: number[];
  structuredData: string[];
  links: URL[];
  forms: URL[];
  resources: Resource[];
  hasScripts: boolean;
  /** How much text a reader gets. */
  characters: number;
}

export function outlineOf(html: string, url: URL): Outline {
  const outline: Outline = {
    title: '',
    meta: new Map(),
    canonicals: [],
    headings: [],
    structuredData: [],
    links: [],
    forms: [],
    resources: [],
    hasScripts: false,
    characters: 0,
  };
  let base = url;
  const stack: [node: Node, inHead: boolean][] = [[parse(html.slice(0, LONGEST_HTML)), false]];
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
    const [node, inHead] = top;
    if (node.nodeName === '#text' && 'value' in node) outline.characters += node.value.replace(/\s+/g, '').length;
    if (!('childNodes' in node)) continue;
    const tag = node.nodeName;
    const attribute = (name: string): string | undefined =>
      'attrs' in node ? node.attrs.find((each) => each.name === name)?.value : undefined;
    const address = (name: string): URL[] =>
      attribute(name)?.trim() ? [resolve(attribute(name) ?? '', base) ?? []].flat() : [];
    const load = (name: string, kind: Resource['kind'], blocks: boolean = false): void =>
      void outline.resources.push(...address(name).map((each) => ({ url: each, kind, blocks })));
    const text = (): string => node.childNodes.map((child) => ('value' in child ? child.value : '')).join('');
    const [rel, type] = [attribute('rel')?.toLowerCase() ?? '', attribute('type')?.toLowerCase() ?? ''];

    if (tag === 'base') base = address('href')[0] ?? base;
    else if (tag === 'title') outline.title ||= text().trim();
    else if (tag === 'a') outline.links.push(...address('href'));
    else if (tag === 'form') outline.forms.push(...address('action'));
    else if (/^h[1-6]$/.test(tag)) outline.headings.push(Number(tag[1]));
    else if (tag === 'meta') {
      const name = attribute('name') ?? attribute('property') ?? attribute('http-equiv');
      if (name !== undefined) outline.meta.set(name.toLowerCase(), attribute('content')?.trim() ?? '');
    } else if (tag === 'link' && rel === 'canonical') outline.canonicals.push(attribute('href') ?? '');
    else if (tag === 'link' && LOADING_LINKS.test(rel)) {
      const isScript = rel === 'modulepreload' || attribute('as') === 'script';
      load(
        'href',
        rel === 'stylesheet' ? 'style' : isScript ? 'script' : 'other',
        rel === 'stylesheet' && attribute('media') !== 'print',
      );
    } else if (tag === 'script' && type === 'application/ld+json') outline.structuredData.push(text());
    else if (tag === 'script') {
      outline.hasScripts = true;
      load(
        'src',
        'script',
        inHead && type !== 'module' && ['async', 'defer', 'nomodule'].every((name) => attribute(name) === undefined),
      );
    } else if (Object.hasOwn(SOURCES, tag))
      for (const name of SOURCES[tag] ?? []) load(name, tag === 'img' ? 'image' : 'other');

    if (/^(script|style|noscript|title|svg|iframe)$/.test(tag)) continue;
    for (const child of node.childNodes.toReversed()) stack.push([child, inHead || tag === 'head']);
  }
  return outline;
}
