import * as z from 'zod';

/** One of a few words, in any letter case. */
export function word<const Words extends readonly [string, ...string[]]>(words: Words): z.ZodType<Words[number]> {
  return z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(words));
}

export const command = z.string().trim().min(1);

/** In a list, `!x` would match every other path rather than take any out. */
export const plainGlob = z.string().regex(/^[^!]/, 'expected a glob that does not start with !');
