import { join } from 'node:path';
import { readText } from '../disk.js';

/** Finds where names are declared in a checkout's files, for runners that do not say. Each file is read once. */
export function declarationFinder(
  dir: string,
  /** Global, with the declared name as its first group. */
  declaration: RegExp,
): (file: string, name: string) => number | undefined {
  const files = new Map<string, Map<string, number>>();
  const index = (file: string): Map<string, number> => {
    const lines = new Map<string, number>();
    for (const [at, text] of (readText(join(dir, file)) ?? '').split('\n').entries()) {
      for (const [, name = ''] of text.matchAll(declaration)) if (!lines.has(name)) lines.set(name, at + 1);
    }
    files.set(file, lines);
    return lines;
  };
  return (file, name) => (files.get(file) ?? index(file)).get(name);
}
