import { withSyntaxTree } from './parser.js';

/** A syntax tree as plain data, without its comments. It outlives the parser's, so that two files can be compared. */
export interface Code {
  type: string;
  /** Its role in its parent, such as `condition`, or nothing. */
  field: string;
  named: boolean;
  start: number;
  end: number;
  line: number;
  text: string;
  children: Code[];
  parent?: Code;
}

const STRING = /^(string|template_string|regex|(interpreted_|raw_)?string_literal|(rune|char|character)_literal)$/;
const NUMBER = /^(number|integer|float|(int|\w*integer|float|\w+_floating_point)_literal)$/;
const KEYWORD_VALUE = /^(true|false|null|nil|none|undefined|boolean_literal|null_literal)$/;
const PUNCTUATION = new Set([',', ';', '(', ')', '']);

/** Deeper, and code that recurses through the tree would run out of stack. */
const MAX_DEPTH = 500;

/** With a string as one leaf, unless it holds an expression. `undefined` for a language that we cannot parse. */
export async function parseCode(path: string, text: string): Promise<Code | undefined> {
  const isLeaf = (code: Code): boolean => STRING.test(code.type) && !/^`.*\$\{|^r?fr?['"].*\{/is.test(code.text);
  return (await readTree(path, text, isLeaf))?.root;
}

/** `complete` is false where the parser had to guess, or the nesting went past the limit. */
export function readTree(
  path: string,
  text: string,
  isLeaf: (code: Code) => boolean = () => false,
): Promise<{ root: Code; complete: boolean } | undefined> {
  return withSyntaxTree(path, text, (parsed) => {
    let complete = !parsed.hasError;
    const cursor = parsed.walk();
    const copy = (depth: number, parent?: Code): Code => {
      const { nodeType: type, startIndex: start, endIndex: end, nodeIsNamed: named } = cursor;
      const [field, line] = [cursor.currentFieldName ?? '', cursor.startPosition.row + 1];
      const code: Code = { type, field, named, start, end, line, text: text.slice(start, end), children: [], parent };
      if (depth === MAX_DEPTH) complete = false;
      else if (!isLeaf(code) && cursor.gotoFirstChild()) {
        do {
          if (!/comment$|^line_continuation$/.test(cursor.nodeType)) code.children.push(copy(depth + 1, code));
        } while (cursor.gotoNextSibling());
        cursor.gotoParent();
      }
      return code;
    };
    try {
      const root = copy(0);
      return { root, complete };
    } finally {
      cursor.delete();
    }
  });
}

/** `code` and all below it, in the order of the text. What `enter` refuses is listed, but not looked into. */
export function within(code: Code, enter?: (inner: Code) => boolean): Code[] {
  const found: Code[] = [];
  const waiting = [code];
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    found.push(next);
    if (next !== code && enter?.(next) === false) continue;
    for (let index = next.children.length - 1; index >= 0; index -= 1) waiting.push(next.children[index] as Code);
  }
  return found;
}

export function fieldOf(code: Code | undefined, ...names: string[]): Code | undefined {
  return code?.children.find(({ field }) => names.includes(field));
}

export function partsOf(code: Code | undefined): Code[] {
  return code?.children.filter(({ named }) => named) ?? [];
}

/** From `code` itself up to `top`, which is left out. */
export function pathUp(code: Code, top?: Code): Code[] {
  const path: Code[] = [];
  for (let at: Code | undefined = code; at !== undefined && at !== top; at = at.parent) path.push(at);
  return path;
}

export function isString({ type, named, children }: Code): boolean {
  return named && children.length === 0 && STRING.test(type);
}

export function isLiteral(code: Code): boolean {
  return isString(code) || (code.named && (NUMBER.test(code.type) || KEYWORD_VALUE.test(code.type)));
}

export function isName({ type, children }: Code): boolean {
  return children.length === 0 && /identifier(_pattern)?$/.test(type);
}

export function stringValue({ text }: Code): string {
  return text.replace(/^[a-zA-Z]*#*("""|'''|['"`])(.*)\1#*$/s, '$2').replace(/\\(['"`])/g, '$1');
}

/** One spelling for each value, whichever quotes or digits a formatter prefers. */
export function tokenOf(leaf: Code): string {
  if (isString(leaf)) return `"${stringValue(leaf)}"`;
  const number = leaf.named && NUMBER.test(leaf.type) ? Number(leaf.text.replaceAll('_', '')) : Number.NaN;
  return Math.abs(number) < Number.MAX_SAFE_INTEGER ? String(number) : leaf.text;
}

/** The leaves that a formatter neither adds nor takes away. */
export function leavesOf(code: Code | readonly Code[]): Code[] {
  return [code]
    .flat()
    .flatMap((each) => within(each, (inner) => !isLiteral(inner)))
    .filter((each) => (each.children.length === 0 || isLiteral(each)) && !PUNCTUATION.has(each.text.trim()));
}

export function tokensOf(code: Code | readonly Code[]): string[] {
  return leavesOf(code).map(tokenOf);
}

export function literalsOf(code: Code | readonly Code[]): string[] {
  return leavesOf(code).filter(isLiteral).map(tokenOf);
}
