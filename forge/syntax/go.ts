import { createHash } from 'node:crypto';
import type { Node } from 'web-tree-sitter';
import { type Declaration, indexBy, type Language, type Locate, nameOf, type Site } from './language.js';

const STRINGS = ['interpreted_string_literal', 'raw_string_literal'];

export const go: Language = { comments: ['comment'], strings: STRINGS, sites, locator };

function sites(root: Node): Site[] {
  return root.namedChildren.flatMap((node) => {
    const title = /^(function|method)_declaration$/.test(node.type) ? nameOf(node) : '';
    if (!/^(Test|Example|Fuzz)/.test(title)) return [];
    const runs = node
      .descendantsOfType('call_expression')
      .filter((call) => /^\w+(\.T\(\))?\.Run$/.test(call.childForFieldName('function')?.text ?? ''))
      .map((call) => ({ node: call, title: stringIn(call.childForFieldName('arguments')?.firstNamedChild) }));
    const written = runs.flatMap((run) => (run.title === undefined ? [] : [{ node: run.node, title: run.title }]));
    const inside = [...written, ...(written.length < runs.length ? rowsOf(node) : [])];
    return [{ node, title }, ...inside.sort((a, b) => a.node.startIndex - b.node.startIndex)];
  });
}

/** A table's rows, each titled by its first string. The code around the table is part of every one. */
function rowsOf(test: Node): Site[] {
  const rows: Site[] = [];
  for (const value of test.descendantsOfType('literal_value')) {
    const element = value.parent;
    if (element?.type !== 'literal_element' || value.startIndex < (rows.at(-1)?.node.endIndex ?? 0)) continue;
    const node = element.parent?.type === 'keyed_element' ? element.parent : element;
    const title = stringIn(node.descendantsOfType(STRINGS)[0]);
    if (title !== undefined) rows.push({ node, title });
  }
  const { text, startIndex } = test;
  const starts = [0, ...rows.map(({ node }) => node.endIndex - startIndex)];
  const around = starts.map((from, index) =>
    text.slice(from, (rows[index]?.node.startIndex ?? test.endIndex) - startIndex),
  );
  const code = around
    .join('')
    .replace(/^\s*\/\/.*$/gm, '')
    .replace(/[\s,]+/g, '');
  const context = createHash('sha256').update(code).digest('hex');
  return rows.map((row) => ({ ...row, context }));
}

function stringIn(node: Node | null | undefined): string | undefined {
  return node && STRINGS.includes(node.type) ? node.text.slice(1, -1).replace(/\\(["\\])/g, '$1') : undefined;
}

/** `TestA/sub_test/deeper`. A subtest with a computed name belongs to the nearest declaration around it. */
function locator(declarations: readonly Declaration[]): Locate {
  const byPath = indexBy(declarations, ({ titles }) => [titles.join('/').replace(/\s/g, '_')]);
  return ({ suite, name }) => {
    // Some reports give a subtest's parents as its suite.
    const parent = suite.findIndex((part) => byPath.has(part));
    const path = [...(parent < 0 ? [] : suite.slice(parent)), name].join('/').replace(/\s/g, '_').split('/');
    // A suite's methods run as the subtests of one function.
    const method = path.findLastIndex((part) => byPath.has(part));
    for (let end = path.length; method >= 0 && end > method; end -= 1) {
      const found = byPath.get(path.slice(method, end).join('/'));
      if (found?.length === 1) return found[0];
    }
    return undefined;
  };
}
