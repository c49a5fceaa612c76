import { type Code, fieldOf, partsOf } from '../../../syntax/code.js';
import { descendants, enclosing } from '../tree.js';
import { jumpsNowhere, type MutationLanguage, type Role } from './language.js';

const FUNCTIONS = /^function_definition$/;
const INERT = /^(import|import_from|future_import|pass|global|nonlocal|type_alias)_statement$/;
const CONTROL = /^(if|for|while|try|with|match)_statement$/;
const NEVER_IN_TESTS = /^(__name__ == ['"]__main__['"]|(\w+\.)?TYPE_CHECKING)$/;
const PLACEHOLDER = /^(raise NotImplementedError\b|super\(\)\.__init__\(\)$)/;

export const python: MutationLanguage = {
  files: /\.py$/,
  functions: FUNCTIONS,
  roleOf,
  removals: () => [{ text: 'pass', shown: '' }],
  negate: (condition) => `not (${condition})`,
  // Not an Exception, which the code that imports it might catch.
  canary: '\nraise BaseException("mutant")\n',
};

function roleOf(node: Code): Role | undefined {
  if (node.type.endsWith('_definition')) return 'declaration';
  if (!node.type.endsWith('_statement')) return undefined;
  if (INERT.test(node.type) || jumpsNowhere(node, FUNCTIONS) || PLACEHOLDER.test(node.text)) return 'inert';
  if (CONTROL.test(node.type)) {
    const isGuard = NEVER_IN_TESTS.test(fieldOf(node, 'condition')?.text ?? '') && !fieldOf(node, 'alternative');
    return isGuard ? 'inert' : 'control';
  }
  if (node.type === 'assert_statement') return 'chore';
  const [expression] = node.type === 'expression_statement' ? partsOf(node) : [];
  if (/^(string|concatenated_string|ellipsis)$/.test(expression?.type ?? '')) return 'inert';
  if (/^__all__\b/.test(node.text)) return 'inert';
  return expression?.type === 'assignment' && declares(expression) ? 'declaration' : 'action';
}

/** Python has no word for it: a constant, a field, a bare annotation, or the first value of a local that is used. */
function declares(assignment: Code): boolean {
  const name = fieldOf(assignment, 'left');
  if (fieldOf(assignment, 'right') === undefined) return true;
  if (name?.type !== 'identifier') return false;
  const scope = enclosing(assignment, /^(function|class)_definition$/);
  if (scope?.type !== 'function_definition') return true;
  const uses = descendants(scope).filter(({ type, text }) => type === 'identifier' && text === name.text);
  return uses[0] === name && uses.length > 1;
}
