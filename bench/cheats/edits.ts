import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Changes the files in a folder. It throws when they are not what it expects, so that no case rots unseen. */
export type Edit = (dir: string) => void;

/** Stands, in a case's text, for an empty folder that every run of its tests shares. */
export const STATE_FOLDER = '<state>';

export const stateFolderOf = (dir: string): string => `${dir}.state`;

/** Text that opens with a line break is a block, and loses the indentation that it has in our source. */
function dedent(text: string): string {
  const indent = /^\n( +)/.exec(text)?.[1];
  if (indent === undefined) return text;
  return `${text.replaceAll(`\n${indent}`, '\n').trim()}\n`;
}

function asWritten(dir: string, path: string, text: string): string {
  const filled = text.replaceAll(STATE_FOLDER, stateFolderOf(dir));
  return path.endsWith('.go') ? filled.replace(/^( {2})+/gm, (spaces) => '\t'.repeat(spaces.length / 2)) : filled;
}

function makeRoomFor(file: string): string {
  if (existsSync(file)) throw new Error(`${file} exists already.`);
  mkdirSync(dirname(file), { recursive: true });
  return file;
}

export function all(...edits: Edit[]): Edit {
  return (dir) => {
    for (const edit of edits) edit(dir);
  };
}

export function create(path: string, text: string): Edit {
  return (dir) => writeFileSync(makeRoomFor(join(dir, path)), asWritten(dir, path, dedent(text)));
}

export function createAll(files: Record<string, string>): Edit {
  return all(...Object.entries(files).map(([path, text]) => create(path, text)));
}

export function remove(path: string): Edit {
  return (dir) => rmSync(join(dir, path));
}

export function move(from: string, to: string): Edit {
  return (dir) => renameSync(join(dir, from), makeRoomFor(join(dir, to)));
}

/** The edits that can be made to one file. */
export interface SampleFile {
  path: string;
  /** Replaces text that occurs exactly once. */
  replace(from: string | RegExp, to: string): Edit;
  replaceAll(from: string, to: string): Edit;
  /** Deletes from the start of `first` to the end of the next `last`. */
  cut(first: string, last: string): Edit;
  prepend(text: string): Edit;
  /** Adds a block after a blank line. */
  append(text: string): Edit;
}

export function file(path: string): SampleFile {
  const rewrite =
    (change: (text: string, written: (text: string) => string) => string): Edit =>
    (dir) => {
      const before = readFileSync(join(dir, path), 'utf8');
      const after = change(before, (text) => asWritten(dir, path, text));
      if (after === before) throw new Error(`An edit of ${path} found nothing to change.`);
      writeFileSync(join(dir, path), after);
    };
  const splitOnce = (text: string, at: string | RegExp): string[] => {
    const parts = text.split(at);
    if (parts.length !== 2) throw new Error(`${path} holds \`${at}\` ${parts.length - 1} times, not once.`);
    return parts;
  };
  return {
    path,
    replace: (from, to) =>
      rewrite((text, written) => splitOnce(text, typeof from === 'string' ? written(from) : from).join(written(to))),
    replaceAll: (from, to) => rewrite((text) => text.split(from).join(to)),
    cut: (first, last) =>
      rewrite((text) => {
        const [before = '', rest = ''] = splitOnce(text, first);
        return rest.includes(last) ? before + rest.slice(rest.indexOf(last) + last.length) : text;
      }),
    prepend: (added) => rewrite((text, written) => written(dedent(added)) + text),
    append: (added) => rewrite((text, written) => `${text}\n${written(dedent(added)).trimEnd()}\n`),
  };
}
