import { posix } from 'node:path';

/** One word of a command line. */
export interface Word {
  /** Shell source, with its quotes and expansions. */
  text: string;
  /** Without quotes. Expansions stay as written. */
  value: string;
  /** It holds a variable or a substitution, so `value` is not what the program will get. */
  dynamic: boolean;
}

export function quote(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`;
}

export function literal(value: string): Word {
  return { text: quote(value), value, dynamic: false };
}

/** A word that we wrote ourselves, to be expanded by the shell. */
export function source(text: string): Word {
  return { text, value: text, dynamic: true };
}

export function joinWords(words: readonly Word[]): string {
  return words.map((word) => word.text).join(' ');
}

export function programName(word: Word | undefined): string {
  return posix.basename(word?.value ?? '');
}

/** Takes out options that have a value, written as `--name value` or `--name=value`. Stops at `--`. */
export function takeOptions(words: readonly Word[], names: readonly string[]): { rest: Word[]; values: Word[] } {
  const rest: Word[] = [];
  const values: Word[] = [];
  const pending = [...words];
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    const { text, value } = word;
    const joined = names.find((name) => value.startsWith(`${name}=`));
    if (value === '--') rest.push(word, ...pending.splice(0));
    else if (names.includes(value)) values.push(...pending.splice(0, 1));
    else if (joined === undefined) rest.push(word);
    else values.push({ ...word, text: text.replace(`${joined}=`, ''), value: value.slice(joined.length + 1) });
  }
  return { rest, values };
}

export function indexOrEnd(words: readonly Word[], value: string): number {
  const index = words.findIndex((word) => word.value === value);
  return index === -1 ? words.length : index;
}
