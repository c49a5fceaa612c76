import type { Node } from 'web-tree-sitter';
import type { TestCase } from '../model/tests.js';

/** Where a test, or a group of tests, is written. */
export interface Site {
  /** The call, function, class or module. A test's assertions are inside it. */
  node: Node;
  title: string;
  /** Its first decorator or attribute, where the tree leaves those outside `node`. */
  first?: Node;
  /** Comments inside it that are about it: a docstring, or one among its decorators. */
  notes?: string[];
  /** What else decides how it behaves, beyond its own text. */
  context?: string;
  /** Other titles that a runner may report it under. */
  aliases?: string[];
  isGroup?: boolean;
}

/** A test or a group as it is written. */
export interface Declaration extends Pick<Site, 'aliases' | 'isGroup'> {
  /** Its groups' titles and its own, as written: a computed title will not match what the runner reports. */
  titles: string[];
  startLine: number;
  endLine: number;
  /** Where its node starts and ends in the text. */
  span: [start: number, end: number];
  /** The comments directly above it and above its groups. */
  comments: string[];
  /** A digest of its titles, comments and code, blind to layout, to tell whether a change touched it. */
  shape: string;
}

export type Locate = (test: TestCase) => Declaration | undefined;

/** All that is particular to one language. */
export interface Language {
  /** The types of its nodes. */
  comments: string[];
  strings: string[];
  /** Its tests and their groups, in the order of the text. */
  sites(root: Node): Site[];
  /** Indexes one file's declarations by how the language's runners name tests. */
  locator(declarations: readonly Declaration[]): Locate;
}

export function indexBy<T>(items: readonly T[], keysOf: (item: T) => readonly string[]): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) if (index.get(key)?.push(item) === undefined) index.set(key, [item]);
  }
  return index;
}

/** A reported name in its parts, whichever way the runner joined packages, modules and classes. */
export function nameParts(names: readonly string[]): string[] {
  return names.flatMap((name) => name.split(/::|[.$/\\]/)).filter((part) => part !== '');
}

/** The declarations whose groups end the reported `scope`, and of those the most deeply nested. */
export function inScope(candidates: readonly Declaration[], scope: readonly string[]): Declaration[] {
  const fitting = candidates.filter(({ titles }) =>
    titles.slice(0, -1).every((title, index, groups) => title === scope[scope.length - groups.length + index]),
  );
  const deepest = fitting.reduce((most, { titles }) => Math.max(most, titles.length), 0);
  return fitting.filter(({ titles }) => titles.length === deepest);
}

/** The one candidate, or the one that holds the reported line. A guess could lend one test another's comment. */
export function single(candidates: readonly Declaration[], line: number | undefined): Declaration | undefined {
  if (candidates.length === 1) return candidates[0];
  return candidates.find(({ startLine, endLine }) => line !== undefined && startLine <= line && line <= endLine);
}

export function nameOf(node: Node): string {
  return node.childForFieldName('name')?.text ?? '';
}
