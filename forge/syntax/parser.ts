import { readFile } from 'node:fs/promises';
import type { Node, Parser } from 'web-tree-sitter';
import { type WasmName, wasmFile } from '../model/assets.js';

export type Grammar = Exclude<WasmName, 'runtime' | 'quickjs'>;

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.([cm]?js|jsx)$/, 'javascript'],
  [/\.[cm]?ts$/, 'typescript'],
  [/\.tsx$/, 'tsx'],
  [/\.py$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.java$/, 'java'],
];

export function grammarOf(path: string): Grammar | undefined {
  return GRAMMARS.find(([pattern]) => pattern.test(path))?.[1];
}

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

async function loadRuntime(): Promise<typeof import('web-tree-sitter')> {
  const treeSitter = await import('web-tree-sitter');
  await treeSitter.Parser.init({ wasmBinary: await readFile(wasmFile('runtime')) });
  return treeSitter;
}

async function loadParser(grammar: Grammar): Promise<Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  return new Parser().setLanguage(await Language.load(await readFile(wasmFile(grammar))));
}

/** Gives `read` the file's syntax tree, which lives only that long. `undefined` for a language we cannot parse. */
export async function withSyntaxTree<T>(path: string, text: string, read: (root: Node) => T): Promise<T | undefined> {
  const grammar = grammarOf(path);
  if (grammar === undefined) return undefined;
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  try {
    return tree === null ? undefined : read(tree.rootNode);
  } finally {
    tree?.delete();
  }
}
