import { countTerms } from '../model/terms.js';

const LEAST_LIKENESS = 0.5;
const MOST_OFFERS = 5;

/**
 * Two intents are the same only if they differ in nothing but spacing, hyphens, articles, a full stop and the capital
 * that begins a sentence or a long word. "Celsius to Fahrenheit" is not its reverse, and "Mb" is not "MB".
 */
export function intentKey(intent: string): string {
  return intent
    .normalize('NFC')
    .trim()
    .replace(/^\p{Lu}(?=\p{Ll}{2}| )|(?<=\s)\p{Lu}(?=\p{Ll}{3})/gu, (capital) => capital.toLowerCase())
    .replace(/(?<=[\p{L}\d])(-(?=[\p{L}\d])|\.$)/gu, ' ')
    .split(/\s+/)
    .filter((word, index, all) => word !== '' && !(/^(an?|the)$/.test(word) && isBeforeNoun(all[index + 1])))
    .join(' ');
}

/** In "replace a with b" the "a" is no article. */
function isBeforeNoun(next: string = ''): boolean {
  return next.length > 1 && !/^(and|as|by|for|from|in|into|or|to|with)$/.test(next);
}

interface Phrase {
  name: string;
  terms: number;
}

/** Finds capabilities by what they are for. It only grows. */
export class IntentIndex {
  readonly #names = new Map<string, Set<string>>();
  readonly #phrases = new Map<string, Phrase[]>();

  add(name: string, intent: string): void {
    const key = intentKey(intent);
    const names = this.#names.get(key) ?? new Set();
    if (names.has(name)) return;
    this.#names.set(key, names.add(name));
    const terms = [...countTerms(key).keys()];
    const phrase = { name, terms: terms.length };
    for (const term of terms) {
      const phrases = this.#phrases.get(term) ?? [];
      this.#phrases.set(term, phrases);
      phrases.push(phrase);
    }
  }

  exact(intent: string): string[] {
    return [...(this.#names.get(intentKey(intent)) ?? [])];
  }

  /** The best first, by the share of their words that two intents have in common. */
  near(intent: string): string[] {
    const terms = [...countTerms(intentKey(intent)).keys()];
    const shared = new Map<Phrase, number>();
    for (const term of terms)
      for (const phrase of this.#phrases.get(term) ?? []) shared.set(phrase, (shared.get(phrase) ?? 0) + 1);
    const alike: [name: string, likeness: number][] = [];
    for (const [phrase, count] of shared) {
      const likeness = (2 * count) / (terms.length + phrase.terms);
      if (likeness > LEAST_LIKENESS) alike.push([phrase.name, likeness]);
    }
    return [...new Set(alike.sort(([, a], [, b]) => b - a).map(([name]) => name))].slice(0, MOST_OFFERS);
  }
}
