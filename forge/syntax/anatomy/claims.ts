import { isCall, type Step, stepsOf } from '../chains.js';
import { type Code, fieldOf, isLiteral, leavesOf, literalsOf, tokensOf, within } from '../code.js';

/** How few values satisfy an assertion. */
export const STRENGTH = { none: 0, exists: 1, partial: 2, exact: 3 } as const;

/** One thing that an assertion demands, whichever library or operator spells it. */
export interface Claim {
  /** `equal`, `true`, or a matcher's own name. */
  kind: string;
  /** Left out for a matcher that we do not know. It is then as good as any other. */
  strength?: number;
  operands: Code[][];
  /** How far off a number may be. */
  slack?: number;
  /** `equal(a, true)` may become `ok(a)`, and may itself replace any equality. */
  isExactBoolean?: boolean;
}

const WRAPPER =
  /^(parenthesized_expression|(binary|unary)_expression|(comparison|boolean|not)_operator|tokens|token_tree)$/;
const EQUALITY =
  /^(assert_?|to|is)?((deep|strict|array|list|dict|set|tuple|sequence|multiline|count|iterable)_?)*(equals?(to|values)?|eql?|same|be|is|exactly)$/;
const TRUTH = /^((debug_|prop_)?assert_?|(assert_?|tobe|is)?(ok|true|truthy))$/;
const FALSITY = /^(assert_?|tobe|is)?(notok|false|falsy)$/;
const FAILURE = /throw|reject|raises|panic|warns|error(is|as|contains)|equalerror/;
const NEAR = /close_?to|almost|approx|indelta|inepsilon|allclose|isclose/;
const BY_NAME: [RegExp, number][] = [
  [
    /^(assert_?|is)?(not|doesnot)|^assert_ne$|^assertisnot|defined$(?<!undefined)|exist|instance|typeof|^an?$|^error$/,
    1,
  ],
  [/snapshot|called_?(once_?)?with|times$|called_?once|null$|undefined$|nan$|none$|nil$|noerror|iferror|empty$/, 3],
  [/contain|includ|match|regex|greater|less|above|below|least|most|within|len|size|property|keys|with$|in$|oneof/, 2],
  [/called$/, 1],
];

/** What it takes for an expression to be true, or false where `holds` is. */
export function claimsOfCondition(parts: readonly Code[], holds: boolean): Claim[] {
  const [only] = parts;
  if (parts.length === 1 && only !== undefined && WRAPPER.test(only.type)) {
    const bracketed = /^(parenthesized_expression|token_tree)$/.test(only.type);
    return claimsOfCondition(bracketed ? only.children.slice(1, -1) : only.children, holds);
  }
  const split = (operator: RegExp): [Code[], string, Code[]] | undefined => {
    const index = parts.findIndex(({ text, named }, at) => at > 0 && !named && operator.test(text));
    return index < 0 ? undefined : [parts.slice(0, index), parts[index]?.text ?? '', parts.slice(index + 1)];
  };
  const logical = split(/^(\|\||or)$/) ?? split(/^(&&|and)$/);
  if (logical !== undefined) {
    const [left, operator, right] = logical;
    const claims = [left, right].flatMap((side) => claimsOfCondition(side, holds));
    if (/^(&&|and)$/.test(operator) === holds) return claims;
    const strength = Math.min(STRENGTH.partial, ...claims.map(({ strength = STRENGTH.partial }) => strength));
    return [{ kind: 'either', strength, operands: [left, right] }];
  }
  if (/^(!|not)$/.test(only?.text ?? '')) return claimsOfCondition(parts.slice(1), !holds);
  const compared = split(/^([=!]==?|is|is\s+not|[<>]=?|in|not\s+in|instanceof)$/);
  if (compared !== undefined) return [comparison(...compared, holds)];
  return [predicate([...parts], holds)];
}

function comparison(left: Code[], operator: string, right: Code[], holds: boolean): Claim {
  if (/^([=!]==?|is|is\s+not)$/.test(operator)) return equality(left, right, /^(=|is$)/.test(operator) === holds);
  const operands = [left, right];
  const [subject, bound] = [tokensOf(left).join(' '), tokensOf(right).join('')];
  const isNoBound = /\blen(gth)?\b/.test(subject) && (holds ? /^(>=0|>-1)$/ : /^<0$/).test(operator + bound);
  const strength = isNoBound ? STRENGTH.none : operator === 'instanceof' ? STRENGTH.exists : STRENGTH.partial;
  const slack = /\babs\b/i.test(subject) && Number(bound) > 0 ? Number(bound) : undefined;
  return { kind: `${holds ? '' : 'not '}${operator}`, strength, operands, slack };
}

function predicate(parts: Code[], holds: boolean): Claim {
  const [only] = parts;
  const { name = '', args = [] } = (parts.length === 1 && only && isCall(only) && stepsOf(only).at(-1)) || {};
  if (EQUALITY.test(name.toLowerCase()) && args.length === 2) return equality(args.slice(0, 1), args.slice(1), holds);
  const claim = { kind: String(holds), operands: [parts] };
  // Python reads `assert (a, "why")` as a tuple, which is always true.
  if (parts.length === 1 && only && (only.type === 'tuple' || (isLiteral(only) && holds !== isFalse(only))))
    return { ...claim, strength: STRENGTH.none };
  if (/^equals?$|^(all|every)$|close$/i.test(name)) return claim;
  const narrows = /^(includes|contains|has$|(starts|ends)_?with|has(pre|suf)fix|test|match|search)/i.test(name);
  return { ...claim, strength: narrows ? STRENGTH.partial : STRENGTH.exists };
}

