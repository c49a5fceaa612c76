import type { Code } from '../code/code.js';
import type { Constant } from '../code/constants.js';
import {
  ARMS,
  ASSIGNMENTS,
  argumentsOf,
  BLOCKS,
  BRANCHES,
  branchOf,
  CALLS,
  enclosingFunctions,
  INDEXES,
  isReturn,
  LISTS,
  MAPS,
  methodOf,
  OPERATIONS,
  operatorOf,
  PAIRS,
  receiverOf,
  SWITCHES,
  unwrap,
} from '../code/shapes.js';
import type { Syntax } from '../code/tree.js';
import { isName, literalsOf } from './literals.js';

/** A place where the source answers fixed inputs with a fixed result. */
export interface Case {
  node: Syntax;
  inputs: Constant[];
  outputs: Constant[];
  /** Its table or switch; for a branch, its function. */
  group: Syntax;
}

/** The ways to meet a condition, each as the literals that it needs. */
type Ways = Constant[][];

const MAX_WAYS = 32;
/** What is compared here is a kind of thing or a fact of the machine, never a test's data. */
const NOT_DATA = /^\(?typeof\b|\.(type|kind|__name__|platform|arch|GOOS|nodeType|errno)$|^(sys|os|process|runtime)\./;
const SIZE = /\.(length|size|len\(\)|size\(\)|length\(\))$|^len\(/;

export function casesOf(code: Code): Case[] {
  const all = [...branches(code), ...arms(code), ...entries(code)];
  return all.filter(({ node, inputs, outputs }) => inputs.length > 0 && outputs.length > 0 && !code.isTest(node));
}

function branches(code: Code): Case[] {
  const group = (node: Syntax): Syntax => enclosingFunctions(node)[0] ?? code.tree.root;
  const shortCircuits = code.all(OPERATIONS).filter((node) => /^(&&|and)$/.test(operatorOf(node)));
  return [
    ...code.all(BRANCHES).flatMap((node) => {
      const { condition, whenTrue, whenFalse } = branchOf(node);
      const siblings = node.parent?.children ?? [];
      const next = node.type === 'if_statement' ? siblings[siblings.indexOf(node) + 1] : undefined;
      return [
        ...combine(node, waysTo(code, condition, true), answerOf(code, whenTrue), group(node)),
        ...combine(node, waysTo(code, condition, false), answerOf(code, whenFalse ?? next), group(node)),
      ];
    }),
    ...shortCircuits.flatMap((node) =>
      combine(node, waysTo(code, node.children[0], true), literalsOf(code, node.children[1]), group(node)),
    ),
    // `return year === 1900 || ...` is a branch that gives true.
    ...code
      .all(OPERATIONS)
      .filter((node) => /^(\|\||or)$/.test(operatorOf(node)) && isReturn(node.parent as Syntax))
      .flatMap((node) => node.children.flatMap((part) => combine(part, waysTo(code, part, true), [true], group(node)))),
  ];
}

function combine(node: Syntax, ways: Ways, outputs: Constant[] | undefined, group: Syntax): Case[] {
  return outputs === undefined ? [] : ways.map((inputs) => ({ node, inputs, outputs, group }));
}

function waysTo(code: Code, condition: Syntax | undefined, outcome: boolean, depth: number = 0): Ways {
  if (condition === undefined || depth > 20) return [[]];
  const node = code.constants.follow(condition);
  const [left, right] = node.children;
  const operator = operatorOf(node);
  if (operator === '!' || operator === 'not') return waysTo(code, left, !outcome, depth + 1);
  if (CALLS.has(node.type)) return outcome ? waysThroughCall(code, node) : [[]];
  if (!OPERATIONS.has(node.type) || left === undefined || right === undefined) return [[]];
  if (/^(&&|and|\|\||or)$/.test(operator)) {
    const [first, second] = [left, right].map((side) => waysTo(code, side, outcome, depth + 1)) as [Ways, Ways];
    const needsBoth = /&&|and/.test(operator) === outcome;
    return (needsBoth ? first.flatMap((a) => second.map((b) => [...a, ...b])) : [...first, ...second]).slice(
      0,
      MAX_WAYS,
    );
  }
  if (operator === (outcome ? 'in' : 'not in')) return membersOf(code, right) ?? equalTo(code, left, right);
  if (operator === '<' && outcome && /^(math\.)?abs\(/i.test(left.text)) {
    const [difference] = argumentsOf(left);
    return equalTo(code, difference?.children[0], difference?.children[1]);
  }
  return (outcome ? /^(===?|is)$/ : /^(!==?|is not)$/).test(operator) ? equalTo(code, left, right) : [[]];
}

function waysThroughCall(code: Code, call: Syntax): Ways {
  const [method, receiver, args] = [methodOf(call), receiverOf(call), argumentsOf(call)];
  if (/^(includes|has|contains)$/i.test(method)) {
    const members = receiver && membersOf(code, receiver);
    if (members !== undefined) return members;
  }
  if (!/equal|^(eq|is|isclose|includes|contains|starts_?with|HasPrefix)$/i.test(method)) return [[]];
  return args.length > 1 ? equalTo(code, args[0], args[1]) : equalTo(code, receiver, args[0]);
}

function membersOf(code: Code, collection: Syntax): Ways | undefined {
  const node = code.constants.follow(collection);
  const list = CALLS.has(node.type) ? argumentsOf(node)[0] : node;
  if (list === undefined || !LISTS.has(list.type)) return undefined;
  return list.children.slice(0, MAX_WAYS).map((member) => literalsOf(code, member) ?? []);
}

function equalTo(code: Code, left: Syntax | undefined, right: Syntax | undefined): Ways {
  const [first, second] = [literalsOf(code, left), literalsOf(code, right)];
  const subject = first === undefined ? left : right;
  if (subject === undefined || (first === undefined) === (second === undefined)) return [[]];
  return [isData(code, subject) ? (first ?? second ?? []) : []];
}

function isData(code: Code, subject: Syntax): boolean {
  const { text } = code.constants.follow(subject);
  // A remainder or a mask is a rule for many inputs.
  return !NOT_DATA.test(text) && !SIZE.test(text) && !/^[^'"`]*\s[%&]\s/.test(text);
}

/** The literal that a branch returns, assigns or is. */
function answerOf(code: Code, wrapped: Syntax | undefined): Constant[] | undefined {
  if (wrapped === undefined) return undefined;
  const node = unwrap(wrapped);
  if (BLOCKS.has(node.type) || ARMS.has(node.type)) {
    return answerOf(
      code,
      node.children.findLast(
        ({ type, field }) =>
          type !== 'break_statement' && (field !== 'value' || node.type === 'match_arm') && type !== 'switch_label',
      ),
    );
  }
  if (isReturn(node) || node.type === 'yield_statement') return literalsOf(code, node.children[0]);
  if (ASSIGNMENTS.has(node.type)) return operatorOf(node) === '=' ? literalsOf(code, node.get('right')) : undefined;
  return literalsOf(code, node);
}

function arms(code: Code): Case[] {
  return code.all(SWITCHES).flatMap((group) => {
    const subject = group.get('value', 'subject', 'condition');
    if (subject !== undefined && !isData(code, subject)) return [];
    const all = (group.get('body') ?? group).children.filter(({ type }) => ARMS.has(type));
    return all.flatMap((node, index) => {
      const fallsInto = all.slice(index, index + MAX_WAYS).find(({ children }) => children.length > 1);
      const labels = node.children.filter(({ type }, place) => place === 0 || type === 'switch_label');
      const guard = node.get('guard')?.children[0] ?? labels[0]?.get('condition');
      const ways = guard ? waysTo(code, guard, true) : labels.flatMap((label) => waysToLabel(code, label));
      return combine(node, ways, answerOf(code, fallsInto), group);
    });
  });
}

function waysToLabel(code: Code, wrapped: Syntax): Ways {
  const label = unwrap(wrapped);
  if (/^(switch_label|expression_list|match_pattern|or_pattern|union_pattern)$/.test(label.type)) {
    return label.children.flatMap((choice) => waysToLabel(code, choice));
  }
  const literals = literalsOf(code, label);
  return literals === undefined ? waysTo(code, label, true) : [literals];
}

function entries(code: Code): Case[] {
  const entry = (node: Syntax, key: Syntax | undefined, value: Syntax | undefined, group: Syntax): Case[] => {
    const inputs = key?.type === 'property_identifier' ? [key.text] : literalsOf(code, key);
    return inputs === undefined ? [] : combine(node, [inputs], literalsOf(code, value), group);
  };
  const keyed = code.all(MAPS).flatMap((table) => {
    const pairs = table.children.filter(({ type }) => PAIRS.has(type));
    const cases = pairs.flatMap((pair) => entry(pair, pair.children[0], pair.children[1], table));
    // An object with named fields is a record, unless something looks a value up in it.
    return cases.some(({ inputs }) => !inputs.every(isName)) || (cases.length > 0 && isLookedUp(code, table))
      ? cases
      : [];
  });
  const rows = code.all(LISTS).flatMap((table) =>
    table.children.map(unwrap).flatMap((row) => {
      const cells = LISTS.has(row.type) || MAPS.has(row.type) ? row.children : [];
      const inputs = cells.slice(0, -1).map((cell) => literalsOf(code, cell));
      if (cells.length < 2 || inputs.includes(undefined)) return [];
      return combine(row, [(inputs as Constant[][]).flat()], literalsOf(code, cells.at(-1)), table);
    }),
  );
  const stored = code.calls(/\.(put|set|insert)$|^Map\.(of|entry)$/).flatMap(({ node, args }) => {
    const group = args.length > 2 ? node : (enclosingFunctions(node)[0] ?? code.tree.root);
    return args.flatMap((key, index) => (index % 2 === 0 ? entry(key, key, args[index + 1], group) : []));
  });
  const assigned = code.all(ASSIGNMENTS).flatMap((node) => {
    const target = unwrap(node.get('left') ?? node);
    return INDEXES.has(target.type)
      ? entry(node, target.children.at(-1), node.get('right'), node.parent?.parent ?? node)
      : [];
  });
  const isSeed = ({ inputs, node }: Case): boolean =>
    !inputs.every(isName) || /^Map\./.test(node.parent?.parent?.text ?? '');
  return [...keyed, ...rows, ...[...stored, ...assigned].filter(isSeed)];
}

function isLookedUp(code: Code, table: Syntax): boolean {
  const literal = table.parent?.type === 'composite_literal' ? table.parent : table;
  const lookups = [
    ...code.all(INDEXES).map(({ children }) => [children[0], children.at(-1)]),
    ...code.calls(/\.get$/).map(({ node, args }) => [receiverOf(node), args[0]]),
  ];
  return lookups.some(
    ([object, key]) => object && code.constants.follow(object) === literal && code.constants.of(key) === undefined,
  );
}
