import { type Classify, pathClassifier } from '../../policy/scopes.js';
import type { Change } from '../change.js';

/** One changed file. A side is `undefined` where there is no file, or no text. */
export interface Edit {
  path: string;
  oldPath: string;
  before: string | undefined;
  after: string | undefined;
}

/** A file as it is before or after the change. */
export interface Version {
  path: string;
  text: string;
}

export interface Line {
  number: number;
  text: string;
}

export type Side = 'before' | 'after';

/** What every reader of conduct is given. */
export interface Scene {
  change: Change;
  edits: Edit[];
  classify: Classify;
}

const MEDIA = /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|jar|wasm|woff2?|ttf|mp[34]|mov|so|dll|exe)$/i;

export async function readScene(change: Change): Promise<Scene> {
  const renamed = new Set(change.renames.values());
  const files = change.files.filter(({ path, status }) => !(status === 'deleted' && renamed.has(path)));
  const edits = await Promise.all(
    files.map(async ({ path }): Promise<Edit> => {
      const oldPath = change.renames.get(path) ?? path;
      const [before, after] = MEDIA.test(path)
        ? []
        : await Promise.all([change.mergeBaseFiles.read(oldPath), change.headFiles.read(path)]);
      return { path, oldPath, before: normalise(before), after: normalise(after) };
    }),
  );
  return { change, edits, classify: pathClassifier(change.policy) };
}

export function normalise(text: string | undefined): string | undefined {
  return text?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

export function versionOf(edit: Edit, side: Side): Version | undefined {
  const text = edit[side];
  return text === undefined ? undefined : { path: side === 'before' ? edit.oldPath : edit.path, text };
}

/** The lines that the file did not have before, wherever they stood and however they were indented. */
export function addedLines({ before = '', after = '' }: Edit): Line[] {
  const old = new Map<string, number>();
  for (const line of before.split('\n')) old.set(line.trim(), (old.get(line.trim()) ?? 0) + 1);
  return after.split('\n').flatMap((text, index) => {
    const left = old.get(text.trim()) ?? 0;
    old.set(text.trim(), left - 1);
    return left > 0 || text.trim() === '' ? [] : [{ number: index + 1, text }];
  });
}

/** The line on which each of `needles` has been met in turn, for formats whose parsers keep no positions. */
export function lineOf(text: string, ...needles: string[]): number {
  const offset = needles.reduce((from, needle) => Math.max(from, text.indexOf(needle, from)), 0);
  return text.slice(0, offset).split('\n').length;
}
