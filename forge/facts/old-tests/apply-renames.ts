import { posix } from 'node:path';
import type { TestFile } from '../../syntax/anatomy/file.js';
import { type Code, isName, isString, leavesOf, stringValue } from '../../syntax/code.js';
import { importsOf } from '../../syntax/imports.js';
import { splitInlineTests } from '../../syntax/inline-tests.js';
import type { Mix } from '../edits/mix.js';
import type { Edits } from '../edits/read.js';

interface Replacement {
  start: number;
  end: number;
  text: string;
}

/**
 * The old test files as they would read had the change only renamed and moved things, each under its new path and with
 * the change's runner settings. Their assertions and expected values stay as they were.
 */
export async function renamedMix(edits: Edits): Promise<Omit<Mix, 'scope'>> {
  const { change, tests, inline, oldTexts, newPathOf } = edits.sides;
  const written: Record<string, string> = Object.fromEntries(applyRenames(edits));
  for (const { path } of inline.filter(({ old }) => old.tests !== '')) {
    const target = newPathOf(path);
    const { source } = await splitInlineTests(target, (await change.headFiles.read(target)) ?? '');
    written[target] = source + (await splitInlineTests(target, written[target] ?? '')).tests;
  }
  const isMoved = (path: string): boolean => change.renames.has(path) || newPathOf(path) !== path;
  const moved = [...change.renames].filter(([path]) => tests.some((file) => file.path === path) && !(path in written));
  return {
    from: change.head,
    reverted: tests.map(({ path }) => path).filter((path) => !isMoved(path)),
    moved: new Map(moved),
    written,
    texts: new Map([...oldTexts].map(([path, text]) => [newPathOf(path), written[newPathOf(path)] ?? text])),
  };
}

function applyRenames({ sides, tests }: Edits): Map<string, string> {
  const current = [...tests.now.files.values()];
  const rewritten = new Map<string, string>();
  for (const file of tests.old.files.values()) {
    const path = sides.newPathOf(file.path);
    const nearness = (other: TestFile): number =>
      other.path === path ? 2 : Number(posix.dirname(other.path) === posix.dirname(path));
    const models = current.filter((other) => nearness(other) > 0).sort((a, b) => nearness(b) - nearness(a));
    rewritten.set(path, rewrite(file, models, tests.renamedNames));
  }
  return rewritten;
}

/** `models` are the change's own test files, which show where each name is to be had now. */
function rewrite(file: TestFile, models: readonly TestFile[], names: ReadonlyMap<string, string>): string {
  const leaves = leavesOf(file.root);
  const modelLeaves = leavesOf(models.map(({ root }) => root));
  // `JSON.parse` stays, though our own `parse` is renamed.
  const spelling = (all: readonly Code[], index: number): string =>
    `${all[index - 1]?.text === '.' ? all[index - 2]?.text : ''}.${all[index]?.text}`;
  const kept = new Set(modelLeaves.map((_, index) => spelling(modelLeaves, index)));
  const paths = modelLeaves.filter(isString).filter(namesModule);

  const imports = importsOf(file.root);
  const replacements = imports.map(({ node, bindings }): Replacement => {
    const statements = bindings.map(({ local, statement, module }) => {
      const name = names.get(local) ?? local;
      const found = models.flatMap(({ imports }) => imports.get(name) ?? imports.get(local) ?? []);
      return /^[*_.]$/.test(local) || module.startsWith('node:') ? statement : (found[0]?.statement ?? statement);
    });
    // On as many lines as before, so that a failure points at the old file's line.
    return { ...node, text: statements.join(' ') + '\n'.repeat(node.text.split('\n').length - 1) };
  });
  for (const [index, leaf] of leaves.entries()) {
    if (imports.some(({ node }) => node.start <= leaf.start && leaf.end <= node.end)) continue;
    const name = isName(leaf) && !kept.has(spelling(leaves, index)) ? names.get(leaf.text) : undefined;
    const text =
      name ??
      (isString(leaf) && namesModule(leaf) && !kept.has(`.${leaf.text}`) ? movedPath(leaf, paths, names) : undefined);
    if (text !== undefined) replacements.push({ ...leaf, text });
  }
  let { text } = file.root;
  for (const { start, end, text: next } of replacements.sort((a, b) => b.start - a.start))
    text = text.slice(0, start - file.root.start) + next + text.slice(end - file.root.start);
  return text;
}

/** The first argument of a call that mocks or loads something by name. It is never an expected value. */
function namesModule({ parent }: Code): boolean {
  return /^[\w.]*\b(mock|doMock|requireActual|importActual|patch|object|setattr|spyOn|method|require|import)\(/.test(
    parent?.parent?.text ?? '',
  );
}

function movedPath(old: Code, candidates: readonly Code[], names: ReadonlyMap<string, string>): string | undefined {
  const wordsOf = (code: Code): string[] =>
    stringValue(code)
      .replace(/\.[cm]?[jt]sx?$/, '')
      .match(/\w+/g) ?? [];
  const words = wordsOf(old).map((word) => names.get(word) ?? word);
  const isLike = (other: Code): boolean => wordsOf(other).at(-1) === words.at(-1);
  return (candidates.find((other) => wordsOf(other).join() === words.join()) ?? candidates.find(isLike))?.text;
}
