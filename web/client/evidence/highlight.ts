import { type HunkData, type HunkTokens, markEdits, tokenize } from 'react-diff-view';
import bash from 'refractor/bash';
import { refractor } from 'refractor/core';
import css from 'refractor/css';
import go from 'refractor/go';
import java from 'refractor/java';
import json from 'refractor/json';
import markdown from 'refractor/markdown';
import python from 'refractor/python';
import rust from 'refractor/rust';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';
import yaml from 'refractor/yaml';

for (const syntax of [bash, css, go, java, json, markdown, python, rust, toml, tsx, yaml]) refractor.register(syntax);

const LANGUAGES: Record<string, string> = { mjs: 'js', cjs: 'js', mts: 'ts', cts: 'ts', rs: 'rust' };
/** The grammars are regular expressions, which a long line can keep busy for minutes. */
const LONGEST_LINE = 1000;

/** Tokens, and never HTML. The diff viewer expects the list that an older refractor gave. */
const highlighter = { highlight: (text: string, language: string) => refractor.highlight(text, language).children };

export function tokensOf(path: string, hunks: HunkData[]): HunkTokens | undefined {
  if (hunks.some(({ changes }) => changes.some(({ content }) => content.length > LONGEST_LINE))) return undefined;
  const extension = path.split('.').at(-1)?.toLowerCase() ?? '';
  const language = Object.hasOwn(LANGUAGES, extension) ? (LANGUAGES[extension] as string) : extension;
  const enhancers = [markEdits(hunks, { type: 'block' })];
  const isKnown = refractor.listLanguages().includes(language);
  return tokenize(
    hunks,
    isKnown ? { highlight: true, refractor: highlighter as never, language, enhancers } : { enhancers },
  );
}
