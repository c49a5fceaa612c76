import { type Code, fieldOf, partsOf } from '../../../syntax/code.js';
import { bodyEndedBy, LOOP } from '../tree.js';
import { FAILS_IF_REACHED, jumpsNowhere, type MutationLanguage, type Removal, type Role } from './language.js';

const FUNCTIONS = /^(function_item|closure_expression)$/;
const INERT =
  /^((inner_)?attribute_item|use_declaration|(struct|enum|type|union)_item|macro_definition|empty_statement)$/;
const CONTROL = /^((if|match|for|while|loop)_expression|(unsafe_)?block)$/;
const FOR_TESTS = /^#!?\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*(\w*test\w*|bench)\b)/;
const PLACEHOLDER = /^((unreachable|unimplemented|todo|debug_assert\w*)!|(Ok\(\(\)\)|\(\))$)/;
const EMPTY_VALUE = /^(return\s+)?(0|0\.0|false|None|""|vec!\[\]|\w+::(new|default)\(\));?$/;
/** Types whose default is plainly no answer. A struct's default may be just what its constructor builds. */
const HAS_EMPTY_DEFAULT = /^([iu](\d+|size)|f\d+|bool|String|&('\w+ )?str|(Option|Vec)<.*)$/s;

export const rust: MutationLanguage = {
  files: /\.rs$/,
  functions: FUNCTIONS,
  roleOf,
  returnsImplicitly: (node) => isValue(node) && resultType(node) !== undefined && !node.text.startsWith('return'),
  removals,
  negate: (condition) => `!(${condition})`,
  canary: '\ncompile_error!("mutant");\n',
};

function roleOf(node: Code): Role | undefined {
  if (!node.named || node.type === 'label') return undefined;
  if (INERT.test(node.type)) return 'inert';
  const isDeclaration = /_(item|declaration)$/.test(node.type);
  const isArm = node.field === 'value' && node.parent?.type === 'match_arm' && node.type !== 'block';
  if (!isDeclaration && !isArm && node.parent?.type !== 'block') return undefined;
  if (isForTests(node) || PLACEHOLDER.test(node.text) || jumpsNowhere(node, FUNCTIONS)) return 'inert';
  if (isDeclaration)
    return fieldOf(node, 'pattern')?.text === '_' && node.text.includes('(') ? 'action' : 'declaration';
  // Other languages hand an error up with no statement at all.
  if (/^(return\s+)?Err\((e|err|error)(\.into\(\))?\);?$/.test(node.text)) return 'chore';
  const inner = node.type === 'expression_statement' ? partsOf(node)[0] : node;
  return CONTROL.test(inner?.type ?? '') ? 'control' : 'action';
}

/** An attribute is a sibling of what it marks. */
function isForTests(node: Code): boolean {
  const siblings = node.parent?.children ?? [];
  for (let index = siblings.indexOf(node) - 1; siblings[index]?.type === 'attribute_item'; index -= 1) {
    if (FOR_TESTS.test(siblings[index]?.text ?? '')) return true;
  }
  return siblings[0]?.type === 'inner_attribute_item' && FOR_TESTS.test(siblings[0].text);
}

function isValue(node: Code): boolean {
  return !node.text.endsWith(';') && partsOf(node.parent).at(-1) === node;
}

/** Of the function that this statement ends. */
function resultType(node: Code): string | undefined {
  return fieldOf(bodyEndedBy(node, FUNCTIONS), 'return_type')?.text;
}

function removals(node: Code): Removal[] {
  const instead = (value: string): string => `if true { ${value} } else { ${node.text} }`;
  const trap = { text: instead('panic!("mutant")'), shown: FAILS_IF_REACHED };
  const result = resultType(node);
  if (result !== undefined) {
    if (!HAS_EMPTY_DEFAULT.test(result) || EMPTY_VALUE.test(node.text)) return [trap];
    return [{ text: instead('return Default::default()'), shown: 'Default::default()' }, trap];
  }
  const ended = bodyEndedBy(node, FUNCTIONS)?.type ?? '';
  const mayGiveValue = isValue(node) && ended !== 'function_item' && !LOOP.test(ended);
  const isPlainValue = /^(identifier|\w+_literal|(binary|field|struct|reference|tuple)_expression)$/.test(node.type);
  const deletion = { text: `if false { ${node.text}${node.text.endsWith(';') ? '' : ';'} }`, shown: '' };
  return mayGiveValue && isPlainValue ? [trap] : [deletion, trap];
}
