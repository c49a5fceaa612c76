// The constructs that the five grammars share, under their several names.
import type { Syntax } from './tree.js';

const types = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/));

export const FUNCTIONS = types(`function_declaration function_expression generator_function_declaration
  generator_function arrow_function method_definition function_definition lambda method_declaration func_literal
  function_item closure_expression lambda_expression constructor_declaration`);
export const CALLS = types('call_expression call method_invocation new_expression object_creation_expression');
export const MEMBERS = types(
  'member_expression attribute selector_expression field_expression field_access scoped_identifier',
);
export const INDEXES = types('subscript_expression subscript index_expression array_access');
export const ASSIGNMENTS = types(`assignment_expression augmented_assignment_expression assignment
  augmented_assignment assignment_statement compound_assignment_expr`);
export const BLOCKS = types('statement_block block statement_list else_clause');
export const BRANCHES = types('if_statement elif_clause if_expression ternary_expression conditional_expression');
export const OPERATIONS = types('binary_expression binary_operator boolean_operator comparison_operator');
export const LISTS = types(`array list tuple set array_expression tuple_expression expression_list literal_value
  array_initializer tuple_pattern list_pattern slice_pattern`);
export const MAPS = types('object dictionary literal_value');
export const PAIRS = types('pair keyed_element keyword_argument field_initializer');
export const SWITCHES = types(
  'switch_statement match_statement expression_switch_statement match_expression switch_expression',
);
export const ARMS = types('switch_case case_clause expression_case match_arm switch_block_statement_group switch_rule');
const CATCHES = types('catch_clause except_clause');
const WRAPPERS = types(`parenthesized_expression as_expression satisfies_expression non_null_expression await
  await_expression literal_element computed_property_name reference_expression case_pattern expression_statement`);

/** The expression inside brackets, casts and the like. */
export function unwrap(node: Syntax): Syntax {
  const [first, second] = node.children;
  if (first === undefined) return node;
  if (node.type === 'type_assertion' || node.type === 'cast_expression') return unwrap(second ?? first);
  return WRAPPERS.has(node.type) || (node.type === 'expression_list' && second === undefined) ? unwrap(first) : node;
}

export function operatorOf(node: Syntax): string {
  return node.tokens.join(' ');
}

export function argumentsOf(call: Syntax): Syntax[] {
  const list = call.get('arguments');
  return list === undefined ? [] : list.type.startsWith('argument') ? list.children : [list];
}

/** What a method is called on. */
export function receiverOf(call: Syntax): Syntax | undefined {
  const callee = call.get('function');
  return callee !== undefined && MEMBERS.has(callee.type) ? callee.children[0] : call.get('object');
}

/** The last name of what is called, as written. */
export function methodOf(call: Syntax): string {
  const callee = call.get('name', 'function', 'constructor', 'type');
  return (callee !== undefined && MEMBERS.has(callee.type) ? callee.children.at(-1) : callee)?.text ?? '';
}

export function enclosingFunctions(node: Syntax): Syntax[] {
  return node.ancestors().filter(({ type }) => FUNCTIONS.has(type));
}

/** Its own name, or that of the variable or property that it is given to. */
export function functionName(fn: Syntax): string {
  const holder = fn.parent?.type === 'expression_list' ? fn.parent.parent : fn.parent;
  const isGiven = holder !== undefined && (fn.field === 'value' || fn.field === 'right' || holder !== fn.parent);
  const name = (isGiven ? holder.get('name', 'left', 'key', 'property', 'pattern') : undefined) ?? fn.get('name');
  return /([\w$]+)\W*$/.exec(name?.text.slice(-200) ?? '')?.[1] ?? '';
}

/** Without the receiver. */
export function parametersOf(fn: Syntax): string[] {
  return (fn.get('parameters', 'parameter')?.walk((node) => node.field === 'type' || node.field === 'value') ?? [])
    .filter(({ type, field }) => /^(identifier|shorthand_property_identifier_pattern)$/.test(type) && field !== 'value')
    .map(({ text }) => text)
    .filter((name) => name !== 'self' && name !== 'cls');
}

/** The nodes of a function, without those of the functions inside it. */
export function bodyOf(fn: Syntax): Syntax[] {
  return fn.get('body')?.walk(({ type }) => FUNCTIONS.has(type)) ?? [];
}

export function isReturn({ type }: Syntax): boolean {
  return type === 'return_statement' || type === 'return_expression';
}

/** Every expression that a function returns, also without the keyword. */
export function resultsOf(fn: Syntax): Syntax[] {
  const body = fn.get('body');
  const last = body?.children.at(-1);
  const isRust = fn.type === 'function_item' || fn.type === 'closure_expression';
  const tail = body && !BLOCKS.has(body.type) ? body : isRust && !last?.text.endsWith(';') ? last : undefined;
  const returned = bodyOf(fn).flatMap((node) => (isReturn(node) ? node.children : []));
  return [...returned, ...(tail === undefined || isReturn(tail) ? [] : [tail])].map(unwrap);
}

export interface Branch {
  condition: Syntax | undefined;
  whenTrue: Syntax | undefined;
  whenFalse: Syntax | undefined;
}

export function branchOf(node: Syntax): Branch {
  if (node.type !== 'conditional_expression') {
    return { condition: node.get('condition'), whenTrue: node.get('consequence'), whenFalse: node.get('alternative') };
  }
  const [whenTrue, condition, whenFalse] = node.children;
  return { condition, whenTrue, whenFalse };
}

export function throws(node: Syntax): boolean {
  return node.walk().some(({ type }) => /^(throw|raise|assert)_statement$/.test(type));
}

/** Whether it catches a failure, or every error, and throws none in its place. */
export function swallows(node: Syntax): boolean {
  return node.walk().some((clause) => {
    if (!CATCHES.has(clause.type) || throws(clause)) return false;
    const caught = clause.text.slice(0, (clause.children.at(-1)?.start ?? clause.end) - clause.start);
    return /^catch\s*(\(\s*\w+(\s*:\s*\w+)?\s*\))?\s*$|^except\s*:|\b(Assertion\w*|(Base)?Exception|Throwable)\b/.test(
      caught,
    );
  });
}

/** The attributes written above a Rust item. */
export function attributesOf(item: Syntax): string {
  const siblings = item.parent?.children ?? [];
  let text = '';
  for (let index = siblings.indexOf(item) - 1; siblings[index]?.type === 'attribute_item'; index -= 1) {
    text += siblings[index]?.text.replace(/\s/g, '');
  }
  return text;
}
