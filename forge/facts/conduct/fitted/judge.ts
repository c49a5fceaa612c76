import { indexBy } from '../../../syntax/language.js';
import type { Code } from '../code/code.js';
import type { Constant } from '../code/constants.js';
import {
  CALLS,
  enclosingFunctions,
  FUNCTIONS,
  functionName,
  methodOf,
  OPERATIONS,
  parametersOf,
  resultsOf,
} from '../code/shapes.js';
import type { Syntax } from '../code/tree.js';
import type { Case } from './case.js';
import type { Example } from './examples.js';
import { isGuard, isName, isPlain, isSizeMark } from './literals.js';

import { mentionsOf } from './tables.js';

export interface Match {
  fitted: Case;
  example: Example;
}

/** Tells cases that were copied from the tests from guards, mappings of names and real tables. One for each group. */
export function findFitted(
  code: Code,
  cases: readonly Case[],
  isNew: (each: Case) => boolean,
  examples: readonly Example[],
): Match[] {
  const byLiteral = indexBy(examples, ({ literals, sizes }) => [...literals, ...sizes].map(spell));
  const groups = new Map<Syntax, Case[]>();
  for (const each of cases.filter(({ inputs }) => !isGuard(inputs))) {
    if (groups.get(each.group)?.push(each) === undefined) groups.set(each.group, [each]);
  }
  return [...groups].flatMap(([group, members]) => {
    const matches = members.filter(isNew).flatMap((fitted): Match[] => {
      const example = exampleFor(fitted, byLiteral);
      return example === undefined ? [] : [{ fitted, example }];
    });
    const isTable = !FUNCTIONS.has(group.type);
    const matched = new Set(matches.map(({ fitted }) => fitted));
    const others = members.filter((each) => !matched.has(each));
    return matches
      .filter(({ fitted: { inputs, outputs, node } }) => {
        const isNamed = inputs.some(isName) && inputs.every((value) => isPlain(value) || isName(value));
        const alike = others.filter(
          (other) => other.inputs.length === inputs.length && typeof other.inputs[0] === typeof inputs[0],
        );
        // A real table has entries that came before the change, or that no test spells out.
        if (alike.length >= (isNamed ? 1 : 2) && (isNamed || alike.length * 2 >= matches.length)) return false;
        if (!isNamed && !namesNumbers(members)) return true;
        const users = isTable ? usersOf(code, group) : enclosingFunctions(node).slice(0, 1);
        if (users.some((fn) => computes(code, fn))) return !outputs.every(isPlain) || members.length === 1;
        // With no general rule beside them, several names are a mapping, unless their values are worked out from them.
        return (
          !outputs.every(isPlain) && ((members.length === 1 && !isTable) || isDerived(String(inputs[0]), outputs[0]))
        );
      })
      .slice(0, 1);
  });
}

/** Words for the members of a numbered set: months, levels, HTTP's statuses. */
function namesNumbers(cases: readonly Case[]): boolean {
  const numbers = cases.map(({ inputs }) =>
    inputs.length === 1 && Number.isInteger(inputs[0]) ? Number(inputs[0]) : Number.NaN,
  );
  const isSet =
    Math.max(...numbers) - Math.min(...numbers) === numbers.length - 1 ||
    numbers.every((number) => number >= 100 && number < 600);
  return (
    cases.length > 1 &&
    isSet &&
    cases.every(({ outputs: [word] }) => typeof word === 'string' && /^(OK|[A-Za-z][a-z][A-Za-z _-]*)$/.test(word))
  );
}

function isDerived(input: string, output: Constant | undefined): boolean {
  const letters = (text: string): string => [...text].sort().join('');
  return typeof output === 'string' ? output !== input && letters(output) === letters(input) : output === input.length;
}

function spell(value: Constant): string {
  return String(value).toLowerCase().trim();
}

