import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type * as z from 'zod';
import { sha256Hex } from '../../forge/ledger/envelope.js';
import { keyName } from '../../forge/model/words.js';
import { readBody } from '../http.js';
import { plainIssue } from './plain-issues.js';
import { Refusal } from './refusal.js';

const MOST_BODY_BYTES = 128 * 1024;

const POLICY = [
  "default-src 'none'",
  ...['script-src', 'style-src', 'connect-src', 'img-src'].map((kind) => `${kind} 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((kind) => `${kind} 'none'`),
  // No string can then become markup or code, whichever library tries.
  "require-trusted-types-for 'script'",
].join('; ');

export const GUARD_HEADERS = {
  'content-security-policy': POLICY,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

export function sendJson(response: ServerResponse, status: number, body: object): true {
  response.writeHead(status, { ...GUARD_HEADERS, 'content-type': 'application/json; charset=utf-8' });
  response.end(JSON.stringify({ version: 1, ...body }));
  return true;
}

export function redirect(response: ServerResponse, location: string): true {
  response.writeHead(302, { ...GUARD_HEADERS, location }).end();
  return true;
}

export function validated<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value, { error: plainIssue });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(
    ({ path, message }) => `${path.length > 0 ? `"${keyName(path)}"` : `The ${what}`} ${message}.`,
  );
  throw new Refusal(
    422,
    problems.join(' '),
    'Correct that in the form or the address. /api/v1/openapi.json has the rules.',
  );
}

export async function readJson<T>(request: IncomingMessage, schema: z.ZodType<T>): Promise<T> {
  // No form can send this type, and no other site's script can without asking first.
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw new Refusal(415, 'The body must be JSON.', 'Send `Content-Type: application/json`.');
  const text = await readBody(request, MOST_BODY_BYTES);
  if (text === undefined) throw new Refusal(413, `The body is over ${MOST_BODY_BYTES} bytes.`, 'Shorten it.');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Refusal(400, 'The body is not valid JSON.', 'Check its quotes and commas.');
  }
  return validated(schema, value, 'body');
}

export function isSame(given: unknown, secret: string): boolean {
  return typeof given === 'string' && timingSafeEqual(Buffer.from(sha256Hex(given)), Buffer.from(sha256Hex(secret)));
}
