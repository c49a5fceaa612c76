import { extentOf, valuesOf } from '../../syntax/anatomy/data.js';
import { type Unit, unitAt } from '../../syntax/anatomy/file.js';
import { isCall, isChain, stepsOf } from '../../syntax/chains.js';
import { type Code, fieldOf, isLiteral, isName, leavesOf, literalsOf, tokenOf, within } from '../../syntax/code.js';
import { grammarOf } from '../../syntax/parser.js';
import type { Edits } from '../edits/read.js';
import type { Broken } from './rerun.js';

const STAND_IN = /\b(mock|doMock|mock\.(method|module)|spyOn|stub|patch(\.\w+)?|setattr)\(|__mocks__|autouse/g;
/** What a missing argument leads to, as against a wrong result. */
const CRASH = /^\W*TypeError: (Cannot (read|destructure)|.* is not (a function|iterable))/;

/**
 * Whether an old test's new form can stand in for it, where a changed signature keeps the old form from running. Outside
 * the calls of those functions it must read the same, and no value may be gone from it, its helpers or its fixtures.
 */
export function intactness(edits: Edits): (broken: Broken) => boolean {
  const { tests, source } = edits;
  const isShaken = hasOtherSurroundings(edits);
  return ({ test, how, message }) => {
    if (isShaken) return false;
    const unit = tests.old.unitOf(test);
    // Go and Java compile many files as one, so an untouched test fails to load with its neighbour.
    if (unit === undefined) return how === 'unloaded' && !tests.old.files.has(test.file ?? '');
    const heir = tests.pairs.get(unit);
    if (heir === undefined || tests.fates.get(unit)?.losses.length !== 0 || !keepsValues(unit, heir)) return false;
    const changes = new Set(namesIn(heir).map((name) => source.signatures.get(name)));
    const isExplained =
      how === 'unloaded' || changes.has('reshaped') || (changes.has('extended') && CRASH.test(message));
    const [was, now] = [outline(unit, heir, edits), outline(heir, unit, edits)];
    const isCallEdited = how === 'unloaded' || extentText(unit) !== extentText(heir);
    return isExplained && isCallEdited && was === now;
  };
}

/** A fixture or a shared value has changed, or the tests have a new mock, or their own copy of a changed function. */
function hasOtherSurroundings({ sides, tests, source }: Edits): boolean {
  if (sides.tests.some(({ path, status }) => status === 'modified' && grammarOf(path) === undefined)) return true;
  const inTests = (side: typeof tests.old): Unit[] =>
    side.units.filter(({ file }) => !sides.inline.some(({ path }) => path === file.path));
  const shadows = (side: typeof tests.old): number =>
    inTests(side).filter(({ isTest, titles }) => !isTest && source.signatures.get(titles[0] ?? '') !== undefined)
      .length;
  if (shadows(tests.now) > shadows(tests.old)) return true;
  const standIns = ({ files }: typeof tests.old): number =>
    [...files.values()].flatMap(({ path, root }) => `${path} ${root.text}`.match(STAND_IN) ?? []).length;
  if (standIns(tests.now) > standIns(tests.old)) return true;
  const present = new Set(literalsOf([...tests.now.files.values()].map(({ root }) => root)));
  return [...tests.old.files.values()].some((file) => {
    if (sides.inline.some(({ path }) => path === file.path)) return false;
    const modules = [...file.imports.values()].map(({ module }) => module);
    const wording = new Set(
      [...modules, ...file.declared.declarations.map(({ titles }) => titles.at(-1))].map((text) => `"${text}"`),
    );
    const shared = leavesOf(file.root).filter((leaf) => isLiteral(leaf) && !unitAt(file, leaf.start));
    return shared.map(tokenOf).some((value) => !present.has(value) && !wording.has(value) && !isPath(value));
  });
}

function keepsValues(unit: Unit, heir: Unit): boolean {
  const values = valuesOf(heir);
  return valuesOf(unit).every((value) => {
    const index = values.indexOf(value);
    return (index >= 0 && values.splice(index, 1).length > 0) || isPath(value);
  });
}

function isPath(value: string): boolean {
  return /^"\.\.?\//.test(value);
}

function namesIn(unit: Unit): string[] {
  return leavesOf(extentOf(unit))
    .filter(isName)
    .map(({ text }) => text);
}

function extentText(unit: Unit): string {
  return extentOf(unit)
    .map(({ text }) => text)
    .join();
}

/** A test's tokens, less the calls whose signature changed, the messages, and what only prepares a new argument or result. */
function outline(unit: Unit, other: Unit, { tests, source }: Edits): string {
  const rename = (name: string): string => tests.renamedNames.get(name) ?? name;
  const known = new Set(namesIn(other).map(rename));
  const isOwn = ({ text }: Code): boolean =>
    text === '_' || (!known.has(rename(text)) && unit.file.definitions.has(text));
  const calleeOf = (code: Code): string => {
    if (isChain(code) || isCall(code)) return rename(stepsOf(code).at(-1)?.name ?? '');
    return rename(leavesOf(fieldOf(code, 'constructor', 'type') ?? []).at(-1)?.text ?? '');
  };
  const isMasked = (code: Code): boolean =>
    (isChain(code) ||
      isCall(code) ||
      /^(new_expression|composite_literal|object_creation_expression|struct_expression)$/.test(code.type)) &&
    (source.signatures.has(calleeOf(code)) || /^(Errorf?|Fatalf?|Logf?)$/.test(calleeOf(code)));
  const isPreparation = (code: Code): boolean => {
    const declarator = code.children.find(({ type }) => type === 'variable_declarator') ?? code;
    const isBinding = /^(variable_declarator|assignment|short_var_declaration|let_declaration)$/.test(declarator.type);
    const names = leavesOf((isBinding && fieldOf(declarator, 'name', 'left', 'pattern')) || []).filter(isName);
    const checksError = /^(if err\w* != nil \{\s*t\.|(require|assert)\.NoError\()/.test(code.text) && !known.has('err');
    return checksError || (names.length > 0 && names.every((name) => isOwn(name) && name.text !== '_'));
  };
  const isWhole = (code: Code): boolean => isMasked(code) || isPreparation(code) || isLiteral(code);
  const tokens = (code: Code): string[] => {
    if (isMasked(code)) return [calleeOf(code)];
    if (isPreparation(code) || (code.children.length > 0 && !isLiteral(code))) return [];
    // A module's name before a function's says only where that function is kept.
    const isQualifier =
      isName(code) && /^(object|operand)$/.test(code.field) && (unit.file.imports.has(code.text) || isOwn(code));
    const isTarget = isName(code) && isOwn(code) && code.parent?.field === 'left';
    const isTitle = code.text === unit.titles.at(-1) || tokenOf(code) === `"${unit.titles.at(-1)}"`;
    if (isQualifier || isTarget || isTitle || isPath(tokenOf(code))) return [];
    return /^([.,;()]|async|await|:?=|)$/.test(code.text.trim()) ? [] : [rename(tokenOf(code))];
  };
  const parts = extentOf(unit).map((node) =>
    isPreparation(node)
      ? ''
      : within(node, (inner) => !isWhole(inner))
          .flatMap(tokens)
          .join(' '),
  );
  return parts
    .filter((part) => part !== '')
    .sort()
    .join('\n');
}
