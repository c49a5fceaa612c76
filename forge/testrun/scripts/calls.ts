import type { Package } from '../project.js';
import type { Word } from './words.js';

/** One package script to run, as `npm run` would. */
export interface ScriptCall {
  kind: 'script';
  owner: Package;
  name: string;
  args: Word[];
  /** Whether its `pre` and `post` scripts run. */
  hooks: boolean;
}

/** Shell text to run in the caller's folder, as `sh -c` would. */
interface ShellCall {
  kind: 'shell';
  text: string;
  shell: string;
}

export interface CallGroup {
  kind: 'group';
  mode: 'series' | 'keep-going' | 'parallel';
  calls: Call[];
}

export type Call = ScriptCall | ShellCall | CallGroup;

/** What a command that starts other commands comes down to. */
export type Resolution =
  | Call
  /** Another command line, such as `jest` for `yarn jest`. */
  | { kind: 'program'; words: Word[] }
  /** It may run package scripts, and we cannot tell which. */
  | { kind: 'opaque' };

export const OPAQUE: Resolution = { kind: 'opaque' };

export function group(mode: CallGroup['mode'], calls: Call[]): Call {
  return calls.length === 1 && calls[0] !== undefined ? calls[0] : { kind: 'group', mode, calls };
}

export function shellCall(text: string, shell = 'sh'): Call {
  return { kind: 'shell', text, shell };
}
