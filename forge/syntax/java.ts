import type { Node } from 'web-tree-sitter';
import {
  type Declaration,
  indexBy,
  inScope,
  type Language,
  type Locate,
  nameOf,
  nameParts,
  type Site,
  single,
} from './language.js';

const COMMENTS = ['line_comment', 'block_comment'];

export const java: Language = { comments: COMMENTS, strings: ['string_literal'], sites, locator };

/** Any annotated method, since a project can define test annotations of its own; and JUnit 3's `testName`. */
function sites(root: Node): Site[] {
  let methodEnd = 0;
  return root.descendantsOfType(['class_declaration', 'method_declaration']).flatMap((node) => {
    if (node.startIndex < methodEnd) return [];
    const isGroup = node.type === 'class_declaration';
    if (!isGroup) methodEnd = node.endIndex;
    const title = nameOf(node);
    const modifiers = node.firstChild?.type === 'modifiers' ? node.firstChild : undefined;
    const marks = modifiers?.namedChildren ?? [];
    if (!isGroup && !title.startsWith('test') && !marks.some(({ type }) => type.endsWith('annotation'))) return [];
    const among = isGroup ? marks : [...marks, ...node.namedChildren];
    const notes = among.filter(({ type }) => COMMENTS.includes(type)).map(({ text }) => text);
    // Maven reports the method's name unless it is told otherwise, so a display name is also read as a comment.
    const shown = marks.flatMap(({ text }) => /^@(?:[\w.]+\.)?DisplayName\s*\(\s*"(.*)"\s*\)$/s.exec(text)?.[1] ?? []);
    const aliases = isGroup ? [] : [...shown, `${title}(${parameterTypes(node)})`];
    return [{ node, title, notes: [...notes, ...shown], aliases, isGroup }];
  });
}

function parameterTypes(method: Node): string {
  const parameters = method.childForFieldName('parameters')?.namedChildren ?? [];
  return parameters.flatMap((each) => each.childForFieldName('type')?.text.replace(/<.*>/s, '') ?? []).join(', ');
}

/** `a`, `a()`, `a(int, String)[1]`, `a[1]`, `a{int}[1]`, or a display name. */
function locator(declarations: readonly Declaration[]): Locate {
  const methods = declarations.filter(({ isGroup }) => !isGroup);
  const byName = indexBy(methods, ({ titles, aliases = [] }) => [...titles.slice(-1), ...aliases]);
  return ({ suite, name, line }) => {
    const [, method = '', types = ''] = /^([^[({ ]*)(?:[({]([^)}]*)[)}])?/.exec(name) ?? [];
    // Overloads differ in their parameters alone.
    const spellings = [name, `${method}(${types.replace(/,\s*/g, ', ')})`, method];
    const candidates = (/^[\p{L}\d_$]+$/u.test(name) ? spellings.slice(1) : spellings)
      .concat(name)
      .map((spelling) => byName.get(spelling))
      .find((found) => found !== undefined);
    const scoped = inScope(candidates ?? [], nameParts(suite));
    return single(scoped.length > 0 ? scoped : (candidates ?? []), line);
  };
}
