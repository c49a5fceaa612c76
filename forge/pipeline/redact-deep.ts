import { redact } from '../sandbox/secrets.js';

/** A copy of plain data with the secrets taken out of every string in it. */
export function redactDeep<T>(data: T, secrets: readonly string[]): T {
  return JSON.parse(
    JSON.stringify(data, (_key, value: unknown) => (typeof value === 'string' ? redact(value, secrets) : value)),
  );
}
