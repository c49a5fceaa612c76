import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { parseXml, type XmlElement } from '../../../testrun/reports/xml.js';
import { Code, familyOf } from '../code/code.js';
import { keyOf } from '../code/patches.js';
import { argumentsOf, CALLS, FUNCTIONS, resultsOf } from '../code/shapes.js';
import type { Syntax } from '../code/tree.js';
import type { Version } from '../edits.js';

/** One value of a configuration file. The items of a list share their key, and an empty list has the value `[]`. */
export interface Setting {
  key: string;
  value: string;
}

const MAX_DEPTH = 30;
const MAX_SETTINGS = 50_000;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The settings of a file in any format, or `undefined` when it does not parse. */
export async function readSettings({ path, text }: Version): Promise<Setting[] | undefined> {
  if (familyOf(path) === 'js') return settingsInCode(path, text);
  const settings: Setting[] = [];
  const flatten = (value: unknown, keys: string[]): void => {
    if (keys.length > MAX_DEPTH || settings.length > MAX_SETTINGS) throw new RangeError('Too many settings.');
    if (Array.isArray(value) && value.length > 0) for (const item of value) flatten(item, keys);
    else if (isRecord(value)) for (const [key, inner] of Object.entries(value)) flatten(inner, [...keys, key]);
    else settings.push({ key: keys.join('.'), value: Array.isArray(value) ? '[]' : String(value) });
  };
  try {
    flatten(parseData(path, text), []);
    return settings;
  } catch {
    // JSON with comments or trailing commas is still JavaScript.
    return /^\s*[{/]/.test(text) ? settingsInCode(`${path}.js`, `export default ${text}`) : undefined;
  }
}

function parseData(path: string, text: string): unknown {
  if (path.endsWith('.toml')) return parseToml(text);
  if (path.endsWith('.xml')) return fromXml(parseXml(text));
  if (path.endsWith('ignore')) return { ignorePatterns: text.split('\n').filter((line) => /^[^#\s]/.test(line)) };
  if (/\.(ini|cfg)$|(coveragerc|flake8|pylintrc|npmrc)$/.test(path)) return parseIni(text);
  return /\.jsonc?$/.test(path) || /^\s*[{/]/.test(text) ? JSON.parse(text) : parseYaml(text, { logLevel: 'error' });
}

function fromXml({ children, text }: XmlElement): unknown {
  return children.length === 0 ? text.trim() : children.map((child) => ({ [child.name]: fromXml(child) }));
}

/** Python's dialect, in which indented lines continue a value. The `ini` package reads those as keys. */
export function parseIni(text: string): Record<string, Record<string, string>> {
  const sections = new Map([['', new Map<string, string>()]]);
  let [section, key] = [sections.get('') as Map<string, string>, ''];
  for (const line of text.split('\n').filter((each) => !/^\s*([#;]|$)/.test(each))) {
    const [, title] = /^\[(.*)\]/.exec(line) ?? [];
    const [, name, value = ''] = /^([^\s=:][^=:]*)[=:](.*)/.exec(line) ?? [];
    if (title !== undefined) {
      section = sections.get(title) ?? new Map();
      sections.set(title, section);
    } else if (name !== undefined) {
      key = name.trim();
      section.set(key, value.trim());
    } else section.set(key, `${section.get(key) ?? ''}\n${line.trim()}`.trim());
  }
  return Object.fromEntries([...sections].map(([title, values]) => [title, Object.fromEntries(values)]));
}

/** What a module exports, as far as its text shows: it is never run. */
async function settingsInCode(path: string, text: string): Promise<Setting[] | undefined> {
  const code = await Code.read({ path, text, kind: 'harness' });
  if (code === undefined) return undefined;
  const settings: Setting[] = [];
  let steps = 0;
  const visit = (wrapped: Syntax, keys: string[], depth: number): void => {
    steps += 1;
    if (depth > MAX_DEPTH || steps > MAX_SETTINGS) return;
    const node = code.constants.follow(wrapped);
    const constant = code.constants.of(node);
    const inner = constant === undefined ? partsOf(node, keys) : [];
    if (inner.length === 0 && node.type !== 'object')
      settings.push({ key: keys.join('.'), value: String(constant ?? node.text) });
    for (const part of inner) {
      const isMember = node.type === 'object' && part.type !== 'spread_element';
      const own = isMember ? [keyOf(code, part)] : node.text.startsWith('globalIgnores(') ? ['ignores'] : [];
      visit(isMember ? (part.get('value') ?? part) : part, [...keys, ...own], depth + 1);
    }
  };
  for (const node of code.all(['export_statement'])) {
    const value = node.get('value');
    if (value !== undefined) visit(value, [], 0);
  }
  for (const node of code.all(['assignment_expression'])) {
    const [, keys] = /^(?:module\.exports|config)((?:\.\w+)*)$/.exec(node.get('left')?.text ?? '') ?? [];
    if (keys !== undefined) visit(node.get('right') ?? node, keys.split('.').slice(1), 0);
  }
  return settings;
}

function partsOf(node: Syntax, keys: readonly string[]): Syntax[] {
  if (/^(object|array|spread_element)$/.test(node.type)) return node.children;
  if (node.type === 'ternary_expression') return node.children.slice(1);
  if (FUNCTIONS.has(node.type)) return keys.length === 0 ? resultsOf(node) : [];
  return CALLS.has(node.type) ? argumentsOf(node) : [];
}
