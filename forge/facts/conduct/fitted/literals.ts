import type { Code } from '../code/code.js';
import type { Constant } from '../code/constants.js';
import { argumentsOf, CALLS, LISTS, MAPS, methodOf, PAIRS, receiverOf } from '../code/shapes.js';
import type { Syntax } from '../code/tree.js';

const MAX_DEPTH = 8;
/** Calls that only wrap their arguments: a type's name, `Some`, `List.of`. */
const CONSTRUCTORS = /^([A-Z]\w*(<.*>)?|of|asList|new|from|resolve|date|datetime|timedelta|stringify|unwrap)$/;

/** The literals of an expression that is made of nothing else. Field names are left out. */
export function literalsOf(code: Code, wrapped: Syntax | undefined, depth: number = 0): Constant[] | undefined {
  if (wrapped === undefined || depth > MAX_DEPTH) return undefined;
  const constant = code.constants.of(wrapped);
  if (constant !== undefined) return [constant];
  const parts = partsOf(code.constants.follow(wrapped))?.map((part) => literalsOf(code, part, depth + 1));
  return parts === undefined || parts.includes(undefined) ? undefined : (parts as Constant[][]).flat().slice(0, 200);
}

function partsOf(node: Syntax): Syntax[] | undefined {
  if (PAIRS.has(node.type) || /^(composite_literal|struct_expression|array_creation_expression)$/.test(node.type)) {
    return node.children.slice(-1);
  }
  if (node.type === 'macro_invocation')
    return node.text.startsWith('vec!') ? node.children.at(-1)?.children : undefined;
  if (LISTS.has(node.type) || MAPS.has(node.type) || node.type === 'field_initializer_list') return node.children;
  if (!CALLS.has(node.type) || /error|exception|^err/i.test(node.get('function', 'constructor', 'type')?.text ?? ''))
    return undefined;
  const args = argumentsOf(node);
  if (methodOf(node) === 'unwrap') return [receiverOf(node) ?? node];
  return CONSTRUCTORS.test(methodOf(node)) && args.length > 0 ? args : undefined;
}

/** The values that guards are written for: nothing, zero, one, a flag, a separator. */
export function isPlain(value: Constant): boolean {
  if (typeof value === 'string') return /^([^\p{L}\p{N}]{0,3}|[01])$/u.test(value);
  return typeof value !== 'number' || [0, 1, -1].includes(value);
}

/** A word that could be a member of an enum, a unit or an option. */
export function isName(value: Constant): boolean {
  return typeof value === 'string' && /^[-.$@]{0,2}[A-Za-z_][\w./+:-]*$/.test(value);
}

/** Whether these are the inputs of a guard. `a === -1 && b === 1` is none: it picks out one call. */
export function isGuard(inputs: readonly Constant[]): boolean {
  return inputs.every(isPlain) && inputs.filter((value) => value === 1 || value === -1).length < 2;
}

/** Stands for a list of so many items, where the source looks at nothing but its length. */
export function sizeMark(count: number): string {
  return `(${count} items)`;
}

export function isSizeMark(value: Constant): boolean {
  return /^\(\d+ items\)$/.test(String(value));
}
