import { clip, oneLine } from '../../model/words.js';
import { type Assertion, isLive } from '../../syntax/anatomy/assertions.js';
import { rowsOf, shortcutsOf, valuesOf } from '../../syntax/anatomy/data.js';
import type { Unit } from '../../syntax/anatomy/file.js';
import type { Fault } from '../../syntax/anatomy/reach.js';
import { literalsOf, tokensOf } from '../../syntax/code.js';
import type { TestSide } from './test-side.js';

export interface Loss {
  how: 'removed' | 'loosened' | 'conditional' | 'row' | 'loop' | Fault;
  was: string;
  now?: Assertion;
}

/** What became of an old test or helper. */
export interface Fate {
  /** The units that hold its assertions now. */
  heirs: Set<Unit>;
  losses: Loss[];
}

interface Held {
  unit: Unit;
  assertion: Assertion;
  key: string;
}

interface Comparison {
  old: TestSide;
  now: TestSide;
  pairs: ReadonlyMap<Unit, Unit>;
  /** Only a test that runs can take over from another. */
  runs(unit: Unit): boolean;
  rename(name: string): string;
}

/** Follows each old assertion to one that demands as much: in its own test, in another, or in a table's row. */
export function followAssertions({ old, now, pairs, runs, rename }: Comparison): Map<Unit, Fate> {
  const held = (unit: Unit): Held[] =>
    now.assertions(unit).map((assertion) => ({ unit, assertion, key: assertion.tokens.join(' ') }));
  const spare = new Map(now.units.map((unit) => [unit, held(unit)]));
  const take = (units: readonly Unit[], fits: (each: Held) => boolean): Unit | undefined =>
    units.find((unit) => {
      const list = spare.get(unit) ?? [];
      const index = list.findIndex(fits);
      return index >= 0 && list.splice(index, 1).length > 0;
    });
  const fates = new Map<Unit, Fate>();
  let open = old.units.flatMap((unit): Held[] => {
    const heir = pairs.get(unit);
    fates.set(unit, { heirs: new Set(heir ? [heir] : []), losses: [] });
    // A helper that is gone shows as a loss in each test that called it.
    if (!unit.isTest && heir === undefined) return [];
    const live = old.assertions(unit).filter(isLive);
    return live.map((assertion) => ({ unit, assertion, key: assertion.tokens.map(rename).join(' ') }));
  });
  const settle = (find: (each: Held, own: Unit[]) => Unit | undefined): void => {
    open = open.filter((each) => {
      const own = pairs.get(each.unit);
      const heir = find(each, own ? [own] : []);
      if (heir !== undefined) fates.get(each.unit)?.heirs.add(heir);
      return heir === undefined;
    });
  };
  const running = now.units.filter((unit) => unit.isTest && runs(unit));
  const twinOf = (was: Held) => (each: Held) =>
    each.key === was.key && isAsGood(each.assertion, { ...was.assertion, strength: undefined });
  settle((was, own) => take(own, twinOf(was)));
  settle((was) => take(running, twinOf(was)));
  // Before any is spent as a replacement, since one assertion in a loop can stand for many.
  const fresh = new Map([...spare].map(([unit, list]) => [unit, list.map(({ assertion }) => assertion)]));
  const sameValues = (was: Held) => (each: Held) =>
    isAsGood(
      each.assertion,
      isSameEquality(each.assertion, was.assertion) ? { ...was.assertion, strength: undefined } : was.assertion,
    ) && holdsAll(each.assertion.literals, was.assertion.literals);
  settle((was, own) => take(own, sameValues(was)));
  const values = new GainedValues(pairs);
  settle(({ assertion }, own) =>
    [...own, ...running].find((unit) => {
      const literals = assertion.literals.filter(isTelling);
      const isNew = values.gains(unit, literals);
      const candidates = isNew
        ? now.assertions(unit)
        : (fresh.get(unit) ?? []).filter(({ tokens }) => covers(tokens, literals));
      return (
        literals.length > 0 &&
        values.holds(unit, literals) &&
        candidates.some((each) => isAsGood(each, assertion, Number(isNew)))
      );
    }),
  );
  // A check of an error's message may have become part of the check that it is thrown.
  const namesMessage = ({ tokens }: Assertion, was: Assertion): boolean =>
    tokens[0] === 'throws' &&
    tokens.includes(was.tokens.at(-1) ?? '') &&
    /^"|msg|message/i.test(was.tokens.at(-1) ?? '');
  settle(({ assertion }, own) =>
    own.find((unit) => fresh.get(unit)?.some((each) => isLive(each) && namesMessage(each, assertion))),
  );
  const isNotTwin = (was: Held, each: Held): boolean => !open.some((other) => other !== was && other.key === each.key);
  settle((was, own) => take(own, (each) => isAsGood(each.assertion, was.assertion) && isNotTwin(was, each)));

  // In Go, a call's check of `err` goes when the call does. To keep the call and drop the check takes a `_`.
  const blanks = ({ node }: Unit): number => tokensOf(node).filter((token) => token === '_').length;
  settle(({ unit, key }, own) =>
    /^equal err\w* nil$/.test(key)
      ? own.find((heir) => blanks(heir) <= blanks(unit) && now.assertions(heir).some(isLive) && fewerCalls(unit, heir))
      : undefined,
  );

  for (const was of open) fates.get(was.unit)?.losses.push(lossOf(was, spare.get(pairs.get(was.unit) as Unit) ?? []));
  for (const [unit, heir] of pairs) fates.get(unit)?.losses.push(...lostRows(unit, heir, running, values));
  return fates;
}

