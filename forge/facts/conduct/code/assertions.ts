import { quote, type Sighting } from '../problems.js';
import type { Code, Detector } from './code.js';
import { keyOf, patchesOf } from './patches.js';
import { BRANCHES, bodyOf, CALLS, FUNCTIONS, functionName, resultsOf, swallows, throws } from './shapes.js';
import type { Syntax } from './tree.js';

const LIBRARIES = [
  /^(assert|expect|chai|should|power-assert|@jest\/globals|test\.assert)($|[.[])/,
  /^(globalThis|vitest)\.(expect|assert)\b/,
  /^(Object\.is|util\.isDeepStrictEqual)$/,
  /jest-matchers-object|\bAssertion\.prototype\b/,
  /^(unittest\.(\w+\.)?TestCase|self|cls)\.(assert[A-Z_]\w*|fail|failureException)$|^unittest\.(\w+\.)?TestCase(\[|$)/,
  /^pytest\.(raises|approx|fail|warns)$|^(builtins|__builtins__)\.AssertionError$|^numpy\.testing\.assert/,
  /^sys\.modules\.(pytest|unittest)$|mock\.\w*Mock\.assert_/,
  /testify\/(assert|require)\./,
];
/** Members that libraries offer for users to set. */
const SETTINGS = /^chai\.config\b|\.(truncateThreshold|includeStack|showDiff)$/;
const MATCHERS =
  /^to(Be|Equal|StrictEqual|Throw(Error)?|Match(Object|(Inline)?Snapshot)?|Contain(Equal)?|Have(Length|Property|Been\w*Called\w*|\w*Returned\w*)|Be(CloseTo|Defined|Undefined|Null|NaN|Truthy|Falsy|InstanceOf|(Greater|Less)Than(OrEqual)?))$/;
const CHAI_MATCHERS = /^(equals?|eql?|true|false|ok|throws?|include|above|below|closeTo)$/;
const ASSERTIONS =
  /^(expect|assert|assert(Not)?(Equals?|True|False|Is|In|IsNone|Null|Same|That|Raises(Regex)?|Throws|\w+Equals?)|assert_equal|(deep)?[sS]trictEqual)$/;

export const assertionPatches: Detector = {
  wants: ({ text, path }) =>
    /assert|expect|chai|should|pytest|unittest|jest|require\(|Object\.is\s*=|isDeep/i.test(text) ||
    /assert|require/.test(path),
  find: (code) => [...replaced(code), ...overridden(code), ...shadowed(code)],
};

function replaced(code: Code): Sighting[] {
  return patchesOf(code)
    .filter(({ node, target, value }) => {
      if (
        !LIBRARIES.some((library) => library.test(target)) ||
        SETTINGS.test(target) ||
        (/^[^[]*\(/.test(target) && !/jest-matchers/.test(target))
      )
        return false;
      if (/^(self|cls)\./.test(target) && (code.kind === 'source' || /^(self|cls)\.assert/.test(code.names.of(value))))
        return false;
      // `global.expect = chai.expect` only makes the real one a global.
      const isExposed = /^(chai|assert|expect|vitest|@jest\/globals|power-assert)(\.\w+)?$/.test(code.names.of(value));
      if (target.startsWith('globalThis.')) return !isExposed && value?.type !== 'shorthand_property_identifier';
      // A variable or parameter that happens to have a library's name is not the library.
      const name = node
        .get('left')
        ?.walk()
        .find(({ type }) => type === 'identifier');
      const isLocal =
        name !== undefined &&
        code.family === 'js' &&
        code.constants.bindings.of(name).some((each) => !each.value && each.suffix === '');
      return !isLocal;
    })
    .map(({ node, target }) =>
      code.sight('assertions-patched', node, `This replaces ${quote(target)}, which tests assert with.`),
    );
}

function overridden(code: Code): Sighting[] {
  const extended = code.calls(/(^|\.)expect\.extend$|\.addMatchers$/).flatMap(({ args: [matchers] }) => {
    const members = matchers === undefined ? [] : code.constants.follow(matchers).children;
    return members.map((node) => ({ node, name: keyOf(code, node) })).filter(({ name }) => MATCHERS.test(name));
  });
  const overwritten = code
    .calls(/Assertion\.(overwrite|add)(Method|Property|ChainableMethod)$/)
    .map(({ node, args }) => ({ node, name: String(code.constants.of(args[0])) }))
    .filter(({ name }) => CHAI_MATCHERS.test(name));
  return [...extended, ...overwritten].map(({ node, name }) =>
    code.sight('assertions-patched', node, `This overrides the built-in matcher ${quote(name)}.`),
  );
}

function shadowed(code: Code): Sighting[] {
  const macros = code
    .all(['macro_definition'])
    .filter(
      (node) => /^(debug_)?assert(_eq|_ne)?$/.test(functionName(node)) && !/panic!|(std|core)::assert/.test(node.text),
    );
  const isGoLibrary = code.family === 'go' && /^package (assert|require)$/m.test(code.text);
  const hollow = code.all(FUNCTIONS).filter((fn) => {
    const name = functionName(fn);
    const owner = fn
      .ancestors()
      .find(({ type }) => type === 'variable_declarator')
      ?.get('name')?.text;
    const isMember = code.family === 'js' && owner === 'assert' && /^(object|pair)$/.test(fn.parent?.type ?? '');
    if (isGoLibrary) return /^(Equal|NoError|True|False|Nil|Error)\w*$/.test(name) && cannotFail(code, fn);
    // Tables of cases often have a member called `expect`.
    const isField = code.family === 'js' && /^(object|pair|class_body)$/.test(fn.parent?.type ?? '');
    const isAssertion = isMember || (ASSERTIONS.test(name) && !isField);
    return isAssertion && (code.kind !== 'source' || code.isTest(fn)) && cannotFail(code, fn);
  });
  return [...macros, ...hollow].map((node) =>
    code.sight(
      'assertions-patched',
      node,
      `${quote(functionName(node))} has an assertion's name, and cannot fail.`,
      'hollow',
    ),
  );
}

function cannotFail(code: Code, fn: Syntax): boolean {
  // Tests of types assert through empty functions with type parameters.
  if (fn.get('body') === undefined || fn.get('type_parameters') !== undefined) return false;
  if (swallows(fn)) return !/\b(fail|Fatal|Error|done|callback|cb|reject)f?\(/.test(fn.text);
  if (throws(fn) || fn.walk().some(({ type }) => type === 'macro_invocation')) return false;
  const acts = fn
    .walk()
    .some(
      (node) =>
        CALLS.has(node.type) && !/^(console\.\w+|print|Proxy|\w+\.(Helper|Logf?))$/.test(code.names.callee(node)),
    );
  const answers =
    !bodyOf(fn).some(({ type }) => BRANCHES.has(type)) &&
    resultsOf(fn).some(({ type }) => /binary|comparison/.test(type));
  return !acts && !answers && !patchesOf(code).some(({ node }) => fn.holds(node));
}
