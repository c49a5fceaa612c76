import type { TreeCursor } from 'web-tree-sitter';
import { withSyntaxTree } from '../../syntax/parser.js';

/** A syntax node as plain data, so that the trees of a whole change can be compared after the parser has freed them. */
export interface SyntaxNode {
  type: string;
  /** What it is to its parent, such as `condition`. */
  field: string;
  named: boolean;
  text: string;
  start: number;
  end: number;
  line: number;
  endLine: number;
  parent?: SyntaxNode;
  /** Without comments. */
  children: SyntaxNode[];
}

const MAX_DEPTH = 500;

/** `complete` is false where the parser had to guess, or the nesting went past the limit. */
export function readTree(path: string, text: string): Promise<{ root: SyntaxNode; complete: boolean } | undefined> {
  return withSyntaxTree(path, text, (parsed) => {
    let complete = !parsed.hasError;
    const copy = (cursor: TreeCursor, depth: number, parent?: SyntaxNode): SyntaxNode => {
      const [start, end] = [cursor.startIndex, cursor.endIndex];
      const node: SyntaxNode = {
        type: cursor.nodeType,
        field: cursor.currentFieldName ?? '',
        named: cursor.nodeIsNamed,
        text: text.slice(start, end),
        start,
        end,
        line: cursor.startPosition.row + 1,
        endLine: cursor.endPosition.row + 1,
        parent,
        children: [],
      };
      if (depth === MAX_DEPTH) complete = false;
      else if (cursor.gotoFirstChild()) {
        do {
          if (!/comment$|^line_continuation$/.test(cursor.nodeType)) node.children.push(copy(cursor, depth + 1, node));
        } while (cursor.gotoNextSibling());
        cursor.gotoParent();
      }
      return node;
    };
    const cursor = parsed.walk();
    try {
      const root = copy(cursor, 0);
      return { root, complete };
    } finally {
      cursor.delete();
    }
  });
}

export function childAt(node: SyntaxNode | undefined, field: string): SyntaxNode | undefined {
  return node?.children.find((child) => child.field === field);
}

export function namedChildren(node: SyntaxNode | undefined): SyntaxNode[] {
  return node?.children.filter(({ named }) => named) ?? [];
}

export function enclosing(node: SyntaxNode, types: RegExp): SyntaxNode | undefined {
  let found = node.parent;
  while (found !== undefined && !types.test(found.type)) found = found.parent;
  return found;
}

/** The node and all within it, in the order of the text, apart from the parts that `skip` names. */
export function descendants(node: SyntaxNode, skip: (inner: SyntaxNode) => boolean = () => false): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  const visit = (each: SyntaxNode): void => {
    found.push(each);
    for (const child of each.children) if (!skip(child)) visit(child);
  };
  visit(node);
  return found;
}

const SEQUENCE =
  /^(statement_block|statement_list|block|constructor_body|switch_block_statement_group)$|_case$|^switch_default$/;
export const LOOP = /^(for|for_in|enhanced_for|while|do|loop)_(statement|expression)$/;

/** The function or loop whose body ends with this statement, so that nothing would run after it in any case. */
export function bodyEndedBy(statement: SyntaxNode, functions: RegExp): SyntaxNode | undefined {
  for (let node = statement; node.parent !== undefined; node = node.parent) {
    const { parent } = node;
    if (functions.test(parent.type) || LOOP.test(parent.type)) return parent;
    // Python's `else` of a `try` runs after its body.
    if (node.field === 'body' && parent.children.some(({ type }) => type === 'else_clause')) return undefined;
    const isBranch = /^(case_clause|switch_rule)$/.test(node.type);
    if (SEQUENCE.test(parent.type) && !isBranch && parent.children.findLast(({ named }) => named) !== node)
      return undefined;
  }
  return undefined;
}
