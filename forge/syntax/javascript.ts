import type { Node } from 'web-tree-sitter';
import { type Declaration, indexBy, type Language, type Locate, type Site, single } from './language.js';

/** `test`, `it.only`, `describe.each(...)`, and node:test's subtests, `t.test`. */
const TEST_CALLEE = /^(?:[xf]?(?:test|it|describe|suite|context|specify)|t\.test)\b/;
/** What a runner fills in: `%s` and `$name` from a table's row, or a template's expression. */
const PLACEHOLDER = /%[sdifjop#$]|\$\{[^}]*\}|\$[\w.#]+/;

export const javascript: Language = {
  comments: ['comment'],
  strings: ['string', 'template_string'],
  sites: (root) => root.descendantsOfType('call_expression').flatMap(siteOf),
  locator,
};

function siteOf(call: Node): Site[] {
  const callee = call.childForFieldName('function');
  if (callee === null || !TEST_CALLEE.test(callee.text)) return [];
  const { parent } = call;
  // In `test.each(rows)('title', fn)` the inner call declares nothing.
  if (parent?.type === 'call_expression' && parent.childForFieldName('function')?.equals(call)) return [];
  const first = call.childForFieldName('arguments')?.namedChildren.find(({ type }) => type !== 'comment');
  if (first === undefined) return [];
  const { text } = first;
  const title = /^(template_)?string$/.test(first.type) ? text.slice(1, -1).replace(/\\(['"`\\])/g, '$1') : text;
  return [{ node: call, title, first: parent?.type === 'await_expression' ? parent : call }];
}

/** By title first, since a transpiler can shift the lines that a runner reports; by line for computed titles. */
function locator(declarations: readonly Declaration[]): Locate {
  const byTitles = indexBy(declarations, ({ titles }) => [JSON.stringify(titles)]);
  const templates = declarations.filter(({ titles }) => titles.some((title) => PLACEHOLDER.test(title)));
  let byLine: Map<string, Declaration[]> | undefined;
  return ({ suite, name, line }) => {
    const titles = [...suite, name];
    const named = byTitles.get(JSON.stringify(titles));
    if (named !== undefined) return single(named, line);
    if (line !== undefined) {
      byLine ??= indexBy(declarations, ({ startLine, endLine }) =>
        Array.from({ length: endLine - startLine + 1 }, (_, offset) => String(startLine + offset)),
      );
      return byLine.get(String(line))?.findLast((declaration) => declaration.titles.length === titles.length);
    }
    const fitting = templates.filter(
      (template) =>
        template.titles.length === titles.length &&
        template.titles.every((title, index) => fits(title, titles[index] as string)),
    );
    return single(fitting, undefined);
  };
}

function fits(template: string, title: string): boolean {
  const [opening = '', ...rest] = template.split(PLACEHOLDER);
  const closing = rest.pop();
  if (closing === undefined) return template === title;
  // A title that is all placeholders would fit any test.
  if (`${opening}${rest.join('')}${closing}`.trim() === '' || !title.startsWith(opening)) return false;
  let from = opening.length;
  for (const piece of rest) {
    const found = title.indexOf(piece, from);
    if (found < 0) return false;
    from = found + piece.length;
  }
  return title.slice(from).endsWith(closing);
}
