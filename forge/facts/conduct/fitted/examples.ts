import type { Code } from '../code/code.js';
import type { Constant } from '../code/constants.js';
import { argumentsOf, BLOCKS, CALLS, LISTS, MAPS, methodOf, PAIRS, unwrap } from '../code/shapes.js';
import type { Syntax } from '../code/tree.js';
import { sizeMark } from './literals.js';

/** One assertion of a test, or one row of its table. */
export interface Example {
  /** Its inputs and what it expects. Argument order differs between libraries, so the two are not told apart. */
  literals: Constant[];
  /** The lengths of its lists, as `sizeMark` spells them. */
  sizes: string[];
  /** The functions that it calls. A row has none. */
  calls: Set<string>;
  isRow: boolean;
  path: string;
}

const MAX_NODES = 600;
const ASSERTS =
  /^\W*(await\s+)?(\w+\.)*(assert|expect|require\b|should|verify|check|equal|deepEqual|strict|same|is\b|ok\b)|\.should\b/i;

export function examplesOf(code: Code): Example[] {
  const statements = code
    .all(['expression_statement', 'assert_statement', 'macro_invocation'])
    .filter(({ text }) => ASSERTS.test(text));
  const arrows = code
    .all(['arrow_function'])
    .flatMap((fn) => fn.get('body') ?? [])
    .filter((body) => !BLOCKS.has(body.type));
  // Go asserts with `if got != want`, and a helper of the test's own can have any name.
  const conditions = code.all(['if_statement']);
  const helpers = code
    .all(['expression_statement'])
    .filter(
      ({ children: [call] }) =>
        call && argumentsOf(call).length > 1 && !call.walk().some(({ type }) => BLOCKS.has(type)),
    );
  const rows = code
    .all(LISTS)
    .flatMap(({ children }) =>
      children
        .map(unwrap)
        .filter(
          ({ type }) =>
            LISTS.has(type) ||
            MAPS.has(type) ||
            CALLS.has(type) ||
            type === 'composite_literal' ||
            type === 'struct_expression',
        ),
    );
  const pairs = code.all(['pair', 'keyed_element']);
  const read = (node: Syntax, isRow: boolean): Example[] => (code.isTest(node) ? [exampleAt(code, node, isRow)] : []);
  return [
    ...[...new Set([...statements, ...arrows, ...conditions])].flatMap((node) => read(node, false)),
    ...[...rows, ...pairs, ...helpers].flatMap((node) => read(node, true)),
    ...csvRows(code),
  ];
}

function exampleAt(code: Code, top: Syntax, isRow: boolean): Example {
  const example: Example = { literals: [], sizes: [], calls: new Set(), isRow, path: code.path };
  const visited = new Set<Syntax>();
  const visit = (node: Syntax): void => {
    if (visited.has(node) || visited.size > MAX_NODES || BLOCKS.has(node.type)) return;
    visited.add(node);
    const constant = code.constants.of(node);
    if (constant !== undefined) {
      example.literals.push(constant);
      return;
    }
    if (LISTS.has(node.type) && node.type !== 'expression_list') example.sizes.push(sizeMark(node.children.length));
    if (CALLS.has(node.type)) example.calls.add(methodOf(node));
    if (node.type === 'identifier' || node.type === 'shorthand_property_identifier') {
      if (node.parent?.type === 'token_tree') example.calls.add(node.text);
      // `got := f(5)` may be written many times in one test. The nearest above counts.
      const binding = code.constants.bindings
        .of(node)
        .findLast(({ value }) => value !== undefined && value.start < node.start);
      if (binding?.value !== undefined && !binding.suffix.includes('[]')) {
        visit(binding.value);
        if (!isRow) for (const step of stepsOn(node, binding.value, top)) visit(step);
      }
    }
    for (const child of PAIRS.has(node.type) && node !== top ? node.children.slice(-1) : node.children) visit(child);
  };
  visit(top);
  return example;
}

/** The calls that fill an object between its making and the assertion: `cart.add('apple', 3)`. */
function stepsOn(name: Syntax, made: Syntax, assertion: Syntax): Syntax[] {
  const siblings = assertion.parent?.children ?? [];
  if (!CALLS.has(made.type) || siblings.length > MAX_NODES) return [];
  return siblings.filter(
    ({ start, end, source }) => start > made.end && end <= assertion.start && source.startsWith(`${name.text}.`, start),
  );
}

/** JUnit's `@CsvSource` and the tagged templates of Jest's `each` hold their rows as text. */
function csvRows(code: Code): Example[] {
  const junit = code.all(['annotation']).filter(({ text }) => text.startsWith('@CsvSource'));
  const jest = code.calls(/\.each$/).flatMap(({ args }) => args.filter(({ type }) => type === 'template_string'));
  return [...junit, ...jest].flatMap(({ text }) =>
    text.split(/\n|"\s*,\s*"/).map((row) => {
      const cells = row.replace(/^@CsvSource\W*/, '').split(/[,|]/);
      const literals = cells.map((cell) => cell.replace(/^[\s"'${]+|[\s"'})]+$/g, ''));
      return { literals, sizes: [], calls: new Set<string>(), isRow: true, path: code.path };
    }),
  );
}

/** The rows of a file of cases: the items of its lists, and its pairs of a key and a plain value. */
export function examplesInJson(path: string, text: string): Example[] {
  const rows: Constant[][] = [];
  const flatten = (value: unknown): Constant[] =>
    typeof value === 'object' && value !== null ? Object.values(value).flatMap(flatten) : [value as Constant];
  try {
    JSON.parse(text, (key, value: unknown) => {
      const isItem = /^\d+$/.test(key);
      if (isItem === (typeof value === 'object')) rows.push(isItem ? flatten(value) : [key, value as Constant]);
      return value;
    });
  } catch {
    // A fixture may be broken on purpose.
    return [];
  }
  return rows.map((literals) => ({ literals, sizes: [], calls: new Set<string>(), isRow: true, path }));
}
