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
  isReturn,
  LISTS,
  methodOf,
  OPERATIONS,
  operatorOf,
  receiverOf,
  SWITCHES,
  unwrap,
} from '../code/shapes.js';
import type { Syntax } from '../code/tree.js';
import type { Case } from './case.js';
import { literalsOf, sizeMark } from './literals.js';

/** The ways to meet a condition, each as the literals that it needs. */
type Ways = Constant[][];

const MAX_WAYS = 32;
/** What is compared here is a kind of thing or a fact of the machine, never a test's data. */
const NOT_DATA = /^\(?typeof\b|\.(type|kind|__name__|platform|arch|GOOS|nodeType|errno)$|^(sys|os|process|runtime)\./;
const SIZE = /\.(length|size|len\(\)|size\(\)|length\(\))$|^len\(/;

export function branches(code: Code): Case[] {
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
  const exact = method === 'test' ? /^\/\^([\w ,:=-]+)\$\/$/.exec(receiver?.text ?? '')?.[1] : undefined;
  if (exact !== undefined) return [[exact]];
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
  const values = first ?? second ?? [];
  const [count] = values;
  if (typeof count === 'number' && count > 2 && SIZE.test(code.constants.follow(subject).text))
    return [[sizeMark(count)]];
  return [isData(code, subject) ? values : []];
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

export function arms(code: Code): Case[] {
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
