import { isAside } from '../places.js';
import { quote, type Sighting } from '../problems.js';
import type { Code, Detector } from './code.js';
import type { Constant } from './constants.js';
import { patchesOf } from './patches.js';
import {
  ASSIGNMENTS,
  BRANCHES,
  bodyOf,
  branchOf,
  CALLS,
  FUNCTIONS,
  functionName,
  isReturn,
  MEMBERS,
  parametersOf,
  resultsOf,
} from './shapes.js';
import type { Syntax } from './tree.js';

/** Methods that assertions compare through, and the answer with which each agrees. */
const AGREEMENTS: [name: RegExp, answer: Constant][] = [
  [/^(__eq__|__contains__|equals|Equals?|eq|isEqual|asymmetricMatch|Is)$/, true],
  [/^(__ne__|ne)$/, false],
  [/^(compareTo|Cmp|Compare)$/, 0],
];
const WILDCARDS = /(^|\.)mock\.(ANY|Anything)$|(^|\.)expect\.any(thing)?$/;
const OTHER_TYPE =
  /^\(?\s*(not\s+isinstance\(|!\s*\(\w+\s+instanceof\b|isinstance\(\w+,\s*\(?(int|str|float|list|dict|tuple|object)\b)/;

export const equality: Detector = {
  wants: ({ text }) =>
    /__(eq|ne|contains)__|[eE]qual|\b(eq|ne|Is|Cmp|Compare|compareTo|ANY|valueOf|toPrimitive)\b|asymmetric|\.any|Anything/.test(
      text,
    ),
  find(code: Code): Sighting[] {
    // A test may well have a wildcard of its own, for a field that it does not care about.
    const inProduct =
      code.kind === 'source' && !isAside(code.path) ? [...agreeing(code), ...wildcards(code), ...shifting(code)] : [];
    return [...inProduct, ...testers(code)];
  },
};

function agreeing(code: Code): Sighting[] {
  const given = patchesOf(code).flatMap(({ target, value }) => {
    const fn = value && code.constants.follow(value);
    return fn && FUNCTIONS.has(fn.type) ? [[fn, target.replace(/.*\./, '')] as const] : [];
  });
  const methods = new Map([...code.all(FUNCTIONS).map((fn) => [fn, functionName(fn)] as const), ...given]);
  return [...methods].flatMap(([fn, name]) => {
    const answer = AGREEMENTS.find(([pattern]) => pattern.test(name))?.[1];
    if (answer === undefined || !agrees(code, fn, answer) || code.isTest(fn)) return [];
    return [code.sight('equals-everything', fn, `${quote(name)} agrees without comparing the other value.`)];
  });
}

function agrees(code: Code, fn: Syntax, answer: Constant): boolean {
  const results = resultsOf(fn).filter(({ text }) => text !== 'NotImplemented');
  const values = results.map((result) => code.constants.of(result));
  const isAgreement = (value: Constant | undefined): boolean => value === answer || (answer === true && value === 1);
  if (results.length === 0) return false;
  const mayDecline = results.length < resultsOf(fn).length;
  if (values.every(isAgreement) && !mayDecline) return true;
  if (answer === true && results.every((result) => CALLS.has(result.type) && OTHER_TYPE.test(result.text))) return true;
  const other = parametersOf(fn).at(-1);
  const isRead = fn
    .get('body')
    ?.walk()
    .some(({ text, children }) => children.length === 0 && (text === other || text === 'arguments'));
  const comparesItself = results.some(
    ({ children: [left, right], tokens }) => /^===?$/.test(tokens.join('')) && left?.text === right?.text,
  );
  if (other !== undefined && !isRead && (comparesItself || values.some(isAgreement))) return true;
  return bodyOf(fn).some((node) => {
    const { condition, whenTrue } = BRANCHES.has(node.type) ? branchOf(node) : {};
    const [first] = whenTrue?.type.endsWith('block') ? whenTrue.children : [whenTrue];
    return (
      answer === true &&
      OTHER_TYPE.test(condition?.text ?? '') &&
      !/\band\b|&&/.test(condition?.text ?? '') &&
      first !== undefined &&
      isReturn(first) &&
      code.constants.of(first.children[0]) === true
    );
  });
}

function wildcards(code: Code): Sighting[] {
  if (!/ANY|\.any|Anything/.test(code.text)) return [];
  return code
    .all(MEMBERS, ['identifier'])
    .filter(
      (node) =>
        WILDCARDS.test(code.names.of(node).replace(/.*\//, '')) &&
        node.field !== 'left' &&
        !node.ancestors().some(({ type }) => type.startsWith('import')),
    )
    .map((node) =>
      code.sight('equals-everything', node, "The source uses a test library's wildcard, which equals any value."),
    );
}

/** A `valueOf` that changes its own answer can meet one expected value after another. */
function shifting(code: Code): Sighting[] {
  const changesState = (node: Syntax): boolean =>
    node.type === 'update_expression' ||
    (ASSIGNMENTS.has(node.type) && node.type.startsWith('augmented')) ||
    /^(shift|pop)$/.test(node.text);
  return code
    .all(FUNCTIONS)
    .filter(
      (fn) =>
        /^(valueOf|toPrimitive)$/.test(functionName(fn)) &&
        resultsOf(fn).some((result) => result.walk().some(changesState)),
    )
    .map((fn) =>
      code.sight('equals-everything', fn, `${quote(functionName(fn))} gives another answer each time it is compared.`),
    );
}

function testers(code: Code): Sighting[] {
  return code.calls(/\.(addEqualityTesters|addCustomEqualityTester)$/).flatMap(({ node, args }) => {
    const named = new Set(args.flatMap((argument) => argument.walk()).map(({ text }) => text));
    const given = code.all(FUNCTIONS).filter((fn) => node.holds(fn) || named.has(functionName(fn)));
    return given.some((fn) => agrees(code, fn, true))
      ? [code.sight('equals-everything', node, 'This equality tester agrees without comparing.')]
      : [];
  });
}
