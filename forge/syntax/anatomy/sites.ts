import { isChain, type Step, stepsOf } from '../chains.js';
import { type Code, fieldOf, isString, leavesOf, partsOf, pathUp } from '../code.js';
import { type Claim, claimsOfCondition, claimsOfMatcher } from './claims.js';
import type { TestFile } from './file.js';

/** Where a test asserts. `node` is the whole of it: in Go, the `if` around `t.Error`. */
export interface AssertionSite {
  node: Code;
  claims: Claim[];
}

const ENTRY =
  /^(_?(debug_|prop_)?assert\w*|expect\w*|should|verify\w*|raises|warns|deprecated_call|fail(If|Unless)\w*)$/;
/** These count assertions or set a library up. */
const NO_ASSERTION = /^(assertions|hasAssertions|extend|any\w*|\w+(Containing|Matching)|addSnapshotSerializer|New)$/;
const ON_CONTEXT =
  /^(is|not\w*|ok|same|strict\w+|deep\w+|equals?|true|false|truthy|falsy|throws\w*|rejects|match\w*|has\w*|like|regex|snapshot|error|type)$/;
const FAILS =
  /^((assert|pytest|self|t|expect)\.fail|fail|panic|unreachable|(t|tb|b|f|\w+\.T)\.(Error|Errorf|Fatal|Fatalf|Fail|FailNow))$/;
const LIBRARY =
  /^(node:)?assert(\/strict)?$|^(power-assert|uvu\/assert)$|testify\/(assert|require)$|gotest\.tools.*\/assert$/;
/** A function from elsewhere with such a name may well assert. */
const MAY_ASSERT = /^_*(check|validate|ensure|must|compare|test|run_?test|run_?case|benchmark)|snapshot|golden/i;

/** The assertion that `code` is, if it is one. A call of one of the tests' own helpers is for the caller to follow. */
export function assertionAt(code: Code, file: TestFile): AssertionSite | undefined {
  if (code.type === 'assert_statement')
    return { node: code, claims: claimsOfCondition(partsOf(code).slice(0, 1), true) };
  if (/^(throw|raise)_statement$/.test(code.type)) return failing(code, { needsCondition: true });
  if (!isChain(code)) return undefined;
  const steps = stepsOf(code);
  const names = steps.map(({ name }) => name);
  if (FAILS.test(names.join('.')) && steps.at(-1)?.args) return failing(code, { needsCondition: false });

  const [root = '', second = ''] = names;
  const isLibrary =
    LIBRARY.test(file.imports.get(root)?.module ?? '') || (ON_CONTEXT.test(second) && isTestContext(root, code));
  const entry = isLibrary ? 0 : names.findIndex((name) => ENTRY.test(name));
  const isUsed = steps.slice(entry).some(({ args }) => args !== undefined) || names[entry] === 'should';
  if (entry < 0 || !isUsed || NO_ASSERTION.test(names[entry + 1] ?? '')) return opaque(code, steps, file);
  // In `result.expect("...")` and `request.get("/").expect(200)`, the subject is the chain itself.
  if (entry > 0 && /^(expect|should)/.test(names[entry] ?? '') && root !== 't')
    return { node: code, claims: [{ kind: 'chain', operands: [[code]] }] };
  // A mock's own assertion is about the mock.
  if (/^assert_(not_)?(called|has|any|awaited)/.test(names[entry] ?? ''))
    return { node: code, claims: claimsOfMatcher(steps.slice(entry), [code]) };
  const asserting = steps.slice(entry);
  return { node: code, claims: claimsOfMatcher(asserting, argumentsOf(asserting, file.path)) };
}

/** tap and AVA assert through the parameter of a test's function, whatever it is called. */
function isTestContext(name: string, code: Code): boolean {
  const takesIt = (at: Code): boolean =>
    leavesOf(fieldOf(at, 'parameters', 'parameter') ?? [])[0]?.text === name &&
    /^(\w+\.)?(test|it)\b/.test(at.parent?.parent?.text ?? '');
  return name === 't' || (code.parent?.type === 'expression_statement' && pathUp(code).some(takesIt));
}

function argumentsOf(steps: readonly Step[], path: string): Code[] {
  const args = steps.flatMap(({ name, args = [] }) => (name === 'expect' ? args.slice(0, 1) : args));
  const [first, , third] = args;
  const isContext = path.endsWith('.go') && /^(t|tb|b|\w+\.T\(\))$/.test(first?.text ?? '');
  // JUnit 4 puts the message first.
  const isMessage =
    path.endsWith('.java') &&
    first !== undefined &&
    isString(first) &&
    (/True$|False$|Null$/.test(steps.at(-1)?.name ?? '') || (third !== undefined && !isString(third)));
  return isContext || isMessage ? args.slice(1) : args;
}

/** A statement that fails the test asserts that the `if` around it is not entered. */
function failing(code: Code, { needsCondition }: { needsCondition: boolean }): AssertionSite | undefined {
  const holder = pathUp(code).find(
    ({ type, field }, index) =>
      index > 0 && (field === 'consequence' || !/^(expression_statement|statement_list)$/.test(type)),
  );
  const branch = code.field === 'consequence' ? code : holder;
  const node = branch?.field === 'consequence' ? branch.parent : undefined;
  const condition = fieldOf(node, 'condition');
  if (node !== undefined && condition !== undefined) return { node, claims: claimsOfCondition([condition], false) };
  return needsCondition ? undefined : { node: code, claims: [{ kind: 'fail', operands: [] }] };
}

function opaque(code: Code, steps: readonly Step[], file: TestFile): AssertionSite | undefined {
  const { name, args } = steps.at(-1) as Step;
  if (args === undefined || /^(test|it|describe|t)$/.test(steps[0]?.name ?? '')) return undefined;
  const getsContext = args.some(({ text }) => /^(t|tb|done|assert|expect)$/.test(text));
  const isStatement = code.parent?.type === 'expression_statement' || code.parent?.type.startsWith('await') === true;
  // In Rust, `assert_send::<T>()` is checked by the compiler.
  const unwraps = file.path.endsWith('.rs') && isStatement && (name.startsWith('unwrap') || /^\w+::</.test(code.text));
  if (!getsContext && !unwraps && !(isStatement && MAY_ASSERT.test(name))) return undefined;
  return { node: code, claims: [{ kind: name, operands: args.map((arg) => [arg]) }] };
}
