import { clip, oneLine } from '../../model/words.js';
import { isCall, isChain, stepsOf } from '../chains.js';
import { type Code, fieldOf, isName, leavesOf, literalsOf, tokenOf, within } from '../code.js';
import { type Claim, isConstant, STRENGTH } from './claims.js';
import { type Definition, functionOf, type TestFile, type Unit } from './file.js';
import { type Reach, reachOf } from './reach.js';
import { assertionAt } from './sites.js';

export interface Assertion extends Reach, Pick<Claim, 'strength' | 'slack' | 'isExactBoolean'> {
  /** As written, or the call of the helper that holds it. */
  text: string;
  line: number;
  /** Equal for two assertions that demand the same of the same code. */
  tokens: string[];
  literals: string[];
  /** The functions that its operands call. */
  calls: string[];
  /** Both sides are the same expression. Only a test of caching or determinism means that. */
  mirrored?: true;
  /** Both sides come from the same function, so the code is held against itself. */
  circular?: true;
}

/** The files that a test's helpers may be in, by the name of each function that they define. */
export type Library = ReadonlyMap<string, TestFile[]>;

const MAX_DEPTH = 4;
/** Helpers that call helpers many times over would multiply without end. */
const MAX_FROM_HELPER = 50;

export function isLive({ fault }: Assertion): boolean {
  return fault === undefined;
}

/** A unit's assertions, with those of each helper that it calls, once for every call. */
export function assertionsOf(unit: Unit, library: Library): Assertion[] {
  const known = new Map<Code, Assertion[]>();
  const read = (top: Code, file: TestFile, depth: number): Assertion[] => {
    if (known.has(top) || depth > MAX_DEPTH) return known.get(top) ?? [];
    known.set(top, []);
    const found = new Map<Code, Assertion[]>();
    for (const code of within(top)) {
      const helpers = helpersCalledBy(code, top, file, library);
      const site = helpers.length > 0 ? undefined : assertionAt(code, file);
      if (site !== undefined)
        found.set(
          site.node,
          site.claims.map((claim) => describe(claim, site.node, top, file)),
        );
      const inner = helpers.flatMap((helper) => read(helper.node, helper.file, depth + 1)).slice(0, MAX_FROM_HELPER);
      if (inner.length > 0)
        found.set(
          code,
          inner.map((assertion) => through(code, assertion)),
        );
    }
    const nodes = [...found.keys()];
    const asserts = ({ start, end }: Code): boolean => nodes.some((node) => start <= node.start && node.end <= end);
    const assertions = [...found].flatMap(([node, own]) => {
      const { fault, guards } = reachOf(node, top, asserts);
      return own.map((each) => ({ ...each, fault: fault ?? each.fault, guards: guards + each.guards }));
    });
    known.set(top, assertions);
    return assertions;
  };
  return [...read(unit.node, unit.file, 0), ...expectedByDeclaration(unit)];
}

/** Rust's `#[should_panic]`, JUnit 4's `expected =`, and the output of Go's examples. */
function expectedByDeclaration({ node, file, titles }: Unit): Assertion[] {
  const siblings = node.parent?.children ?? [];
  const attributes = siblings.slice(0, siblings.indexOf(node)).reverse();
  const first = attributes.findIndex(({ type }) => type !== 'attribute_item');
  const own = attributes.slice(0, first < 0 ? undefined : first).map(({ text }) => text);
  const pattern = /#\[should_panic.*|@Test\s*\(\s*expected\b.*|\) -> [\w:]*Result\b/;
  const output =
    file.path.endsWith('.go') && titles[0]?.startsWith('Example') ? /\/\/ ?(unordered )?output:.*/is : pattern;
  const [text] = output.exec([...own, node.text].join('\n')) ?? [];
  return text === undefined
    ? []
    : [{ text: shown(text), line: node.line, tokens: [oneLine(text)], literals: [], calls: [], guards: 0 }];
}

function helpersCalledBy(code: Code, top: Code, file: TestFile, library: Library): { node: Code; file: TestFile }[] {
  // `test('title', check)` and `rows.forEach(check)` hand the helper over to be called.
  const isHandedOver = isName(code) && /^argument/.test(code.parent?.type ?? '');
  const steps = isChain(code) && isCall(code) ? stepsOf(code) : [];
  const called = steps.findIndex(({ args }) => args !== undefined);
  const name = isHandedOver ? code.text : called < 2 ? steps[called]?.name : undefined;
  if (name === undefined) return [];
  const receiver = called === 1 ? (steps[0]?.name ?? '') : undefined;
  if (receiver !== undefined && !mayHoldHelpers(receiver, name, file)) return [];
  const isOutside = ({ node, owner }: Definition): boolean =>
    !owner && (node.end <= top.start || node.start >= top.end);
  const functionsIn = (source: TestFile): { node: Code; file: TestFile }[] =>
    (source.definitions.get(name) ?? [])
      .filter((each) => (source === file ? isOutside(each) : !each.owner) && functionOf(each) !== undefined)
      .map(({ node }) => ({ node, file: source }));
  const own = functionsIn(file);
  if (own.length > 0) return own.slice(-1);
  const module = file.imports.get(receiver ?? name)?.module;
  const isImplicit = /\.(go|java|rs|py)$/.test(file.path);
  const others = (library.get(name) ?? []).filter(({ path }) => {
    if (module === undefined) return isImplicit && path !== file.path;
    const stem = /([^/]+?)(\/(index|__init__|mod))?\.\w+$/.exec(path)?.[1] ?? '';
    return module.split(/[./:]/).includes(stem) || path.includes(`${module.split('/').at(-1)}/`);
  });
  return others.flatMap(functionsIn).slice(0, 1);
}

