import * as z from 'zod';
import { describeError, ForgeError } from '../model/errors.js';
import { clip, keyName } from '../model/words.js';

/** Passed through as it is: a parser that copies would drop a key called `__proto__`. */
export const jsonValue = z.unknown().refine((value): boolean => value !== undefined, 'expected a JSON value');

/** One spelling for each value, so that neither a formatter nor the order of keys changes a digest. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    typeof inner === 'object' && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
}

export function shown(value: unknown): string {
  return clip(JSON.stringify(value) ?? 'nothing', 200);
}

export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${keyName(path)}: ${message}` : message))
    .join('; ');
}

/** `what` names the text in the error. */
export function parseJsonAs<T>(schema: z.ZodType<T>, text: string, what: string, fix: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new ForgeError(`${what} is not valid JSON (${describeError(error)}).`, fix);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new ForgeError(`${what} is malformed (${describeIssues(parsed.error)}).`, fix);
}
