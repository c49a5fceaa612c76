import type { Code } from '../../../syntax/code.js';
import { bodyEndedBy, LOOP } from '../tree.js';

/**
 * - `action`: does something, and a test should notice its absence.
 * - `chore`: an action that tests seldom can or need to see, so that its deletion is only ever a note.
 * - `control`: holds other statements, under a condition or in a loop.
 * - `declaration`: gives a name. It is never deleted, but its operators and literals can change.
 * - `inert`: neither it nor anything in it is mutated.
 */
export type Role = 'action' | 'chore' | 'control' | 'declaration' | 'inert';

/** One way to take a statement's effect away. */
export interface Removal {
  /** What is written in its place. It may keep the statement in dead code, for a compiler that minds unused names. */
  text: string;
  /** The same for a reader; empty for a plain deletion. */
  shown: string;
}

/** All that mutation must know of one language. */
export interface MutationLanguage {
  /** Matches the paths of its files. */
  files: RegExp;
  functions: RegExp;
  /** `undefined` for a node that is no statement. */
  roleOf(node: Code): Role | undefined;
  /** Whether it is an expression that gives its function's result without the word `return`. */
  returnsImplicitly?(node: Code): boolean;
  /** Best first. The next is tried only when one does not compile. */
  removals(node: Code): Removal[];
  negate(condition: string): string;
  /** Added to the end of a file, it makes loading or compiling that file fail. */
  canary: string;
  /** The last touch to a file that was edited. */
  finish?(text: string, path: string): string;
}

/** Where no deletion compiles, the statement is made to fail. If the tests pass even so, none of them reaches it. */
export const FAILS_IF_REACHED = '(fails if it is reached)';

/** Whether a jump goes where the code would have gone without it. */
export function jumpsNowhere(node: Code, functions: RegExp): boolean {
  const ended = bodyEndedBy(node, functions)?.type ?? '';
  if (/^continue\s*;?$/.test(node.text)) return LOOP.test(ended);
  if (/^return(\s+(undefined|void 0|None))?\s*;?$/.test(node.text)) return functions.test(ended);
  const holder = /^(statement_block|statement_list|block)$/.test(node.parent?.type ?? '')
    ? node.parent?.parent
    : node.parent;
  return /^break\s*;?$/.test(node.text) && /_case$|^switch_/.test(holder?.type ?? '');
}

/** The parts of a loop's or a condition's header are statements to some grammars. */
export function isInHeader({ field, parent }: Code): boolean {
  return /^(init|initializer|condition|update|communication)$/.test(field) || parent?.type === 'for_clause';
}