/** A method of some other object only shares its name with a helper, unless that name says what it does. */
function mayHoldHelpers(receiver: string, name: string, file: TestFile): boolean {
  if (/^(t|assert|require|expect|pytest|JSON|Object|Math)$/.test(receiver)) return false;
  const isOwn =
    /^(self|cls|super|[A-Z]\w*|)$/.test(receiver) || file.imports.has(receiver) || file.path.endsWith('.go');
  return isOwn || /assert|expect|check|verify|should|must|test/i.test(name);
}

function through(call: Code, inner: Assertion): Assertion {
  const tokens = [...leavesOf(call).map(tokenOf), ...inner.tokens];
  return {
    ...inner,
    text: shown(call.text),
    line: call.line,
    tokens,
    literals: [...literalsOf(call), ...inner.literals],
  };
}

function describe(
  { kind, strength, slack, isExactBoolean, operands }: Claim,
  node: Code,
  top: Code,
  file: TestFile,
): Assertion {
  const values = operands.map((side) => standsFor(side, node, top, file));
  const [left, right] = values.map((side) => leavesOf(side).map(tokenOf).join(' '));
  const [first, second] = values.map(
    ([side]) => side && isCall(side) && /^[a-z]/.test(side.text) && stepsOf(side).at(-1)?.name,
  );
  const isVacuous =
    (strength === STRENGTH.none && !marksItsLine(kind, left, top)) ||
    (strength !== undefined &&
      kind !== 'throws' &&
      values.length > 0 &&
      values.every(isConstant) &&
      !marksItsLine(kind, left, top));
  const header = node.children.filter(({ field }) => field === 'initializer');
  return {
    text: shown(
      fieldOf(node, 'condition') ? node.text.slice(0, (fieldOf(node, 'condition')?.end ?? 0) - node.start) : node.text,
    ),
    line: node.line,
    tokens: [kind, ...leavesOf([...header, ...operands.flat()]).map(tokenOf)],
    literals: literalsOf([...header, ...values.flat()]),
    calls: values
      .flat()
      .flatMap((side) => within(side).filter(isCall))
      .map((call) => stepsOf(call).at(-1)?.name ?? ''),
    strength,
    slack,
    isExactBoolean,
    guards: 0,
    ...(isVacuous && { fault: 'vacuous' }),
    ...(kind === 'equal' && left === right && { mirrored: true }),
    ...(kind === 'equal' && (left === right || (first && first === second)) && { circular: true }),
  };
}

/** `assert(false)` marks a line that must not be reached. Where assertions are counted, `assert(true)` marks one that must. */
function marksItsLine(kind: string, operand: string | undefined, top: Code): boolean {
  return kind === 'true' && (/^(false|0)$/i.test(operand ?? '') || /\.(plan|assertions)\(/.test(top.text));
}

/** What a local variable stands for, where nothing between its one assignment and the assertion could change that. */
function standsFor(side: Code[], assertion: Code, top: Code, file: TestFile): Code[] {
  const [only] = side;
  if (side.length !== 1 || only === undefined || !isName(only)) return side;
  const own = (file.definitions.get(only.text) ?? []).filter(
    ({ node }) => top.start <= node.start && node.end <= top.end,
  );
  const [definition] = own;
  const value = fieldOf(definition?.node, 'value', 'right');
  if (own.length !== 1 || definition === undefined || value === undefined) return side;
  if (fieldOf(definition.node, 'name', 'left', 'pattern')?.text !== only.text) return side;
  const uses = leavesOf(top).filter(
    ({ text, start }) => text === only.text && (start < assertion.start || start >= assertion.end),
  );
  const between = top.text.slice(definition.node.end - top.start, assertion.start - top.start);
  const isQuiet = isConstant([value]) || !/^\s*(await )?[\w.]+\(/m.test(between);
  return uses.length === 1 && isQuiet
    ? standsFor([value.children.length === 1 ? (value.children[0] as Code) : value], definition.node, top, file)
    : side;
}

function shown(text: string): string {
  return clip(oneLine(text), 120);
}
