import type { Node } from 'web-tree-sitter';
import { withSyntaxTree } from '../../../syntax/parser.js';

const MAX_CODE_LENGTH = 1_000_000;
const MAX_DEPTH = 600;

/** A named node, copied out of the parser's memory: many rules walk each tree, and every step in there is a call. */
export class Syntax {
  /** Without comments. */
  readonly children: Syntax[] = [];
  /** Its own keywords and punctuation. */
  readonly tokens: string[] = [];

  constructor(
    readonly type: string,
    readonly field: string | null,
    readonly parent: Syntax | undefined,
    readonly start: number,
    readonly end: number,
    readonly source: string,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** The child in the first of these fields that it has. */
  get(...fields: string[]): Syntax | undefined {
    for (const field of fields) {
      const child = this.children.find((candidate) => candidate.field === field);
      if (child !== undefined) return child;
    }
    return undefined;
  }

  /** The nearest first. */
  ancestors(): Syntax[] {
    const found: Syntax[] = [];
    for (let node = this.parent; node !== undefined; node = node.parent) found.push(node);
    return found;
  }

  /** Itself and all below it, in the order of the text, without looking into the nodes that `isClosed` names. */
  walk(isClosed: (node: Syntax) => boolean = () => false, found: Syntax[] = []): Syntax[] {
    found.push(this);
    for (const child of this.children) {
      if (isClosed(child)) found.push(child);
      else child.walk(isClosed, found);
    }
    return found;
  }

  holds(other: Syntax): boolean {
    return this.start <= other.start && other.end <= this.end;
  }
}

export interface Tree {
  root: Syntax;
  /** Comments are only listed here. */
  byType: ReadonlyMap<string, Syntax[]>;
}

export const COMMENTS = ['comment', 'line_comment', 'block_comment'];

/** `undefined` for another language, or past the limits of size and depth. */
export async function readTree(path: string, text: string): Promise<Tree | undefined> {
  return text.length > MAX_CODE_LENGTH ? undefined : withSyntaxTree(path, text, (root) => copy(root, text));
}

function copy(top: Node, text: string): Tree | undefined {
  const byType = new Map<string, Syntax[]>();
  const cursor = top.walk();
  const fill = (parent: Syntax, depth: number): boolean => {
    if (!cursor.gotoFirstChild()) return true;
    if (depth > MAX_DEPTH) return false;
    do {
      const type = cursor.nodeType;
      if (!cursor.nodeIsNamed) {
        parent.tokens.push(type);
        continue;
      }
      const node = new Syntax(type, cursor.currentFieldName, parent, cursor.startIndex, cursor.endIndex, text);
      if (byType.get(type)?.push(node) === undefined) byType.set(type, [node]);
      if (COMMENTS.includes(type)) continue;
      parent.children.push(node);
      if (!fill(node, depth + 1)) return false;
    } while (cursor.gotoNextSibling());
    return cursor.gotoParent();
  };
  try {
    const root = new Syntax(top.type, null, undefined, 0, text.length, text);
    return fill(root, 0) ? { root, byType } : undefined;
  } finally {
    cursor.delete();
  }
}
