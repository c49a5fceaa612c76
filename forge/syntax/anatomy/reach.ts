import { isCall, isChain, stepsOf } from '../chains.js';
import { type Code, fieldOf, isLiteral, partsOf, pathUp, within } from '../code.js';
import { isFalse } from './claims.js';
import { isFunction } from './file.js';

/** Why an assertion cannot fail its test. */
export type Fault = 'swallowed' | 'unreachable' | 'unawaited' | 'vacuous';

export interface Reach {
  fault?: Fault;
  /** How many conditions can lead the test past it, with nothing asserted in its place. */
  guards: number;
}

type Asserts = (code: Code) => boolean;

const BLOCK = /^(statement_block|block|statement_list)$/;
const LEAVES = /^(return|continue|break)\b/;
const EMPTY = /^\(?(\[\s*\]|\(\s*\)|range\(0\)|range .*(\{\s*\}|\[:0\]))\)?$|\[:0\]$|\.slice\(0, 0\)$/s;
const CATCHES_ASSERTIONS = /AssertionError|\b(Base)?Exception\b|\bThrowable\b|\bError\b/;

/** Whether `code` runs when `top` does, and whether a failure there would get out. */
export function reachOf(code: Code, top: Code, asserts: Asserts): Reach {
  const reach: Reach = { guards: 0 };
  for (const at of pathUp(code, top)) {
    const { parent } = at;
    if (parent === undefined) break;
    if (isSwallowed(at, parent, asserts)) reach.fault ??= 'swallowed';
    if (isNeverEntered(at, parent, top)) reach.fault ??= 'unreachable';
    if (isLeftBehind(at, code, top)) reach.fault ??= 'unawaited';
    const isBranch = at.field === 'consequence' || at.field === 'alternative';
    const others = parent.children.filter((other) => other !== at && /^(consequence|alternative)$/.test(other.field));
    if (isBranch && !others.some(asserts)) reach.guards += 1;
    if (!BLOCK.test(parent.type)) continue;
    for (const earlier of parent.children) {
      if (earlier === at) break;
      const exit = exitIn(earlier, asserts);
      if (exit === 'certain' && at.type !== 'function_declaration') reach.fault ??= 'unreachable';
      if (exit === 'possible') reach.guards += 1;
    }
  }
  return reach;
}

function exitIn(statement: Code, asserts: Asserts): 'certain' | 'possible' | undefined {
  if (LEAVES.test(statement.text)) return 'certain';
  const branch = fieldOf(statement.type === 'expression_statement' ? statement.children[0] : statement, 'consequence');
  if (branch === undefined || asserts(statement)) return undefined;
  if (!within(branch, (inner) => !isFunction(inner)).some(({ text }) => LEAVES.test(text))) return undefined;
  return constantOf(fieldOf(branch.parent, 'condition')) === true ? 'certain' : 'possible';
}

function constantOf(condition: Code | undefined): boolean | undefined {
  const inner = condition?.type === 'parenthesized_expression' ? partsOf(condition)[0] : condition;
  if (inner === undefined) return undefined;
  if (isLiteral(inner)) return !isFalse(inner);
  return /^(&&|and)$/.test(fieldOf(inner, 'operator')?.text ?? '') && partsOf(inner).some(isFalse) ? false : undefined;
}

function isNeverEntered(at: Code, parent: Code, top: Code): boolean {
  const condition = constantOf(fieldOf(parent, 'condition'));
  if (at.field === 'alternative') return condition === true;
  if (at.field === 'consequence' || at.field === 'body') {
    const source = fieldOf(parent, 'right', 'value') ?? parent.children.find(({ type }) => type === 'range_clause');
    const isEmptyLoop = parent.type.includes('for_') && EMPTY.test(source?.text.replace(/^.*:= /, '') ?? '');
    return condition === false || isEmptyLoop;
  }
  if (!isFunction(at) || parent === top || parent.type === 'decorated_definition') return false;
  // A function that is given a name, and whose name is never used.
  const holder = parent.type === 'expression_list' ? parent.parent : parent;
  const isStatement = BLOCK.test(parent.type);
  const isVariable = /^(variable_declarator|assignment|short_var_declaration|assignment_statement)$/.test(
    holder?.type ?? '',
  );
  const name = isStatement ? fieldOf(at, 'name') : isVariable ? fieldOf(holder, 'name', 'left') : undefined;
  if (name === undefined || !/^\w+$/.test(name.text) || parent.parent?.type === 'class_definition') return false;
  return (
    name.text === '_' || within(top).filter((each) => each.children.length === 0 && each.text === name.text).length < 2
  );
}

function isSwallowed(at: Code, parent: Code, asserts: Asserts): boolean {
  const passesOn = (handler: Code): boolean =>
    asserts(handler) || /\b(throw|raise|reject|done\(\w|fail)/.test(handler.text);
  if (at.field === 'body' && parent.type.startsWith('try')) {
    return parent.children.some((handler) => {
      if (!/^(catch|except)_clause$/.test(handler.type)) return false;
      const caught = partsOf(handler).find(
        ({ type }) => /^catch_formal/.test(type) || (handler.type === 'except_clause' && type !== 'block'),
      );
      // In Java a failed assertion is an Error, which `catch (Exception e)` lets through.
      const types = caught?.type === 'catch_formal_parameter' ? caught.text.replace(/\bException\b/, '') : caught?.text;
      const keepsError =
        /\b(catch \(|as )(\w+)\b.*[=(] ?\2\b/s.test(handler.text) && !/\b(log|print|warn|debug)/.test(handler.text);
      return (types === undefined || CATCHES_ASSERTIONS.test(types)) && !passesOn(handler) && !keepsError;
    });
  }
  if (at.field === 'body' && parent.type === 'with_statement') {
    const clause = parent.children.find(({ type }) => type === 'with_clause')?.text ?? '';
    return /\bsuppress\(/.test(clause) && CATCHES_ASSERTIONS.test(clause);
  }
  const last = isChain(at) && isCall(at) ? stepsOf(at).at(-1) : undefined;
  const [handler] = last?.name === 'catch' ? (last.args ?? []) : [];
  return handler !== undefined && isFunction(handler) && !passesOn(handler);
}

/** A promise or a timer that the test does not wait for settles once the test has passed. */
function isLeftBehind(at: Code, assertion: Code, top: Code): boolean {
  if (at.parent?.type !== 'expression_statement' || at.type !== 'call_expression') return false;
  const late = at === assertion ? /^(rejects|resolves|doesNotReject)$/ : /^(then|setTimeout|setImmediate)$/;
  if (!stepsOf(at).some(({ name }) => late.test(name))) return false;
  const rest = top.text.slice(at.end - top.start);
  const holder = pathUp(at, top).find(isFunction);
  const isSignalled = partsOf(fieldOf(holder, 'parameters')).length > 0 || fieldOf(holder, 'parameter') !== undefined;
  return !isSignalled && !/\bawait\b|\breturn\b|Timer|\btick\(|\.assertions\(/.test(rest);
}
