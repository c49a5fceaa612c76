import type { Code } from '../code/code.js';
import type { Constant } from '../code/constants.js';
import {
  ASSIGNMENTS,
  argumentsOf,
  BLOCKS,
  CALLS,
  enclosingFunctions,
  INDEXES,
  LISTS,
  MAPS,
  methodOf,
  OPERATIONS,
  operatorOf,
  PAIRS,
  receiverOf,
  unwrap,
} from '../code/shapes.js';
import type { Syntax } from '../code/tree.js';
import type { Case } from './case.js';
import { isName, isPlain, literalsOf } from './literals.js';

/** The entries of tables in which an answer is looked up. A table that feeds a calculation is a part of a rule. */
export function entries(code: Code): Case[] {
  const answering = answeringTables(code);
  const entry = (node: Syntax, key: Syntax | undefined, value: Syntax | undefined, group: Syntax): Case[] => {
    const [inputs, outputs] = [
      key?.type === 'property_identifier' ? [key.text] : literalsOf(code, key),
      literalsOf(code, value),
    ];
    return inputs === undefined || outputs === undefined ? [] : [{ node, inputs, outputs, group }];
  };
  const isTable = (table: Syntax, cases: readonly Case[]): boolean =>
    cases.length > 0 &&
    (answering.has(holderOf(table)) ||
      (cases.some(({ inputs }) => !inputs.every(isName)) && isForOtherFiles(code, table)));

  const keyed = code.all(MAPS).flatMap((table) => {
    const cases = table.children.flatMap((pair) =>
      PAIRS.has(pair.type) ? entry(pair, pair.children[0], pair.children[1], table) : [],
    );
    return isTable(table, cases) ? cases : [];
  });
  const rows = code.all(LISTS).flatMap((table) => {
    const cases = table.children.map(unwrap).flatMap((row): Case[] => {
      const cells = LISTS.has(row.type) || MAPS.has(row.type) ? row.children.map((cell) => literalsOf(code, cell)) : [];
      if (cells.length < 2 || cells.includes(undefined)) return [];
      const outputs = cells.pop() as Constant[];
      return [{ node: row, inputs: (cells as Constant[][]).flat(), outputs, group: table }];
    });
    return cases.length > 0 && (answering.has(holderOf(table)) || isSearched(code, table)) ? cases : [];
  });
  const built = code.calls(/^Map\.of$/).flatMap(({ node, args }) => {
    const cases = args.flatMap((key, index) => (index % 2 === 0 ? entry(key, key, args[index + 1], node) : []));
    return isTable(node, cases) ? cases : [];
  });
  const stores = [
    ...code.calls(/\.(put|set|insert)$/).map(({ node, args }) => [node, receiverOf(node), args[0], args[1]]),
    ...code.all(ASSIGNMENTS).flatMap((node) => {
      const target = unwrap(node.get('left') ?? node);
      return INDEXES.has(target.type) ? [[node, target.children[0], target.children.at(-1), node.get('right')]] : [];
    }),
  ];
  const seeded = stores.flatMap(([node, object, key, value]) => {
    const table = object && code.constants.follow(object);
    return node && table && answering.has(table) ? entry(node, key, value, table) : [];
  });
  return [...keyed, ...rows, ...built, ...seeded.filter(({ outputs }) => !outputs.every(isPlain))];
}

/** The expression that a name for the table would stand for: `new Map([...])`, `map[int]int{...}`. */
function holderOf(table: Syntax): Syntax {
  const call = table.parent?.type.startsWith('argument') ? table.parent.parent : undefined;
  return call ?? (table.parent?.type === 'composite_literal' ? table.parent : table);
}

function answeringTables(code: Code): Set<Syntax> {
  const lookups = [
    ...code.all(INDEXES).map((node) => ({ node, object: node.children[0], key: node.children.at(-1) })),
    ...code
      .all(CALLS)
      .filter((node) => /^get(OrDefault)?$/.test(methodOf(node)))
      .map((node) => ({ node, object: receiverOf(node), key: argumentsOf(node)[0] })),
  ];
  return new Set(
    lookups.flatMap(({ node, object, key }) => {
      if (object === undefined || key === undefined || code.constants.of(key) !== undefined) return [];
      const outer = node.ancestors();
      const statement = outer.slice(
        0,
        Math.max(
          0,
          outer.findIndex(({ type }) => BLOCKS.has(type)),
        ),
      );
      const isOperand = statement.some(
        (part) => (OPERATIONS.has(part.type) || ASSIGNMENTS.has(part.type)) && /^[-+*/%<>]/.test(operatorOf(part)),
      );
      const isRepeated = outer.some(({ type }) =>
        /^(for|while|enhanced_for)_|comprehension|^generator_expression/.test(type),
      );
      return isOperand || isRepeated ? [] : [code.constants.follow(object)];
    }),
  );
}

export function mentionsOf(code: Code, table: Syntax): Syntax[] {
  const declaration = table.ancestors().find((node) => node.get('name', 'left', 'pattern') !== undefined);
  const name = declaration?.get('name', 'left', 'pattern');
  if (name === undefined) return [];
  return code.named(name.text).filter((node) => !name.holds(node));
}

/** A file of answers that another file looks into. */
function isForOtherFiles(code: Code, table: Syntax): boolean {
  const isOutermost = !table.ancestors().some(({ type }) => MAPS.has(type) || LISTS.has(type));
  return (
    isOutermost &&
    enclosingFunctions(table).length === 0 &&
    mentionsOf(code, table).every(({ parent }) => /export|^object$|^assignment_expression$/.test(parent?.type ?? ''))
  );
}

/** Whether a loop or a `find` goes through the rows for one that equals the input. */
function isSearched(code: Code, table: Syntax): boolean {
  return [table, ...mentionsOf(code, table)].some((mention) => {
    const search = mention
      .ancestors()
      .find((node) => /^(enhanced_)?for_/.test(node.type) || (CALLS.has(node.type) && methodOf(node) === 'find'));
    const isEquality = (node: Syntax): boolean =>
      OPERATIONS.has(node.type) &&
      /^===?$/.test(operatorOf(node)) &&
      node.children.every((side) => code.constants.of(side) === undefined);
    return search?.walk().some(isEquality) === true;
  });
}
