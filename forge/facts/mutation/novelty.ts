import { indexBy } from '../../syntax/language.js';
import type { Statement } from './statements.js';
import { isName, nameToken, segmentsOf, shapeOf } from './tokens.js';

/** One source file, before and after the change. */
export interface Revision {
  before: readonly Statement[];
  after: readonly Statement[];
  changedLines: ReadonlySet<number>;
  /** The names that its changed lines declare. */
  declared: readonly string[];
}

type Tokens = (statement: Statement) => readonly string[];

/** The statements that the change wrote, as against those that it kept, moved, reformatted, renamed or extracted. */
export function findNewStatements(revisions: readonly Revision[]): Set<Statement> {
  const rests = revisions.map(({ before, after, changedLines }) => {
    const isTouched = ({ parts }: Statement): boolean => parts.some(({ line }) => changedLines.has(line));
    // Of several alike, the one on a changed line is the new one.
    const ordered = [...after.filter((each) => !isTouched(each)), ...after.filter(isTouched)];
    return pairOff({ removed: [...before], added: ordered }, sameText);
  });
  const differing = { removed: rests.flatMap(({ removed }) => removed), added: rests.flatMap(({ added }) => added) };
  const declared = new Set(['this', 'self', ...revisions.flatMap((revision) => revision.declared)]);
  const renamed = renaming(declared);

  const unmatched = pairOff(pairOff(differing, sameText), renamed);
  const inlined = { old: inlining(unmatched.removed), now: inlining(unmatched.added) };
  const { removed, added } = pairOff(unmatched, renamed, inlined.old, inlined.now);
  const owners = new Set(revisions.flatMap(({ before }) => before.map(({ owner }) => owner)));
  return new Set(withoutExtracted(added, { removed, all: differing, owners, declared }));
}

interface Difference {
  removed: Statement[];
  added: Statement[];
}

interface Likeness {
  key(tokens: readonly string[]): string;
  fits(old: readonly string[], now: readonly string[]): boolean;
}

const sameText: Likeness = { key: (tokens) => tokens.join('\n'), fits: () => true };

/** `min` does not become `max` by a rename: the new name must be one that the change declares. */
function renaming(declared: ReadonlySet<string>): Likeness {
  const isRenamed = (old: string, now: string): boolean => {
    const [was, is] = [segmentsOf(old), segmentsOf(now)];
    return declared.has(is.at(-1) ?? '') || is.every((segment) => was.includes(segment) || declared.has(segment));
  };
  return {
    key: shapeOf,
    fits: (old, now) => now.every((token, at) => token === old[at] || isRenamed(old[at] ?? '', token)),
  };
}

const ownTokens: Tokens = ({ tokens }) => tokens;

/** Each removed statement accounts for one added statement, no more. */
function pairOff(
  given: Difference,
  { key, fits }: Likeness,
  old: Tokens = ownTokens,
  now: Tokens = ownTokens,
): Difference {
  const unclaimed = indexBy(given.removed, (statement) => [key(old(statement))]);
  const added = given.added.filter((statement) => {
    const tokens = now(statement);
    const alike = unclaimed.get(key(tokens)) ?? [];
    const index = alike.findIndex((candidate) => fits(old(candidate), tokens));
    return index === -1 || alike.splice(index, 1).length === 0;
  });
  return { removed: [...unclaimed.values()].flat(), added };
}

/** Puts values in place of the names that these statements bind, which undoes extracting a variable or a constant. */
function inlining(statements: readonly Statement[]): Tokens {
  const values = new Map(
    statements.flatMap(({ binds }) => (binds ? [[nameToken(binds.name), binds.value] as const] : [])),
  );
  return ({ tokens }) => tokens.flatMap((token) => values.get(token) ?? token);
}

interface Extraction {
  /** What was removed and has not turned up elsewhere. */
  removed: readonly Statement[];
  all: Difference;
  /** The functions that there were before. */
  owners: ReadonlySet<string>;
  declared: ReadonlySet<string>;
}

/** Extracting a function writes a `return` around old code, and a call in its place. */
function withoutExtracted(added: readonly Statement[], { removed, all, owners, declared }: Extraction): Statement[] {
  const shapes = removed.map(({ tokens }) => `\n${shapeOf(tokens)}\n`).join('\n');
  const oldTokens = new Set(all.removed.flatMap(({ tokens }) => tokens));
  const saysNothingNew = (token: string): boolean =>
    oldTokens.has(token) ||
    /^([()=]|:=|return|await)$/.test(token) ||
    (isName(token) && declared.has(segmentsOf(token).at(-1) ?? ''));
  const returnsOldCode = ({ owner, tokens: [first, ...value] }: Statement): boolean =>
    !owners.has(owner) &&
    first === 'return' &&
    value.length > 2 &&
    value.every(saysNothingNew) &&
    shapes.includes(`\n${shapeOf(value)}\n`);

  const rest = added.filter((statement) => !returnsOldCode(statement));
  const returnsLocal = ({ tokens }: Statement): boolean => shapeOf(tokens) === shapeOf(['return', nameToken('')]);
  const [written, fresh] = [new Set(rest), indexBy(all.added, ({ owner }) => (owners.has(owner) ? [] : [owner]))];
  const extracted = new Set(
    [...fresh]
      .filter(
        ([, body]) =>
          body.some((each) => !written.has(each)) && body.every((each) => !written.has(each) || returnsLocal(each)),
      )
      .map(([owner]) => owner),
  );
  const callsExtracted = ({ tokens }: Statement): boolean =>
    tokens.some((token) => isName(token) && extracted.has(segmentsOf(token).at(-1) ?? '')) &&
    tokens.every(saysNothingNew);
  return rest.filter((statement) => !extracted.has(statement.owner) && !callsExtracted(statement));
}
