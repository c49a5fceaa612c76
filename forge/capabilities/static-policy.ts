import type { Node } from 'web-tree-sitter';
import { grouped } from '../model/words.js';
import { withSyntaxTree } from '../syntax/parser.js';

const LONGEST_SOURCE = 20_000;
/** QuickJS has none of these. Naming one shows that the function was not written to be pure. */
const OUTSIDE = new Set(
  `Atomics Buffer Date Deno FinalizationRegistry Function Intl Promise SharedArrayBuffer WeakRef WebAssembly WebSocket
  XMLHttpRequest console document eval exports fetch global globalThis module os performance process require
  setInterval setTimeout std window`.split(/\s+/),
);
const SYNTAX: Record<string, string> = {
  import: 'import',
  export: 'export',
  async: 'async',
  await: 'await',
  meta_property: 'import.meta or new.target',
};
const DECLARES =
  /^(variable_declarator|formal_parameters|function_declaration|array_pattern|catch_clause|for_in_statement|arrow_function)$/;

/** Why a source may not be a capability. The sandbox does not depend on this: it is the first of two lines. */
export async function staticProblems(source: string): Promise<string[]> {
  if (source.length > LONGEST_SOURCE) return [`The source has more than ${grouped(LONGEST_SOURCE)} characters.`];
  return (await withSyntaxTree('run.js', source, problemsIn)) ?? ['The source cannot be parsed.'];
}

function problemsIn(root: Node): string[] {
  const nodes = [root];
  for (const node of nodes) nodes.push(...node.children.filter((child) => child !== null));
  const line = ({ startPosition }: Node): string => `Line ${startPosition.row + 1}`;
  const broken = nodes.find((node) => node.isError || node.isMissing);
  if (broken !== undefined) return [`${line(broken)} is not valid JavaScript.`];

  const declared = new Set(nodes.filter(isDeclared).map(({ text }) => text));
  const problems = nodes.flatMap((node) => {
    const used = forbidden(node, declared);
    return used === undefined ? [] : [`${line(node)} uses ${used}. A capability sees its payload and nothing else.`];
  });
  const hasRun = root
    .descendantsOfType('function_declaration')
    .some((node) => node?.parent?.id === root.id && node.childForFieldName('name')?.text === 'run');
  return [...new Set(problems), ...(hasRun ? [] : ['The source needs a top-level `function run(payload)`.'])];
}

function isDeclared({ type, parent, id }: Node): boolean {
  if (type === 'shorthand_property_identifier_pattern') return true;
  if (type !== 'identifier' || parent === null || !DECLARES.test(parent.type)) return false;
  return !['value', 'right', 'body'].some((field) => parent.childForFieldName(field)?.id === id);
}

function forbidden(node: Node, declared: ReadonlySet<string>): string | undefined {
  const { type } = node;
  if (Object.hasOwn(SYNTAX, type)) return SYNTAX[type];
  if (type === 'identifier' || type === 'shorthand_property_identifier')
    return OUTSIDE.has(node.text) && !declared.has(node.text) ? node.text : undefined;
  if (type !== 'member_expression') return undefined;
  const property = node.childForFieldName('property')?.text;
  if (property === 'constructor') return '.constructor';
  return property === 'random' && node.childForFieldName('object')?.text === 'Math' ? 'Math.random' : undefined;
}
