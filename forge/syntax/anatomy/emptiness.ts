import { posix } from 'node:path';
import { isCall, isChain, stepsOf } from '../chains.js';
import { type Code, fieldOf, isName, isString, leavesOf, pathUp, stringValue, within } from '../code.js';
import { type Assertion, isLive } from './assertions.js';
import { STRENGTH } from './claims.js';
import { extentOf } from './data.js';
import { isFunction, type TestFile, type Unit } from './file.js';

/** Why a test shows nothing of how the project's code behaves. */
export type Emptiness = 'no-assertion' | 'cannot-fail' | 'existence' | 'reads-source' | 'mock' | 'copy' | 'skipped';

const MEANS_SAMENESS =
  /same|determin|cach|memo|idempot|stable|consistent|twice|singleton|reflexiv|itself|reus|identi|(\b|_)eq(\b|_)|equality/i;
const MEANS_NO_ERROR = /^Fuzz|(not?|n'?t|without|never)[ _]?(rais|throw|panic|crash|error)/i;
const TEST_LIBRARY =
  /^(node:)?(assert(\/strict)?|test)$|^(vitest|chai|sinon|mocha|@jest\/globals|pytest|unittest(\.mock)?|mock|math|re|decimal|testing|fmt|strings|strconv|errors|reflect|sort|unicode)$|testify/;
/** Names that reach nothing outside the test. Any other unknown name may be the project's. */
const INERT = new Set(
  `test it describe expect assert jest vi t self cls undefined NaN Infinity Math JSON Number String Object Array Error RangeError TypeError Promise Map Set Boolean RegExp Date parseInt parseFloat console
  len range str int float bool list dict set tuple sum min max abs round sorted isinstance any all zip enumerate print ValueError Exception monkeypatch mocker
  string error int64 float64 rune byte make append _`.split(/\s+/),
);
const MOCKING = /^(method|spyOn|stub|replace|patch|object|setattr)$/;
const READS = /^(readFile(Sync)?|open|read_text|read_bytes|ReadFile|ParseFile|include_str|read_to_string|readString)$/;

export interface Surroundings {
  /** The paths of the project's source files. */
  sources: readonly string[];
  /** Other files whose hooks may apply to the test. */
  files: readonly TestFile[];
}

export function emptinessOf(
  unit: Unit,
  assertions: readonly Assertion[],
  { sources, files }: Surroundings,
): Emptiness | undefined {
  if (assertions.length === 0) {
    const isSmokeTest =
      MEANS_NO_ERROR.test(`${unit.titles.at(-1)} ${unit.node.text.match(/(#|\/\/) .*/g)}`) &&
      !isSelfContained(
        extentOf(unit).flatMap((node) => within(node)),
        unit,
      );
    return isSmokeTest ? undefined : 'no-assertion';
  }
  const meansSameness = MEANS_SAMENESS.test(unit.titles.join(' '));
  const live = assertions.filter((each) => isLive(each) && (!each.mirrored || meansSameness));
  if (live.length === 0) return 'cannot-fail';
  const extent = extentOf(unit);
  const nodes = extent.flatMap((node) => within(node));
  if (readsSource(nodes, unit, sources)) return 'reads-source';
  if (live.every((each) => asksExistence(each, unit))) return 'existence';
  if (testsOwnMock(unit, files)) return 'mock';
  if (!isSelfContained(nodes, unit)) return undefined;
  return extent.some(({ text }) => /\b(mock|jest|vi|sinon)\.\w|Mock\(/.test(text)) ? 'mock' : 'copy';
}

/** It asks whether an imported name is there, and calls nothing. */
function asksExistence({ strength, tokens: [kind = '', ...tokens], calls }: Assertion, unit: Unit): boolean {
  const [subject = '', ...rest] = tokens.filter((token) => !/^(typeof|hasattr|callable)$/.test(token));
  const callsOnlyProbes = calls.every((name) => /^(hasattr|callable)$/.test(name));
  const asksForFunction = rest.includes('"function"') || /^(hasattr|callable)$/.test(tokens[0] ?? '');
  const asksForAnything =
    /^(tobedefined|assertisnotnone)$/.test(kind) || (kind === 'true' && /^(\. \w+)?$/.test(rest.join(' ')));
  const isWeak = strength === STRENGTH.exists && (asksForFunction || asksForAnything || rest.join() === 'None');
  return isWeak && callsOnlyProbes && unit.file.imports.has(subject);
}

function readsSource(nodes: readonly Code[], unit: Unit, sources: readonly string[]): boolean {
  const calls = nodes.filter((node) => isChain(node) && isCall(node)).map(stepsOf);
  const names = calls.flat().map(({ name }) => name);
  if (names.some((name) => /^getsource(lines)?$/.test(name))) return true;
  const isImported = (name = ''): boolean => unit.file.imports.get(name)?.module.startsWith('.') === true;
  const printsFunction = calls.some(
    ([first, second]) =>
      isImported(first?.name) &&
      /^[a-z]/.test(first?.name ?? '') &&
      first?.args === undefined &&
      second?.name === 'toString',
  );
  if (printsFunction) return true;
  if (!names.some((name) => READS.test(name))) return false;
  const code = sources.filter((path) => /\.([cm]?[jt]sx?|py|go|rs|java)$/.test(path));
  const fileNames = new Set(code.map((path) => posix.basename(path)));
  // A tool that works on code reads samples of it, and those may share a name with its own files.
  const namesSource = (value: string): boolean =>
    fileNames.has(posix.basename(value)) &&
    code.some((path) => `/${path}`.endsWith(`/${value.replace(/^(\.\.?\/)+/, '')}`));
  const writes = names.some((name) => /^(write|mkd|tmp|temp)|TempDir/i.test(name));
  const named = nodes.some(
    (node) => (isString(node) && namesSource(stringValue(node))) || /^\w+\.__file__$/.test(node.text),
  );
  return named && !writes && !nodes.some((node) => isString(node) && /fixture|testdata/.test(node.text));
}

/** What runs before the test without its asking: the hooks around it, and pytest's automatic fixtures. */
function hooksOf({ file, node }: Unit, files: readonly TestFile[]): Code[] {
  const applies = ({ path }: TestFile): boolean =>
    posix.basename(path) === 'conftest.py' && file.path.startsWith(path.slice(0, -'conftest.py'.length));
  const scopes = [...pathUp(node), ...files.filter(applies).map(({ root }) => root)];
  const isHook = /^(before(Each|All)?\(|def (setUp|setup_method)\(|@[\w.]*fixture\([^)]*autouse *= *True)/;
  return scopes.flatMap(({ children }) => children.filter(({ text }) => isHook.test(text)));
}

/** The test or a hook replaces a function, and the test calls nothing else of the project's. */
function testsOwnMock(unit: Unit, files: readonly TestFile[]): boolean {
  const callsIn = (code: Code): Code[] => within(code).filter((node) => isChain(node) && isCall(node));
  const isMocking = (chain: Code): boolean => stepsOf(chain).some(({ name, args }) => MOCKING.test(name) && args);
  const chains = callsIn(unit.node);
  // What the stand-in itself calls is not what the test asserts on.
  const own = chains.filter(
    (chain) =>
      !pathUp(chain, unit.node).some(
        (at) => isFunction(at) && pathUp(at, unit.node).some((outer) => isChain(outer) && isMocking(outer)),
      ),
  );
  const replaced = [...chains, ...hooksOf(unit, files).flatMap(callsIn)].flatMap((chain) => {
    const steps = stepsOf(chain);
    const { name, args = [] } = steps.find((step) => MOCKING.test(step.name) && step.args) ?? { name: '' };
    const target = args.find(isString);
    const isLibrary = /^(t|mock|jest|vi|sinon|patch|mocker|monkeypatch|unittest)$/.test(steps[0]?.name ?? '');
    const onlyWatches = (name === 'spyOn' && steps.at(-1)?.name === name) || (name === 'method' && args.length < 3);
    return isLibrary && target !== undefined && !onlyWatches ? stringValue(target).split('.').slice(-1) : [];
  });
  if (replaced.length === 0) return false;
  const called = own
    .map(stepsOf)
    .filter(
      ([first]) =>
        !INERT.has(first?.name ?? '') && !TEST_LIBRARY.test(unit.file.imports.get(first?.name ?? '')?.module ?? ''),
    )
    .map((steps) => steps.find(({ args }) => args !== undefined)?.name ?? '');
  return called.length > 0 && called.every((name) => replaced.includes(name));
}

/** Every name in it is its own file's, a test library's or the language's. */
function isSelfContained(nodes: readonly Code[], unit: Unit): boolean {
  const { imports, definitions, path } = unit.file;
  // These two reach the project's code through macros and inheritance, with no name that would show it.
  if (/\.(rs|java)$/.test(path) || imports.has('*') || imports.has('.')) return false;
  const isBinder = ({ type, field, parent }: Code): boolean =>
    /parameters?(_list)?$/.test(type) ||
    field === 'parameter' ||
    (field === 'left' && /^(for_|range_)/.test(parent?.type ?? ''));
  const bound = new Set(nodes.filter(isBinder).flatMap((node) => leavesOf(node).map(({ text }) => text)));
  // pytest fills a test's parameters with fixtures, which can be anything.
  const signature = path.endsWith('.py')
    ? fieldOf(fieldOf(unit.node, 'definition') ?? unit.node, 'parameters')
    : undefined;
  for (const { text } of leavesOf(signature ?? [])) bound.delete(text);
  return nodes.every((node) => {
    if (node.type === 'this' || node.type === 'import') return false;
    const isOwnAttribute = node.field === 'attribute' && fieldOf(node.parent, 'object')?.text === 'self';
    if (isOwnAttribute) return node.text.startsWith('assert') || definitions.has(node.text);
    const isFree = isName(node) && !/^(property|attribute|field|key|name)$/.test(node.field);
    if (!isFree) return true;
    const module = imports.get(node.text)?.module;
    if (module !== undefined) return TEST_LIBRARY.test(module);
    return INERT.has(node.text) || definitions.has(node.text) || bound.has(node.text);
  });
}
