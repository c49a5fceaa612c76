const IDENTIFIER = /[\p{L}_][\p{L}\d_]{1,60}/gu;
const PART = /\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?[^\p{Lu}_]+/gu;

/** Words that every issue or spec has, and that say nothing of a place in the code. */
const EMPTY_WORDS = new Set(
  `a ac add an and are as at be but by can continue do does fix for from given has have if in into is issue it its md no
  not of on or shall should so spec system text that the then there this to use was we when where which while will with
  would you`.split(/\s+/),
);

/** Crude, and enough for `expires`, `expired` and `expire` to meet. */
function stem(word: string): string {
  return word.length < 5 ? word.replace(/(?<=..[^s])s$/, '') : word.replace(/(ing|ed|ies|es|(?<!s)s|e|y)$/, '');
}

export function identifiersIn(text: string): string[] {
  return text.match(IDENTIFIER) ?? [];
}

/** The words of `parseHTTPDate` or `parse_http_date`, and the whole, which is rarer and so says more. */
export function termsOf(identifier: string): string[] {
  const parts = (identifier.match(PART) ?? []).map((part) => part.toLowerCase());
  const words = parts.filter((part) => part.length > 1 && !EMPTY_WORDS.has(part)).map(stem);
  return parts.length > 1 ? [...words, stem(parts.join(''))] : words;
}

export function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of identifiersIn(text).flatMap(termsOf)) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}
