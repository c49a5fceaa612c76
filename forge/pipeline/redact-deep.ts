import { redact } from '../sandbox/secrets.js';

/** A copy of plain data with the secrets taken out of every string in it, the names of its fields included. */
export function redactDeep<T>(data: T, secrets: readonly string[]): T {
  return JSON.parse(JSON.stringify(data), (_key, value: unknown) => {
    if (typeof value === 'string') return redact(value, secrets);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [redact(name, secrets), field]));
  });
}
