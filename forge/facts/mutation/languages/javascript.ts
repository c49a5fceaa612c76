import { type Code, fieldOf, partsOf } from '../../../syntax/code.js';
import { descendants, enclosing } from '../tree.js';
import { FAILS_IF_REACHED, isInHeader, jumpsNowhere, type MutationLanguage, type Role } from './language.js';

const FUNCTIONS = /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/;
const INERT = /^((import|empty|debugger)_statement|(type_alias|interface|ambient|enum)_declaration|\w+_signature)$/;
const CONTROL = /^(if|for|for_in|while|do|switch|try)_statement$/;
const ACTION = /^(expression|return|throw|break|continue)_statement$/;
const DECLARATION = /_declaration$|^(export_statement|method_definition|(public_)?field_definition)$/;
const EXPORTS = /^(module\.exports|exports)\b|\.(prototype\b|displayName$|propTypes$)/;
const NOTHING = /^(undefined|void 0|null)$/;
/** A condition that no compiler can decide, so that it finds no unreachable code. */
const FAIL = "if (Date.now() > 0) throw new Error('mutant');";

export const javascript: MutationLanguage = {
  files: /\.[cm]?[jt]sx?$/,
  functions: FUNCTIONS,
  roleOf,
  returnsImplicitly,
  removals: (node) =>
    returnsImplicitly(node)
      ? [
          { text: 'undefined', shown: 'undefined' },
          { text: `{ ${FAIL} return (${node.text}); }`, shown: FAILS_IF_REACHED },
        ]
      : [
          { text: ';', shown: '' },
          { text: `{ ${FAIL} ${node.text} }`, shown: FAILS_IF_REACHED },
        ],
  negate: (condition) => `!(${condition})`,
  canary: `\n;${FAIL}\n`,
  // A runner that checks types would refuse most deletions.
  finish: (text, path) => (/\.[cm]?tsx?$/.test(path) ? text.replace(/^(#!.*\n)?/, '$1// @ts-nocheck\n') : text),
};

function returnsImplicitly({ field, type, parent }: Code): boolean {
  return field === 'body' && parent?.type === 'arrow_function' && type !== 'statement_block';
}

function roleOf(node: Code): Role | undefined {
  if (returnsImplicitly(node)) {
    if (NOTHING.test(node.text)) return 'inert';
    return node.type === 'arrow_function' ? 'declaration' : 'action';
  }
  if (INERT.test(node.type)) return 'inert';
  if (isInHeader(node)) return undefined;
  if (CONTROL.test(node.type)) return isEntryPoint(node) ? 'inert' : 'control';
  if (DECLARATION.test(node.type)) return onlyHidesCall(node) ? 'action' : 'declaration';
  if (!ACTION.test(node.type)) return undefined;
  if (jumpsNowhere(node, FUNCTIONS)) return 'inert';
  return node.type === 'expression_statement' ? expressionRole(node) : 'action';
}

function expressionRole(statement: Code): Role {
  const [expression] = partsOf(statement);
  if (expression?.type === 'string' || /^(super\(\)|require\([^()]*\))$/.test(expression?.text ?? '')) return 'inert';
  if (expression?.type === 'internal_module') return 'declaration';
  if (/^(Error\.captureStackTrace|Object\.setPrototypeOf)\b/.test(statement.text)) return 'chore';
  if (expression?.type !== 'assignment_expression') return 'action';
  const [left = '', right = ''] = ['left', 'right'].map((field) => fieldOf(expression, field)?.text);
  const inConstructor = fieldOf(enclosing(statement, FUNCTIONS), 'name')?.text === 'constructor';
  return EXPORTS.test(left) || (inConstructor && NOTHING.test(right)) ? 'declaration' : 'action';
}

function isEntryPoint(node: Code): boolean {
  return /^\((require\.main ===? module|import\.meta\.main)\)$/.test(fieldOf(node, 'condition')?.text ?? '');
}

/** `const unused = act()` is a call, whatever it looks like. */
function onlyHidesCall(node: Code): boolean {
  const [declarator, ...others] = partsOf(node);
  const name = fieldOf(declarator, 'name');
  if (name?.type !== 'identifier' || others.length > 0) return false;
  if (!/^(call|await|assignment)_expression$/.test(fieldOf(declarator, 'value')?.type ?? '')) return false;
  const scope = enclosing(node, FUNCTIONS);
  return scope !== undefined && !descendants(scope).some((other) => other !== name && other.text === name.text);
}
