/** Shorter encodings turn up by chance. */
const SHORTEST_ENCODING = 11;
/** Longer than what keys of one maker have in common, such as `sk-ant-api03-`. */
const FRAGMENT = 16;
/** Beside a mark of cutting, less is enough to know a secret by. */
const SHORTEST_STUB = 6;

/** A run of base64, over several lines where `base64` or a mail program wrapped it. */
export const BASE64_RUN = /(?<![\w+/-])(?:[\w+/-]{60}[\w+/-]*\r?\n)*[\w+/-]+={0,2}/g;
const WORD = /[\w+/=-]{16,}/g;
/** What `clip` and `BoundedOutput` leave where they cut. */
const CUT = /…|\n\[\d+ bytes cut from the middle\]\n/g;

/** A secret as it looks in JSON, a URL, escaped Markdown or a hex dump. */
export function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inUrl = encodeURIComponent(bytes.toString());
  const inForm = new URLSearchParams({ s: secret }).toString().slice('s='.length);
  const hex = bytes.toString('hex');
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    secret.replace(/[\\`*_[\]|~$]/g, '\\$&'),
    ...[inUrl, inForm].flatMap((text) => [text, text.replace(/%../g, (code) => code.toLowerCase())]),
    ...(hex.length >= SHORTEST_ENCODING ? [hex, hex.toUpperCase()] : []),
  ];
}

/** The part of its base64 that does not depend on its neighbours, for each of the three places that it can start at. */
export function base64Of(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2]
    .flatMap((before) => {
      const padded = Buffer.concat([Buffer.alloc(before), bytes]);
      const [from, to] = [Math.ceil((before * 4) / 3), Math.floor((padded.length * 4) / 3)];
      return [padded.toString('base64').slice(from, to), padded.toString('base64url').slice(from, to)];
    })
    .filter((encoded) => encoded.length >= SHORTEST_ENCODING);
}

/** Hides each word that holds a long piece of a secret's random part: what is left by a cut, a wrap or an escape. */
export function withoutFragments(text: string, secrets: readonly string[], mask: string): string {
  // Much of a URL is public, and its password is a secret of its own.
  const random = secrets.flatMap((secret) => (secret.includes('://') ? [] : (secret.match(WORD) ?? [])));
  const known = random.filter((word) => /\d/.test(word));
  if (known.length === 0) return text;
  let pieces: Set<string> | undefined;
  return text.replace(WORD, (word) => {
    pieces ??= new Set(known.flatMap(piecesOf));
    const hits = piecesOf(word).map((piece) => pieces?.has(piece));
    if (!hits.includes(true)) return word;
    return word.slice(0, hits.indexOf(true)) + mask + word.slice(hits.lastIndexOf(true) + FRAGMENT);
  });
}

function piecesOf(word: string): string[] {
  return Array.from({ length: word.length - FRAGMENT + 1 }, (_, start) => word.slice(start, start + FRAGMENT));
}

/** Hides the start of a secret before a cut, and its end after one. */
export function withoutStubs(text: string, secrets: readonly string[], mask: string): string {
  const cuts = text.match(CUT);
  if (cuts === null) return text;
  const parts = text.split(CUT).map((part, index) => {
    const after = index === 0 ? 0 : longest(secrets, part, (secret, n) => part.startsWith(secret.slice(-n)));
    const before = index === cuts.length ? 0 : longest(secrets, part, (secret, n) => part.endsWith(secret.slice(0, n)));
    return (after ? mask : '') + part.slice(after, part.length - before) + (before ? mask : '');
  });
  return parts.map((part, index) => part + (cuts[index] ?? '')).join('');
}

function longest(secrets: readonly string[], part: string, fits: (secret: string, length: number) => boolean): number {
  let best = 0;
  for (const secret of secrets) {
    for (let length = Math.min(secret.length, part.length); length >= SHORTEST_STUB && length > best; length -= 1) {
      if (fits(secret, length)) best = length;
    }
  }
  return best;
}
