import { type Code, partsOf } from '../../syntax/code.js';
import type { MutationLanguage } from './languages/language.js';
import type { Statement } from './statements.js';

export interface Alteration {
  target: Code;
  text: string;
}

const PAIRS = ['< <=', '> >=', '== !=', '=== !==', '&& ||', 'and or', '+ -', '* /', '+= -=', '*= /=', '++ --'];
const bothWays = (pairs: readonly string[]): Map<string, string> =>
  new Map(
    pairs.flatMap((pair): [string, string][] => {
      const [one = '', other = ''] = pair.split(' ');
      return [
        [one, other],
        [other, one],
      ];
    }),
  );
const OPERATORS = bothWays(PAIRS).set('%', '*');
const BOOLEANS = bothWays(['true false', 'True False']);
const OPERATION =
  /^(binary_|boolean_operator|comparison_|augmented_|compound_assignment|assignment_|update_|inc_|dec_)/;
const INTEGER = /^(number|integer|int_literal|(decimal_)?integer_literal)$/;
const STRING = /^(string|(interpreted_)?string_literal)$/;

/** Small wrong versions of a statement's own code. Those most likely to show a gap in the tests come first. */
export function alterationsOf({ parts, tokens }: Statement, language: MutationLanguage): Alteration[] {
  const returnsText = tokens.length === 2 && tokens[0] === 'return' && tokens[1] !== '"';
  const changes: ((node: Code) => string | undefined)[] = [
    swapOperator,
    ({ text, children }) => (children.length === 0 ? BOOLEANS.get(text) : undefined),
    ({ type, text }) => (INTEGER.test(type) && /^(0|[1-9]\d{0,8})$/.test(text) ? String(Number(text) + 1) : undefined),
    ({ type, named }) => (returnsText && named && STRING.test(type) ? '""' : undefined),
    (node) => negateCondition(node, language),
  ];
  return changes.flatMap((change) =>
    parts.flatMap((target) => {
      const text = change(target);
      return text === undefined ? [] : [{ target, text }];
    }),
  );
}

function swapOperator({ named, text, parent }: Code): string | undefined {
  if (named || !OPERATION.test(parent?.type ?? '')) return undefined;
  const joinsText = text.startsWith('+') && /["'`]/.test(parent?.text ?? '');
  return joinsText ? undefined : OPERATORS.get(text);
}

function negateCondition(node: Code, { negate }: MutationLanguage): string | undefined {
  // A negated loop seldom ends, and waiting for that would use up the time.
  if (node.field !== 'condition' || !/^(if_|elif_|ternary_)/.test(node.parent?.type ?? '')) return undefined;
  if (node.type.startsWith('let_')) return undefined;
  return node.type === 'parenthesized_expression' ? `(${negate(partsOf(node)[0]?.text ?? '')})` : negate(node.text);
}
