import { createHash } from 'node:crypto';
import type { Node } from 'web-tree-sitter';
import { go } from './go.js';
import { java } from './java.js';
import { javascript } from './javascript.js';
import type { Declaration, Language, Locate } from './language.js';
import { type Grammar, grammarOf, withSyntaxTree } from './parser.js';
import { python } from './python.js';
import { rust } from './rust.js';

const LANGUAGES: Record<Grammar, Language> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python,
  go,
  rust,
  java,
};

export interface DeclaredTests {
  declarations: Declaration[];
  /** The declaration that a reported case comes from. */
  locate: Locate;
}

/** `undefined` for a language that we cannot parse. */
export async function readDeclarations(path: string, text: string): Promise<DeclaredTests | undefined> {
  const grammar = grammarOf(path);
  if (grammar === undefined) return undefined;
  const language = LANGUAGES[grammar];
  const declarations = (await withSyntaxTree(path, text, (root) => declare(root, text, language))) ?? [];
  return { declarations, locate: language.locator(declarations) };
}

function declare(root: Node, text: string, language: Language): Declaration[] {
  const commentStarts = new Map(
    root
      .descendantsOfType(language.comments)
      .map((comment) => [comment.startIndex + comment.text.trimEnd().length, comment.startIndex]),
  );
  const groups: { end: number; declaration: Declaration }[] = [];
  return language.sites(root).map(({ node, title, first = node, notes = [], context, aliases, isGroup }) => {
    const [start, end] = [first.startIndex, node.endIndex];
    while ((groups.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= start) groups.pop();
    const group = groups.at(-1)?.declaration;
    const titles = [...(group?.titles ?? []), title];
    const comments = [...(group?.comments ?? []), [commentAbove(start, text, commentStarts), ...notes].join('\n')];
    // White space is layout, except inside a string.
    const strings = node.descendantsOfType(language.strings).map((string) => string.text.replace(/\r?\n\s*/g, '\n'));
    const code = [...comments, text.slice(start, end), context ?? ''].map((part) => part.replace(/\s+/g, ''));
    const declaration = {
      titles,
      startLine: first.startPosition.row + 1,
      endLine: node.endPosition.row + 1,
      span: [node.startIndex, end] as Declaration['span'],
      comments,
      shape: createHash('sha256')
        .update(JSON.stringify([titles, code, strings]))
        .digest('hex'),
      aliases,
      isGroup,
    };
    groups.push({ end, declaration });
    return declaration;
  });
}

/**
 * The comments that lead up to `start` with no code or blank line among them. They are found by position, since
 * each grammar hangs a comment somewhere else in the tree.
 */
function commentAbove(start: number, text: string, commentStarts: ReadonlyMap<number, number>): string {
  const comments: string[] = [];
  const margin = (index: number): number => {
    let from = index;
    while (text[from - 1] === ' ' || text[from - 1] === '\t') from -= 1;
    return from;
  };
  for (let next = start; ; ) {
    let end = margin(next);
    if (text[end - 1] === '\n') end = margin(end - (text[end - 2] === '\r' ? 2 : 1));
    const from = commentStarts.get(end);
    if (from === undefined) break;
    const lineStart = margin(from);
    const trailsCode = lineStart > 0 && !/[\n\uFEFF]/.test(text.charAt(lineStart - 1));
    // In Python, one that is indented further ends the body of the function above.
    const endsBody = text[from] === '#' && from - lineStart > start - margin(start);
    // Rust's `//!` describes the module around it.
    if (trailsCode || endsBody || text.startsWith('//!', from)) break;
    comments.push(text.slice(from, end));
    next = from;
  }
  return comments.reverse().join('\n');
}