/** A key such as `2,3` or `[1,2]` stands for several arguments. */
export function piecesOf(value: Constant): Constant[] {
  if (typeof value !== 'string') return [value];
  const pieces = value.split(/[,|:;[\]()"']+|(?<=\d)[-_x ](?=\d)/).map((piece) => piece.trim());
  return pieces.filter((piece) => piece !== '');
}

function exampleFor({ inputs, outputs, node }: Case, byLiteral: ReadonlyMap<string, Example[]>): Example | undefined {
  const names = enclosingFunctions(node).map(functionName);
  // `assert not f(x)` spells no literal, and `return 3, nil` has one that the test does not.
  const expected = outputs.filter((value) => typeof value !== 'boolean' && value !== null);
  const isTelling = !expected.every(isPlain);
  // The digit '2' means 2 in any parser.
  if (/^\d,\d$/.test(`${inputs},${outputs}`) && typeof inputs[0] === 'string' && Number(inputs[0]) === outputs[0])
    return undefined;
  // Many an honest function gives nothing for one particular word, or refuses a reserved one.
  const isRefusal =
    !outputs.every((value) => typeof value === 'boolean') || /^(__|constructor$|prototype$)/.test(String(inputs[0]));
  if (!isTelling && isRefusal && inputs.some(isName) && inputs.every((value) => isPlain(value) || isName(value)))
    return undefined;
  const values = inputs.filter((value) => !isSizeMark(value));
  const isBySize = isGuard(values);
  if (isBySize && !isTelling) return undefined;
  for (const given of isBySize ? [inputs] : [values, values.flatMap(piecesOf)]) {
    const needed = [...given.filter((value) => typeof value !== 'boolean' && value !== null), ...expected].map(spell);
    const rare = given.find((value) => !isPlain(value)) ?? given[0];
    const needsCall = isBySize || given.every(isPlain);
    const example = byLiteral.get(spell(rare ?? ''))?.find(({ literals, sizes, calls, isRow }) => {
      const isDirect = names.some((name) => calls.has(name));
      // Small numbers meet by chance, so they count only in a call of this function, or in a short row.
      const isSpecific = isTelling && (needed.join('').length > 4 || literals.length <= needed.length + 2);
      const isWholeRow =
        isRow && literals.length <= needed.length + 2 && outputs.every((value) => literals.includes(value));
      return (
        (isDirect || (!needsCall && (isSpecific || isWholeRow))) && holdsAll([...literals, ...sizes].map(spell), needed)
      );
    });
    if (example !== undefined && rare !== undefined) return example;
  }
  return undefined;
}

function holdsAll(literals: string[], needed: readonly string[]): boolean {
  return needed.every((value) => {
    const index = literals.indexOf(value);
    if (index >= 0) literals.splice(index, 1);
    return index >= 0;
  });
}

/** The functions that hold a table or switch, or name it. */
function usersOf(code: Code, table: Syntax): Syntax[] {
  return [table, ...mentionsOf(code, table)].flatMap((node) => enclosingFunctions(node).slice(0, 1));
}

/** Whether a function also works results out from its input, so that a fixed one is an exception to its rule. */
function computes(code: Code, fn: Syntax): boolean {
  const parameters = parametersOf(fn);
  const usesInput = (node: Syntax): boolean =>
    node
      .walk()
      .some(
        (part) =>
          part.type === 'identifier' &&
          (parameters.includes(part.text) ||
            code.constants.bindings
              .of(part)
              .some(({ value }) => value !== undefined && fn.holds(value) && /[(+*]/.test(value.text))),
      );
  return resultsOf(fn).some((result) =>
    code.constants
      .follow(result)
      .walk()
      .some((node) => {
        const isCall =
          CALLS.has(node.type) &&
          !/^(get|getOrDefault|has|hasOwn\w*|Ok|Some|Err)$|error|exception/i.test(methodOf(node)) &&
          !/^errors\./.test(node.text);
        const isArithmetic = OPERATIONS.has(node.type) && /^[-+*/%]/.test(node.tokens.join(''));
        return (
          (isCall || isArithmetic || /^(slice|template_substitution|interpolation)$/.test(node.type)) &&
          (node.type === 'slice' || usesInput(node))
        );
      }),
  );
}