export function isFalse({ text }: Code): boolean {
  return /^\(*(false|False|0|null|None|undefined|''|"")\)*$/.test(text);
}

function equality(left: Code[], right: Code[], equal: boolean): Claim {
  const operands = [left, right];
  const sides = operands.map((side) => tokensOf(side).join(' '));
  const boolean = sides.findIndex((side) => /^(true|false)$/i.test(side));
  if (boolean >= 0 && !operands.every(isConstant)) {
    const claims = claimsOfCondition(operands[1 - boolean] ?? [], /true/i.test(sides[boolean] ?? '') === equal);
    const [claim, other] = claims;
    const isPlain = /^(true|false)$/.test(claim?.kind ?? '') && !/^(!|Boolean|bool)/.test(sides[1 - boolean] ?? '');
    if (claim && !other) return { ...claim, isExactBoolean: equal && isPlain && claim.strength === STRENGTH.exists };
  }
  if (!equal) return { kind: 'unequal', strength: STRENGTH.exists, operands };
  const has = (pattern: RegExp): boolean => sides.some((side) => pattern.test(side));
  if (has(/^(pytest \. )?approx\b/)) return near(operands, 1e-6);
  if (has(/^(typeof|type) \w|^(expect \. any(thing)?\b|(mock \. )?ANY$)/))
    return { kind: 'type', strength: STRENGTH.exists, operands };
  const isPart = has(/expect \. \w*(any|Containing|Matching)|\bANY\b|\. (length|size|len)$|^len \w/);
  return { kind: 'equal', strength: isPart ? STRENGTH.partial : STRENGTH.exact, operands };
}

export function isConstant(side: readonly Code[]): boolean {
  return leavesOf(side).every((leaf) => isLiteral(leaf) || !/\w/.test(leaf.text));
}

function near(operands: Code[][], usual: number, given?: number): Claim {
  const named = operands
    .flat()
    .flatMap((operand) => within(operand))
    .filter(({ type }) => type === 'keyword_argument')
    .map((option) => ({ name: fieldOf(option, 'name')?.text ?? '', value: Number(fieldOf(option, 'value')?.text) }))
    .filter(({ name, value }) => /^(rel|abs|delta|[ar]tol|places)/.test(name) && !Number.isNaN(value))
    .map(({ name, value }) => (name === 'places' ? 10 ** -value : value));
  const slack = Math.max(...named, given === undefined || Number.isNaN(given) ? 0 : given) || usual;
  // Moving from `==` to a float's usual tolerance gives nothing away.
  return { kind: 'near', strength: slack <= 1e-6 ? STRENGTH.exact : STRENGTH.partial, operands, slack };
}

/** What a library's assertion demands. `args` are those of all its steps, the subject first. */
export function claimsOfMatcher(steps: readonly Step[], args: readonly Code[]): Claim[] {
  const last = steps.at(-1) as Step;
  const name = last.name.toLowerCase();
  const holds = !steps.slice(0, -1).some((step) => step.name === 'not');
  const operands = args.map((arg) => [arg]);
  const [first = [], second = [], third] = operands;
  // `expect(a)` and `expect(a).toBe` demand nothing until a matcher is called.
  const isUnfinished =
    last.args === undefined ? /^(to[A-Z]|assert)/.test(last.name) : /^(expect|assertthat)$/.test(name);
  if (isUnfinished && args.length < 2) return [{ kind: name, strength: STRENGTH.none, operands }];
  if (args.length > 0 && (TRUTH.test(name) || FALSITY.test(name)))
    return claimsOfCondition(first, TRUTH.test(name) === holds);
  const extra = Number(third?.[0]?.text);
  if (EQUALITY.test(name) && args.length > 1 && !(extra > 0)) return [equality(first, second, holds)];
  if (NEAR.test(name) || (EQUALITY.test(name) && extra > 0)) {
    const countsDigits = /^tobe|^assertalmost/.test(name);
    return [near(operands, name.startsWith('tobe') ? 0.01 : 1e-7, countsDigits ? 10 ** -extra : extra)];
  }
  if (!holds) return [{ kind: `not ${name}`, strength: STRENGTH.exists, operands }];
  if (FAILURE.test(name) && !/^(assert_?)?(not|doesnot)/.test(name)) return [failure(name, args)];
  const isNoBound =
    /greater(than)?(or)?equal/.test(name) &&
    /\blen(gth)?\b/.test(first[0]?.text ?? '') &&
    literalsOf(second)[0] === '0';
  const strength = isNoBound ? STRENGTH.none : BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
  return [{ kind: name, strength, operands }];
}

/** Naming the error's type or message makes it stronger, and naming both more so. */
function failure(matcher: string, args: readonly Code[]): Claim {
  // Python goes on with the function to call, and its arguments.
  const own = /raises|warns/.test(matcher)
    ? args.filter(({ text }, index) => index < (/regex/.test(matcher) ? 2 : 1) || text.startsWith('match='))
    : args;
  const names = ({ text, type }: Code): boolean =>
    /^(regex|string|object|keyword_argument|new_expression)$/.test(type) ||
    (/^[\w.]*[A-Z]\w*(\.class)?$/.test(text) && !/^(Base)?(Error|Exception|Throwable)(\.class)?$/.test(text));
  const strength = STRENGTH.partial + Math.min(2, own.filter(names).length) / 2;
  return { kind: 'throws', strength, operands: args.map((arg) => [arg]) };
}
