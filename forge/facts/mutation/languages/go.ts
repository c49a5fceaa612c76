import { type Code, fieldOf, partsOf } from '../../../syntax/code.js';
import { bodyEndedBy } from '../tree.js';
import {
  FAILS_IF_REACHED,
  isInHeader,
  jumpsNowhere,
  type MutationLanguage,
  type Removal,
  type Role,
} from './language.js';

const FUNCTIONS = /^(function_declaration|method_declaration|func_literal)$/;
const CONTROL = /^(if|for|expression_switch|type_switch|select)_statement$/;
const ACTION = /^(expression|assignment|inc|dec|send|return|go|defer|break|continue)_statement$/;
const DECLARATION = /^(short_var|var|const|function|method)_declaration$/;
const ZERO = /^(nil|0|0\.0|false|""|[\w.]+\{\})$/;
const ERROR = /^(err|fmt\.Errorf\(".*%w.*\berr\)|errors\.Wrapf?\(err\b.*)$/s;
const RELEASE = /^defer ([\w.]+\.(Close|R?Unlock|Stop)|cancel)\(\)$/;

export const go: MutationLanguage = {
  files: /\.go$/,
  functions: FUNCTIONS,
  roleOf,
  removals,
  negate: (condition) => `!(${condition})`,
  canary: '\nvar _ int = "mutant"\n',
};

function roleOf(node: Code): Role | undefined {
  if (/^(import|type)_declaration$/.test(node.type)) return 'inert';
  if (isInHeader(node)) return undefined;
  if (CONTROL.test(node.type)) return 'control';
  if (DECLARATION.test(node.type)) return 'declaration';
  if (!ACTION.test(node.type)) return undefined;
  if (jumpsNowhere(node, FUNCTIONS) || /^_ = \w+$/.test(node.text)) return 'inert';
  if (RELEASE.test(node.text)) return 'chore';
  const values = node.type === 'return_statement' ? partsOf(partsOf(node)[0]).map(({ text }) => text) : [];
  const given = values.filter((value) => !ZERO.test(value));
  if (values.length > 0 && given.length === 0 && endedFunction(node) !== undefined) return 'declaration';
  // Other languages hand an error up with no statement at all.
  const handsUp = ERROR.test(given.at(-1) ?? '') && given.slice(0, -1).every((value) => /^\w+$/.test(value));
  return handsUp && (given.length === 1 || endedFunction(node) === undefined) ? 'chore' : 'action';
}

function endedFunction(node: Code): Code | undefined {
  const ended = bodyEndedBy(node, FUNCTIONS);
  return FUNCTIONS.test(ended?.type ?? '') ? ended : undefined;
}

function removals(node: Code): Removal[] {
  const before = (first: string): string => `{ if true { ${first} }; ${node.text} }`;
  const trap = { text: before('panic("mutant")'), shown: FAILS_IF_REACHED };
  const result = fieldOf(endedFunction(node), 'result');
  if (result === undefined) return [{ text: `if false { ${node.text} }`, shown: '' }, trap];
  if (node.type !== 'return_statement') return [trap];
  // A function cannot lose its last `return`, so it returns nothing of worth instead.
  const zeros = resultTypes(result).map((type) => `*new(${type})`);
  return [{ text: before(`return ${zeros.join(', ')}`), shown: '(returns zero values)' }, trap];
}

function resultTypes(result: Code): string[] {
  if (result.type !== 'parameter_list') return [result.text];
  return partsOf(result).flatMap((parameter) => {
    const names = parameter.children.filter(({ field }) => field === 'name');
    return Array.from({ length: Math.max(names.length, 1) }, () => fieldOf(parameter, 'type')?.text ?? '');
  });
}
