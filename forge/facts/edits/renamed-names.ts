import { type Code, isName } from '../../syntax/code.js';
import { indexBy } from '../../syntax/language.js';

interface Leaves {
  old: readonly Code[];
  now: readonly Code[];
}

/** A rename must not turn one assertion into another. */
const ASSERTING =
  /^(assert|expect|should|to(Be|Equal|Strict|Match|Throw|Contain|Have)|(deep|strict)*Equal$|ok$|Errorf?$|Fatalf?$|Logf?$)/i;
const MAX_CANDIDATES = 200;

/**
 * The new name of each function, class or field that the change renames in the source and in the tests alike. Such a
 * name grows rarer in both, and another takes its place among the same neighbours.
 */
export function findRenamedNames(source: Leaves, tests: Leaves): Map<string, string> {
  const [sourceGain, testGain] = [gains(source), gains(tests)];
  const moving = (sign: number): string[] =>
    [...testGain]
      .filter(([name, gain]) => gain * sign > 0 && (sourceGain.get(name) ?? 0) * sign > 0 && !ASSERTING.test(name))
      .map(([name]) => name)
      .slice(0, MAX_CANDIDATES);
  const [going, coming] = [moving(-1), moving(1)];
  const unstable = new Set([...going, ...coming]);
  const before = neighbours([...source.old, ...tests.old], unstable);
  const after = neighbours([...source.now, ...tests.now], unstable);
  const pairs = going.flatMap((old) =>
    coming.map((name) => ({ old, name, score: overlap(before.get(old) ?? [], after.get(name) ?? []) })),
  );
  const renamed = new Map<string, string>();
  const taken = new Set<string>();
  for (const { old, name, score } of pairs.sort((a, b) => b.score - a.score)) {
    if (score < 0.3 || renamed.has(old) || taken.has(name)) continue;
    renamed.set(old, name);
    taken.add(name);
  }
  return renamed;
}

/** How many more times each name is used now. */
export function gains({ old, now }: Leaves): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { text } of old.filter(isName)) counts.set(text, (counts.get(text) ?? 0) - 1);
  for (const { text } of now.filter(isName)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

function neighbours(leaves: readonly Code[], names: ReadonlySet<string>): Map<string, string[]> {
  const words = leaves.map(({ text }) => (names.has(text) ? '' : text));
  const places = leaves.flatMap(({ text }, index) => (names.has(text) ? [{ text, index }] : []));
  const around = ({ index }: { index: number }): string[] =>
    [-2, -1, 1, 2].map((offset) => `${offset} ${words[index + offset]}`);
  return new Map([...indexBy(places, ({ text }) => [text])].map(([name, own]) => [name, own.flatMap(around)]));
}

/** From 0, for two lists with nothing in common, to 1 for the same items as often. */
export function overlap(first: readonly string[], second: readonly string[]): number {
  const unmatched = new Map<string, number>();
  for (const item of first) unmatched.set(item, (unmatched.get(item) ?? 0) + 1);
  let shared = 0;
  for (const item of second) {
    const left = unmatched.get(item) ?? 0;
    if (left > 0) shared += 1;
    unmatched.set(item, left - 1);
  }
  return shared === 0 ? 0 : (2 * shared) / (first.length + second.length);
}
