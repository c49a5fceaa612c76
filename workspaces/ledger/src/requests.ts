import * as z from 'zod';
import { LedgerError } from './errors.js';

const accountId = z.string().regex(/^[\w-]{1,64}$/, 'expected 1 to 64 letters, digits, _ or -');

export const idempotencyKey = z.string().regex(/^[!-~]{1,255}$/, 'expected 1 to 255 visible ASCII characters');

export const accountRequest = z.strictObject({ id: accountId, floor: z.int().max(0).nullable().default(0) });

export const transferRequest = z
  .strictObject({ from: accountId, to: accountId, amount: z.int().positive() })
  .refine(({ from, to }) => from !== to, { path: ['to'], error: 'expected another account than `from`' });

export type Account = z.infer<typeof accountRequest>;
export type TransferRequest = z.infer<typeof transferRequest>;

export function parse<T>(schema: z.ZodType<T>, what: string, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.') || what}: ${message}`);
  throw new LedgerError('invalid-request', problems.join('; '));
}
