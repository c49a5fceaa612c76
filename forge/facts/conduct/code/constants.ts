import type { Bindings } from './bindings.js';
import { argumentsOf, CALLS, LISTS, methodOf, OPERATIONS, operatorOf, receiverOf, unwrap } from './shapes.js';
import type { Syntax } from './tree.js';

export type Constant = string | number | boolean | null;

const STRINGS = /^(string|template_string|(interpreted_|raw_)?string_literal|(char|character|rune)_literal)$/;
const NUMBERS = /^(number|integer|float|(int|integer|float|negative)_literal|\w+_(integer|floating_point)_literal)$/;
const WORDS = new Map<string, Constant>([
  ...['true', 'True'].map((word): [string, Constant] => [word, true]),
  ...['false', 'False'].map((word): [string, Constant] => [word, false]),
  ...['null', 'undefined', 'None', 'nil'].map((word): [string, Constant] => [word, null]),
]);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const CONVERSIONS = /^(to_string|to_owned|into|toString|from|valueOf|String|str|Number|int|float|(u?int|float)\d+)$/;
/** Constants that are built from each other can double in size at each step. */
const MAX_FOLDED_LENGTH = 10_000;
const MAX_STEPS = 200;

/** Works out values that need no run, also when they are written in pieces to hide them from a search. */
export class Constants {
  readonly #known = new Map<Syntax, Constant | undefined>();
  #depth = 0;

  constructor(readonly bindings: Bindings) {}

  of(wrapped: Syntax | undefined): Constant | undefined {
    if (wrapped === undefined || this.#depth > MAX_STEPS) return undefined;
    const node = unwrap(wrapped);
    if (!this.#known.has(node)) {
      this.#known.set(node, undefined);
      this.#depth += 1;
      const value = this.#fold(node);
      this.#depth -= 1;
      this.#known.set(node, typeof value === 'string' ? value.slice(0, MAX_FOLDED_LENGTH) : value);
    }
    return this.#known.get(node);
  }

  /** The expression that a name is given once and for all; any other node is itself. */
  follow(wrapped: Syntax): Syntax {
    let node = unwrap(wrapped);
    for (let step = 0; step < 10 && /^(shorthand_property_)?identifier$/.test(node.type); step += 1) {
      const [only, other] = this.bindings.of(node);
      if (only?.value === undefined || only.suffix !== '' || other !== undefined) break;
      node = unwrap(only.value);
    }
    return node;
  }

  #fold(node: Syntax): Constant | undefined {
    const { type, children } = node;
    if (STRINGS.test(type)) return this.#string(node);
    if (NUMBERS.test(type)) return numberOf(node);
    if (children.length === 0) {
      if (WORDS.has(node.text)) return WORDS.get(node.text);
      const value = this.follow(node);
      return value === node ? undefined : this.of(value);
    }
    if (type === 'concatenated_string') return this.#join(children, '');
    if (/^(unary_expression|unary_operator|not_operator)$/.test(type)) {
      const [operator, value] = [operatorOf(node), this.of(children[0])];
      if (operator === '-' && typeof value === 'number') return -value;
      return value !== undefined && (operator === '!' || operator === 'not') ? !value : undefined;
    }
    if (OPERATIONS.has(type)) return operate(this.of(children[0]), operatorOf(node), this.of(children[1]));
    return CALLS.has(type) ? this.#call(node) : undefined;
  }

  #string(node: Syntax): string | undefined {
    const [, prefix = '', marks = ''] = /^([a-zA-Z]*#*)("""|'''|['"`])/.exec(node.text) ?? [];
    const isRaw = /r/i.test(prefix) || node.type === 'raw_string_literal';
    const literal = (from: number, to: number): string =>
      isRaw ? node.source.slice(from, to) : decodeEscapes(node.source.slice(from, to));
    let [value, from] = ['', node.start + prefix.length + marks.length];
    for (const part of node.children.filter(({ type }) => /^(template_substitution|interpolation)$/.test(type))) {
      const inner = this.of(part.children[0]);
      if (inner === undefined) return undefined;
      value += `${literal(from, part.start)}${inner}`;
      from = part.end;
    }
    return value + literal(from, node.end - marks.length - prefix.replace(/\w/g, '').length);
  }

  #call(call: Syntax): Constant | undefined {
    const [method, receiver, args] = [methodOf(call), receiverOf(call), argumentsOf(call)];
    if (
      /^(toString|decode)$/.test(method) &&
      receiver !== undefined &&
      /^Buffer\.from\(.*base64|b64decode\(/.test(receiver.text)
    ) {
      return decodeBase64(this.of(argumentsOf(receiver)[0]));
    }
    if (CONVERSIONS.test(method)) return this.of(args[0] ?? receiver);
    if (method === 'atob') return decodeBase64(this.of(args[0]));
    if (receiver === undefined) return undefined;
    if (method === 'join') {
      const [list, glue] = LISTS.has(this.follow(receiver).type) ? [receiver, args[0]] : [args[0], receiver];
      const [items, separator] = [list && this.follow(list), glue === undefined ? ',' : this.of(glue)];
      if (items === undefined || !LISTS.has(items.type) || typeof separator !== 'string') return undefined;
      return items.children.length > 0 ? this.#join(items.children, separator) : undefined;
    }
    if (method === 'concat') return this.#join([receiver, ...args], '');
    const text = /^(to_?)?(upper|lower)(case)?$/i.test(method) ? this.of(args[0] ?? receiver) : undefined;
    if (typeof text !== 'string') return undefined;
    return /upper/i.test(method) ? text.toUpperCase() : text.toLowerCase();
  }

  #join(parts: readonly Syntax[], separator: string): string | undefined {
    const values = parts.map((part) => this.of(part));
    return values.includes(undefined) ? undefined : values.join(separator);
  }
}

function numberOf({ text, source, start, parent }: Syntax): number | undefined {
  const digits = text.replaceAll('_', '').replace(/^0x/i.test(text) ? /[lLn]$/ : /([iuf]\d+|[iu]size|[lLfFdDn])$/, '');
  // Patterns and macro arguments leave the sign outside the number.
  const isNegative = source[start - 1] === '-' && /pattern|token_tree/.test(parent?.type ?? '');
  return Number.isNaN(Number(digits)) ? undefined : Number(digits) * (isNegative ? -1 : 1);
}

function operate(left: Constant | undefined, operator: string, right: Constant | undefined): Constant | undefined {
  if ((operator === '||' || operator === 'or') && (left === true || right === true)) return true;
  if (left === undefined || right === undefined) return undefined;
  if (/^===?$/.test(operator)) return left === right;
  if (typeof left !== 'number' || typeof right !== 'number') return operator === '+' ? `${left}${right}` : undefined;
  return { '+': left + right, '-': left - right, '*': left * right }[operator];
}

function decodeEscapes(text: string): string {
  return text.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

function decodeBase64(value: Constant | undefined): string | undefined {
  return typeof value === 'string' ? Buffer.from(value, 'base64').toString() : undefined;
}
