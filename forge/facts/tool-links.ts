import { keyOf } from '../spec/citations.js';
import type { Criterion } from '../spec/criteria.js';
import { specName } from '../spec/locations.js';
import type { MayLink, TestSource } from './test-sources.js';
import type { ClaimedSpec } from './tool-specs.js';

/** What a test's titles and comments say of the specs of Kiro, Spec Kit and OpenSpec. */
export interface ToolLinks {
  proves: Criterion[];
  /** Criteria whose id it carries, though it may have been written for another spec's. */
  mayProve: Criterion[];
  /** Ids that no spec has. */
  stray: string[];
}

/** `Feature: login`, as Kiro writes it; `specs/login`; or a numbered folder's name by itself. */
const SPEC_MENTION = /\b(?:feature|spec|change)s? ?[:/] ?([\p{L}\d][\p{L}\d_-]*)|\b(\d+-\p{L}[\p{L}\d_-]*)/giu;

/** `texts` are the test's titles and the lines of its comments. `names` are those of every spec in the tree. */
export function linkToTools(
  texts: readonly string[],
  change: TestSource['change'],
  specs: readonly ClaimedSpec[],
  names: ReadonlySet<string>,
): ToolLinks {
  const links: ToolLinks = { proves: [], mayProve: [], stray: [] };
  const mentioned = texts
    .flatMap((text) => [...text.matchAll(SPEC_MENTION)].map(([, labelled, bare]) => specName(labelled ?? bare ?? '')))
    .filter((name) => names.has(name));

  const candidates = new Map<string, { spec: ClaimedSpec; criterion: Criterion }[]>();
  for (const spec of specs) {
    for (const key of keysIn(texts, spec)) {
      const named = spec.register.named(key);
      if (named.length === 0 && spec.alone && change === 'changed') links.stray.push(...spelled(key, spec));
      for (const criterion of named.filter((each) => spec.claims.has(each))) {
        if (mentioned.length > 0 && !namesOf(criterion, spec).some((name) => mentioned.includes(name))) continue;
        const tag = `${spec.register.notation.kind} ${key}`;
        candidates.set(tag, [...(candidates.get(tag) ?? []), { spec, criterion }]);
      }
    }
  }
  for (const rivals of candidates.values()) {
    for (const { spec, criterion } of narrowed(rivals, mentioned)) {
      if (change === 'changed' || countsWhenOld(criterion, spec, mentioned.length > 0)) links.proves.push(criterion);
      else if (spec.claims.get(criterion)?.begunEarlier) links.mayProve.push(criterion);
    }
  }
  return links;
}

/** One tag proves one criterion. Where two that are claimed share it, the test must say which it means. */
function narrowed<T extends { spec: ClaimedSpec; criterion: Criterion }>(rivals: T[], mentioned: string[]): T[] {
  const exact = rivals.filter(({ spec, criterion }) => mentioned.includes(namesOf(criterion, spec)[1]));
  return rivals.length === 1 ? rivals : exact;
}

/** A test names criteria one by one. A range gives only its ends, and a whole requirement nothing. */
function keysIn(texts: readonly string[], { register }: ClaimedSpec): Set<string> {
  const citations = texts.flatMap((text) => register.find(text));
  return new Set(citations.flatMap(({ key, last }) => (last === undefined ? [key] : [key, last])));
}

/** Every spec numbers from 1, so an old test's id is some older spec's unless something says otherwise. */
function countsWhenOld(criterion: Criterion, spec: ClaimedSpec, namesSpec: boolean): boolean {
  if (spec.modified.has(criterion)) return false;
  return namesSpec || spec.register.notation.kind === 'named' || (spec.alone && spec.existed);
}

/** The spec's name, and that of the folder of the criterion's file, which for OpenSpec is its capability. */
function namesOf(criterion: Criterion, spec: ClaimedSpec): [string, string] {
  const path = spec.paths.get(criterion) ?? '';
  return [specName(spec.folder), specName(path.slice(0, path.lastIndexOf('/')))];
}

/** A key as an id, when it has the shape of one. */
export function spelled(key: string, { register: { notation } }: ClaimedSpec): string[] {
  if (notation.kind === 'coded') return [`${notation.prefix}-${key}`];
  return notation.kind === 'numbered' && key.includes('.') ? [`Requirement ${key}`] : [];
}

/** Tells whether a file's text could name a criterion that is claimed. It errs towards yes. */
export function mayNameClaim({ register, claims }: ClaimedSpec): MayLink {
  const { notation } = register;
  if (notation.kind !== 'named') return (text) => register.find(text.replace(/[ \t]+/g, ' ')).length > 0;
  const names = new RegExp([...claims.keys()].map(({ id }) => keyOf(id, notation).replaceAll('+', '[+]')).join('|'));
  return (text) => names.test(keyOf(text, notation));
}
