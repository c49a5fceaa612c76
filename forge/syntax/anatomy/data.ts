import { isCall, isChain, stepsOf } from '../chains.js';
import { type Code, fieldOf, isLiteral, isName, leavesOf, partsOf, pathUp, tokenOf, within } from '../code.js';
import type { Unit } from './file.js';

const LIST =
  /^(array|list|tuple|set|object|dictionary|literal_value|array_expression|element_value_array_initializer)$/;
const ITERATES = /^(forEach|each|for|map|parametrize|expand)$/;
const WORDING = /^(Errorf?|Fatalf?|Logf?|Skipf?|fail|log)$/;

/** A unit, with the variables and functions outside it that it names, and those that they name. */
export function extentOf(unit: Unit): Code[] {
  const nodes = new Set([unit.node]);
  for (const node of nodes) {
    for (const { text } of leavesOf(node).filter(isName)) {
      for (const found of unit.file.definitions.get(text) ?? []) if (found.owner === undefined) nodes.add(found.node);
    }
  }
  const holdsUnit = ({ start, end }: Code): boolean => start <= unit.node.start && unit.node.end <= end;
  return [...nodes].filter((node) => node === unit.node || !holdsUnit(node));
}

/** The values that a unit works with: its inputs and expectations, without its title and its messages. */
export function valuesOf(unit: Unit): string[] {
  const isWording = (code: Code): boolean => isCall(code) && WORDING.test(stepsOf(code).at(-1)?.name ?? '');
  const isDocstring = ({ parent }: Code): boolean => parent?.type === 'expression_statement';
  const values = [...extentOf(unit), ...loopsAround(unit)]
    .flatMap((node) => within(node, (inner) => !isLiteral(inner) && !isWording(inner)))
    .filter((code) => isLiteral(code) && !isDocstring(code))
    .map(tokenOf);
  const title = values.indexOf(`"${unit.titles.at(-1)}"`);
  return values.filter((_, index) => index !== title);
}

/** The tables that declare the unit once for each row. */
function loopsAround(unit: Unit): Code[] {
  const loops: Code[] = [];
  for (let at = unit.node.parent; at !== undefined; at = at.parent) loops.push(...tablesOf(at, unit));
  return loops;
}

/** The rows of each table that a unit goes through. */
export function rowsOf(unit: Unit): Code[] {
  const tables = within(unit.node).flatMap((code) => tablesOf(code, unit));
  return [...new Set([...tables, ...loopsAround(unit)])].flatMap(partsOf);
}

/** What keeps a unit's loops from some of their rows: a slice, a filter or a `break`. */
export function shortcutsOf(unit: Unit): Code[] {
  const around = pathUp(unit.node).slice(1);
  const isCut = ({ text }: Code): boolean =>
    /^[\w.]+\[[^[\]]*:[^[\]]*\]$|^[\w.]+\.(slice|splice|filter)\(|^(itertools\.)?islice\(/.test(text);
  const sources = [...within(unit.node), ...around].flatMap(loopSourcesOf).filter(isCut);
  const breaks = within(unit.node).filter(
    ({ type, parent }) => type === 'break_statement' && !/switch|case/.test(parent?.type ?? ''),
  );
  return [...sources, ...breaks];
}

function tablesOf(code: Code, unit: Unit): Code[] {
  return loopSourcesOf(code).flatMap((source) => listIn(source, unit, 0));
}

function loopSourcesOf(code: Code): Code[] {
  const sources: (Code | undefined)[] = [];
  if (/^(for_in_statement|for_statement|range_clause|for_expression|enhanced_for_statement)$/.test(code.type))
    sources.push(fieldOf(code, 'right', 'value'));
  if (isChain(code) && isCall(code)) {
    for (const { name, args = [] } of stepsOf(code).filter((step) => ITERATES.test(step.name))) {
      const receiver = fieldOf(fieldOf(code, 'function'), 'object');
      sources.push(name === 'parametrize' ? args[1] : /^(forEach|map)$/.test(name) ? receiver : args[0]);
    }
  }
  return sources.filter((source) => source !== undefined);
}

function listIn(source: Code, unit: Unit, depth: number): Code[] {
  if (LIST.test(source.type)) return [source];
  if (depth > 3) return [];
  if (isName(source)) {
    const definitions = unit.file.definitions.get(source.text) ?? [];
    const definition = definitions.find(({ owner }) => owner === unit) ?? definitions.find(({ owner }) => !owner);
    const value = fieldOf(definition?.node, 'value', 'right');
    return value === undefined ? [] : listIn(value, unit, depth + 1);
  }
  const isWrapper = /^(expression_list|composite_literal|as_expression|parenthesized_expression)$/.test(source.type);
  const viewed = /^(?:Object\.entries\((\w+)\)|(\w+)\.items\(\))$/.exec(source.text);
  const inner = isWrapper
    ? partsOf(source)
    : leavesOf(source).filter(({ text }) => text === (viewed?.[1] ?? viewed?.[2]));
  return inner.flatMap((each) => listIn(each, unit, depth + 1));
}
