import * as z from 'zod';

const path = z
  .string()
  .max(4096)
  .refine((text) => !text.includes('\0'), 'a path cannot hold a NUL character');

export const pathInput = path.min(1);
/** Models often send an empty string for "the root". */
export const folderInput = path.optional();

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** One minified line could fill the model's context. */
export function clipLine(line: string, length: number): string {
  return line.length <= length ? line : `${line.slice(0, length)} [${line.length - length} more characters]`;
}
