import { posix } from 'node:path';
import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import { ForgeError } from '../../model/errors.js';
import type { Word } from './words.js';

/** A program with its arguments, and where it stands in its script. */
export interface SimpleCommand {
  start: number;
  end: number;
  /** The assignments in front of it, as shell source. */
  assignments: string[];
  words: Word[];
  redirects: string[];
  /** The folder that it runs in, from the root; `undefined` after a `cd` that only the shell can work out. */
  dir: string | undefined;
}

const EXPANSIONS = new Set(['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion', 'ArithmeticExpansion']);

/** In source order. Commands inside `$(...)` are part of a word, and are not listed. */
export function simpleCommands(script: string, startDir: string | undefined): SimpleCommand[] {
  const tree = parse(script);
  const [error] = tree.errors ?? [];
  if (error !== undefined) {
    throw new ForgeError(`\`${script}\` is not valid shell: ${error.message}.`, 'Correct the command.');
  }
  const commands: SimpleCommand[] = [];
  let dir = startDir;
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Command') {
      const command = describe(node, script, dir);
      if (command.words.length > 0) commands.push(command);
      if (command.words[0]?.value === 'cd') dir = changeDir(dir, command.words[1]);
    } else if (node.type !== 'Word') {
      const outer = dir;
      forEachChild(node, visit);
      if (node.type === 'Subshell') dir = outer;
    }
  };
  visit(tree);
  return commands;
}

/** `undefined` when the result cannot be known, or lies outside the repository. */
export function changeDir(dir: string | undefined, target: Word | undefined): string | undefined {
  if (dir === undefined || target === undefined || target.dynamic || /^[-~/]|[*?]/.test(target.value)) return undefined;
  const next = posix.join(dir, target.value).replace(/\/$/, '');
  return next.split('/')[0] === '..' ? undefined : next;
}

/** Replaces each command for which `rewrite` returns text, and keeps the rest of the script as it is. */
export function rewriteScript(
  script: string,
  commands: readonly SimpleCommand[],
  rewrites: readonly (string | undefined)[],
): string {
  return commands.reduceRight((text, { start, end }, index) => {
    const replacement = rewrites[index];
    return replacement === undefined ? text : `${text.slice(0, start)}${replacement}${text.slice(end)}`;
  }, script);
}

function describe(node: Command, script: string, dir: string | undefined): SimpleCommand {
  const textOf = (part: SyntaxNode): string => script.slice(part.pos, part.end);
  return {
    start: node.pos,
    end: node.end,
    assignments: node.prefix.filter((part) => part.type === 'Assignment').map(textOf),
    words: [...(node.name ? [node.name] : []), ...node.args].map((word) => ({
      text: textOf(word),
      value: word.type === 'Word' ? word.value : word.text,
      dynamic: expands(word),
    })),
    redirects: node.redirects.map(textOf),
    dir,
  };
}

function expands(node: SyntaxNode): boolean {
  let found = EXPANSIONS.has(node.type);
  forEachChild(node, (child) => {
    found ||= expands(child);
  });
  return found;
}
