import type { Node } from 'web-tree-sitter';
import { withSyntaxTree } from './parser.js';

/** A `test(...)` or `describe(...)` call as it is written. */
export interface Declaration {
  /** Its groups' titles and its own, as written: a computed title will not match what the runner reports. */
  titles: string[];
  startLine: number;
  endLine: number;
  /** The comments directly above it and above its groups. */
  comments: string[];
  /** Its own comment and code, without white space, to tell whether a change touched it. */
  shape: string;
}

/** `test`, `it.only`, `describe.each(...)`, and node:test's subtests, `t.test`. */
const TEST_CALLEE = /^(?:[xf]?(?:test|it|describe|suite|context|specify)|t\.test)\b/;

export function readDeclarations(path: string, text: string): Promise<Declaration[] | undefined> {
  return withSyntaxTree(path, text, (root) => {
    const found: Declaration[] = [];
    const groups: { end: number; declaration: Declaration }[] = [];
    for (const call of root.descendantsOfType('call_expression')) {
      const title = titleOf(call);
      if (title === undefined) continue;
      while ((groups.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= call.startIndex) groups.pop();
      const group = groups.at(-1)?.declaration;
      const comment = commentAbove(call);
      const declaration = {
        titles: [...(group?.titles ?? []), title],
        startLine: call.startPosition.row + 1,
        endLine: call.endPosition.row + 1,
        comments: [...(group?.comments ?? []), comment],
        shape: `${comment}${call.text}`.replace(/\s+/g, ''),
      };
      found.push(declaration);
      groups.push({ end: call.endIndex, declaration });
    }
    return found;
  });
}

function titleOf(call: Node): string | undefined {
  const callee = call.childForFieldName('function');
  // In `test.each(rows)('title', fn)` the inner call declares nothing.
  const isCallee = call.parent?.type === 'call_expression' && call.parent.childForFieldName('function')?.equals(call);
  if (callee === null || isCallee || !TEST_CALLEE.test(callee.text)) return undefined;
  const first = call.childForFieldName('arguments')?.namedChildren.find(({ type }) => type !== 'comment');
  if (first === undefined) return undefined;
  return /^(template_)?string$/.test(first.type) ? first.text.slice(1, -1).replace(/\\(['"`\\])/g, '$1') : first.text;
}

/** The comments that end on the line before the statement, with no blank line among them. */
function commentAbove(call: Node): string {
  let next: Node = call;
  while (next.parent !== null && /^(await_expression|expression_statement)$/.test(next.parent.type)) next = next.parent;
  const comments: string[] = [];
  for (let node = next.previousSibling; node?.type === 'comment'; next = node, node = node.previousSibling) {
    const trailsCode = node.previousSibling?.endPosition.row === node.startPosition.row;
    if (trailsCode || node.endPosition.row < next.startPosition.row - 1) break;
    comments.unshift(node.text);
  }
  return comments.join('\n');
}
