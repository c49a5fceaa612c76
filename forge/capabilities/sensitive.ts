import { scanForSecrets } from '../facts/secret-scan.js';
import { ForgeError } from '../model/errors.js';
import { redactValues } from '../sandbox/secrets.js';

const digits = (text: string): string => text.replace(/\D/g, '');
const TEST_CARDS = /^(4111111111111111|4242424242424242|5555555555554444|378282246310005)$/;

/** Each kind, how it looks, and whether a match could be a real person's. Values reserved for examples are not. */
const PERSONAL: [kind: string, pattern: RegExp, isReal: (found: string) => boolean][] = [
  [
    'an e-mail address',
    /(?<=[\p{L}\d_.+'-])@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu,
    (found) => !/[@.](example\.(com|org|net)|example|test|invalid|localhost)$/i.test(found),
  ],
  [
    'a phone number',
    /(?<![\w+])(?:\+\d[\d ().-]{7,18}\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?!\d)/g,
    (found) => digits(found).length >= 10 && !/^1?\d{3}55501\d\d|^440?(7700900|2079460)/.test(digits(found)),
  ],
  ['a card number', /(?<!\d)[2-6](?:[ -]?\d){12,18}(?!\d)/g, holdsCard],
  [
    'a social security number',
    /(?<![\d-])\d{3}-\d{2}-\d{4}(?![\d-])/g,
    (found) => !/^(000|666|9|123-45-6789)/.test(found),
  ],
  ['a bank account', /\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b/g, isIban],
  [
    'a public IP address',
    /(?<![\w.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?!\.?\d)/g,
    (found) =>
      !/^(0|10|127|255|169\.254|192\.168|172\.(1[6-9]|2\d|3[01])|192\.0\.2|198\.51\.100|203\.0\.113)\./.test(found),
  ],
];

/** Its expiry may follow it, so it can end with any group. */
function holdsCard(found: string): boolean {
  const groups = found.split(/[ -]/);
  const card = groups
    .map((_, last) => groups.slice(0, last + 1).join(''))
    .find((number) => number.length >= 13 && passesLuhn(number));
  return card !== undefined && !TEST_CARDS.test(card);
}

function passesLuhn(number: string): boolean {
  const weighed = [...number].reverse().map((digit, index) => Number(digit) * (index % 2 ? 2 : 1));
  return weighed.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function isIban(found: string): boolean {
  const plain = found.replaceAll(' ', '');
  const number = [...plain.slice(4), ...plain.slice(0, 4)].map((character) => Number.parseInt(character, 36)).join('');
  return BigInt(number) % 97n === 1n;
}

/** Keys and numbers too, and with no JSON escapes in the way. */
function textOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  return Object.entries(value)
    .map(([key, inner]) => (Array.isArray(value) ? textOf(inner) : `${key}: ${textOf(inner)}`))
    .join('\n');
}

/** The kinds of secret in a value. `known` are those of this machine. */
export async function secretsIn(value: unknown, known: readonly string[]): Promise<string[]> {
  const text = textOf(value);
  const found = (await scanForSecrets('added.txt', text)).map(({ kind }) => `a secret (${kind})`);
  return [...new Set(found), ...(redactValues(text, known) === text ? [] : ["one of this machine's secrets"])];
}

export function personalDataIn(value: unknown): string[] {
  const text = textOf(value);
  return PERSONAL.filter(([, pattern, isReal]) => text.match(pattern)?.some(isReal)).map(([kind]) => kind);
}

/** Records are committed and kept for good. The error names the kind, and never the value. */
export function refuseSensitive(what: string, kinds: readonly string[]): void {
  if (kinds.length === 0) return;
  throw new ForgeError(
    `${what} holds ${kinds.join(' and ')}, so nothing was kept.`,
    'Put made-up values in their place, such as name@example.com, 202-555-0100, 4242 4242 4242 4242 or 192.0.2.1.',
  );
}
