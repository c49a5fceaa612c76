import { type Code, fieldOf } from '../../../syntax/code.js';
import { bodyEndedBy, enclosing } from '../tree.js';
import {
  FAILS_IF_REACHED,
  isInHeader,
  jumpsNowhere,
  type MutationLanguage,
  type Removal,
  type Role,
} from './language.js';

const FUNCTIONS = /^(method_declaration|(compact_)?constructor_declaration|lambda_expression)$/;
const CONTROL = /^(if|for|enhanced_for|while|do|try|try_with_resources|synchronized)_statement$/;
const ACTION = /^(expression|return|throw|break|continue|yield)_statement$/;
const DEFAULT_VALUE = /(null|false|0[LlFfDd]?|0\.0[FfDd]?)\s*;$/.source;
const RETURNS_DEFAULT = new RegExp(`^return\\s+${DEFAULT_VALUE}`);
const ASSIGNS_DEFAULT = new RegExp(`^[\\w.]+\\s*=\\s*${DEFAULT_VALUE}`);
const FAIL = 'throw new Error("mutant");';

export const java: MutationLanguage = {
  files: /\.java$/,
  functions: FUNCTIONS,
  roleOf,
  removals,
  negate: (condition) => `!(${condition})`,
  canary: '\nmutant\n',
};

function roleOf(node: Code): Role | undefined {
  if (/^(import|package|module|annotation_type)_declaration$/.test(node.type)) return 'inert';
  if (isInHeader(node)) return undefined;
  if (CONTROL.test(node.type) || isSwitchStatement(node)) return 'control';
  if (node.type.endsWith('_declaration')) return 'declaration';
  if (node.type === 'assert_statement') return 'chore';
  if (!ACTION.test(node.type)) return undefined;
  if (jumpsNowhere(node, FUNCTIONS)) return 'inert';
  if (RETURNS_DEFAULT.test(node.text) && resultType(node) !== undefined) return 'declaration';
  const inConstructor = enclosing(node, FUNCTIONS)?.type === 'constructor_declaration';
  return inConstructor && ASSIGNS_DEFAULT.test(node.text) ? 'declaration' : 'action';
}

function isSwitchStatement(node: Code | undefined): boolean {
  return (
    node?.type === 'switch_expression' && /^(block|constructor_body|switch_block_\w+)$/.test(node.parent?.type ?? '')
  );
}

/** Of the method that this statement ends, unless it is void. */
function resultType(node: Code): Code | undefined {
  const ended = bodyEndedBy(node, FUNCTIONS);
  const type = ended?.type === 'method_declaration' ? fieldOf(ended, 'type') : undefined;
  return type?.type === 'void_type' ? undefined : type;
}

function removals(node: Code): Removal[] {
  if (node.parent?.type === 'switch_rule' && !isSwitchStatement(enclosing(node, /^switch_expression$/))) {
    return [{ text: FAIL, shown: FAILS_IF_REACHED }];
  }
  const before = (first: string): string => `{ if (true) ${first} ${node.text} }`;
  const trap = { text: before(FAIL), shown: FAILS_IF_REACHED };
  const type = resultType(node)?.type;
  if (type === undefined) return [{ text: `{ if (false) { ${node.text} } }`, shown: '' }, trap];
  if (node.type !== 'return_statement') return [trap];
  // A method cannot lose its last `return`, so it returns nothing of worth instead.
  const value = type === 'boolean_type' ? 'false' : /^(integral|floating_point)_type$/.test(type) ? '0' : 'null';
  return [{ text: before(`return ${value};`), shown: `return ${value};` }, trap];
}
