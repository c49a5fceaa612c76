import type { Unit } from '../../syntax/anatomy/file.js';
import { isCall, stepsOf } from '../../syntax/chains.js';
import { tokensOf, within } from '../../syntax/code.js';
import { indexBy } from '../../syntax/language.js';
import { overlap } from './renamed-names.js';

interface Renames {
  path(old: string): string;
  name(old: string): string;
}

const ALIKE = 0.6;
/** Beyond this many pairs, tests are paired by title and by equal text alone. */
const MAX_COMPARED = 250_000;

/** The unit that each old one has become: under the same titles, or else with much the same code. */
export function pairUnits(old: readonly Unit[], now: readonly Unit[], renames: Renames): Map<Unit, Unit> {
  const heirs = new Map<Unit, Unit>();
  const free = new Set(now);
  const pair = (unit: Unit, heir: Unit | undefined): void => {
    if (heir !== undefined && !heirs.has(unit) && free.delete(heir)) heirs.set(unit, heir);
  };
  const waiting = (): Unit[] => old.filter((unit) => !heirs.has(unit));
  const bodies = new Map<Unit, string[]>();
  for (const unit of now) bodies.set(unit, bodyOf(unit));
  for (const unit of old) bodies.set(unit, bodyOf(unit).map(renames.name));
  const body = (unit: Unit): string[] => bodies.get(unit) ?? [];

  // Titles repeat, so those with the same code are paired first.
  const keys: ((unit: Unit, path: string) => unknown[])[] = [
    (unit, path) => [path, unit.titles, body(unit)],
    (unit, path) => [path, unit.titles],
    (unit) => [body(unit)],
    (unit) => [unit.titles],
    (unit, path) => [path, unit.titles.at(-1)],
  ];
  for (const keyOf of keys) {
    const key = (unit: Unit, path: string): string => JSON.stringify([unit.isTest, ...keyOf(unit, path)]);
    const index = indexBy([...free], (unit) => [key(unit, unit.file.path)]);
    for (const unit of waiting()) pair(unit, index.get(key(unit, renames.path(unit.file.path)))?.shift());
  }
  if (waiting().length * free.size > MAX_COMPARED) return heirs;

  const candidates = waiting().flatMap((unit) => {
    const subjects = subjectsOf(unit).map(renames.name);
    return [...free]
      .filter((heir) => heir.isTest === unit.isTest && subjects.every((name) => body(heir).includes(name)))
      .map((heir) => ({ unit, heir, score: overlap(body(unit), body(heir)) }));
  });
  for (const { unit, heir, score } of candidates.sort((a, b) => b.score - a.score))
    if (score >= ALIKE) pair(unit, heir);
  return heirs;
}

function bodyOf({ node, titles }: Unit): string[] {
  const title = titles.at(-1);
  return tokensOf(node).filter((token) => token !== title && token !== `"${title}"`);
}

/** What it calls, apart from its test library. A test of other functions is another test, however alike they look. */
function subjectsOf({ node }: Unit): string[] {
  return within(node)
    .filter(isCall)
    .map(stepsOf)
    .filter(([first]) => !/^(t|it|test|self|pytest|expect|require|assert\w*)$/.test(first?.name ?? ''))
    .map((steps) => steps.at(-1)?.name ?? '')
    .filter((name) => name !== '');
}