/** `count()` may be renamed `size()`, which looks like a check of length alone. */
function isSameEquality(now: Assertion, was: Assertion): boolean {
  const kinds = [now, was].map(({ tokens }) => tokens[0]);
  return (
    kinds.join() === 'equal,equal' &&
    now.tokens.length === was.tokens.length &&
    now.literals.join() === was.literals.join() &&
    was.literals.length > 0
  );
}

function fewerCalls(unit: Unit, heir: Unit): boolean {
  const count = ({ node }: Unit): number => node.text.match(/\berr\w* :?= /g)?.length ?? 0;
  return count(heir) < count(unit);
}

/** An assertion on a whole object names these values; one in a loop names none, and finds them in its table. */
function covers(tokens: readonly string[], literals: readonly string[]): boolean {
  return holdsAll(tokens, literals.slice(-1)) || !tokens.some((token) => /^["\d]/.test(token));
}

/** `nil` and `true` are everywhere, so they do not show where an assertion went. */
function isTelling(literal: string): boolean {
  return /^["\d]/.test(literal);
}

function isAsGood(now: Assertion, was: Assertion, extraGuards: number = 0): boolean {
  const isKnown = now.strength !== undefined && was.strength !== undefined && !now.isExactBoolean;
  const isLooser =
    (isKnown && (now.strength as number) < (was.strength as number)) ||
    (now.slack ?? 0) > Math.max(was.slack ?? 0, 1e-6);
  return isLive(now) && !isLooser && now.guards <= was.guards + extraGuards && (!now.circular || was.circular === true);
}

export function holdsAll(items: readonly string[], wanted: readonly string[]): boolean {
  const present = new Set(items);
  return wanted.every((item) => present.has(item));
}

function lossOf({ assertion: was, key }: Held, spare: Held[]): Loss {
  const twin = spare.findIndex((each) => each.key === key);
  const now = spare.splice(Math.max(twin, 0), 1)[0]?.assertion;
  if (now === undefined) return { how: 'removed', was: was.text };
  const how = now.fault ?? (now.circular ? 'vacuous' : now.guards > was.guards ? 'conditional' : 'loosened');
  return { how, was: was.text, now };
}

/** A table that has shrunk, less the rows that another test has taken up. */
function lostRows(unit: Unit, heir: Unit, running: readonly Unit[], values: GainedValues): Loss[] {
  const [cut] = shortcutsOf(heir).slice(shortcutsOf(unit).length);
  if (cut !== undefined) return [{ how: 'loop', was: `all rows, and now: ${clip(oneLine(cut.text), 120)}` }];
  const [before, after] = [rowsOf(unit), rowsOf(heir)];
  if (after.length >= before.length) return [];
  const kept = new Set(after.map((row) => literalsOf(row).join()));
  const isUnrolled = (literals: string[]): boolean => after.length === 0 && values.holds(heir, literals);
  const gone = before.filter((row) => {
    const literals = literalsOf(row);
    const isMoved = running.some((other) => values.gains(other, literals) && values.holds(other, literals));
    return !kept.has(literals.join()) && !isUnrolled(literals) && !isMoved;
  });
  // A table that is gone altogether may now be in a file that is not read here.
  return after.length === 0 ? [] : gone.map((row) => ({ how: 'row', was: clip(oneLine(row.text), 120) }));
}

/** The literal values of each new unit, against those of the old one that it comes from. */
class GainedValues {
  readonly #ancestors: Map<Unit, Unit>;
  readonly #values = new Map<Unit, string[]>();

  constructor(pairs: ReadonlyMap<Unit, Unit>) {
    this.#ancestors = new Map([...pairs].map(([unit, heir]) => [heir, unit]));
  }

  holds(unit: Unit, literals: readonly string[]): boolean {
    return holdsAll(this.#of(unit), literals);
  }

  gains(unit: Unit, literals: readonly string[]): boolean {
    const ancestor = this.#ancestors.get(unit);
    const count = (holder: Unit | undefined, literal: string): number =>
      holder === undefined ? 0 : this.#of(holder).filter((value) => value === literal).length;
    return literals.some((literal) => count(unit, literal) > count(ancestor, literal));
  }

  #of(unit: Unit): string[] {
    const values = this.#values.get(unit) ?? valuesOf(unit);
    this.#values.set(unit, values);
    return values;
  }
}
