import { identifiersIn, termsOf } from '../../model/terms.js';

/** BM25's usual constants. */
const SATURATION = 1.2;
const LENGTH_SHARE = 0.75;

interface Term {
  /** A document's number and its count of the term, pair after pair. */
  postings: number[];
}

/** An inverted index that only grows. Each text is added once, under a key such as its blob's id. */
export class TextIndex {
  readonly #numbers = new Map<string, number>();
  readonly #lengths: number[] = [];
  readonly #terms = new Map<string, Term>();
  readonly #ofIdentifier = new Map<string, Term[]>();

  has(key: string): boolean {
    return this.#numbers.has(key);
  }

  add(key: string, text: string): void {
    if (this.has(key)) return;
    const number = this.#lengths.length;
    const identifiers = identifiersIn(text);
    this.#numbers.set(key, number);
    this.#lengths.push(identifiers.length);
    for (const identifier of identifiers) {
      for (const { postings } of this.#ofIdentifier.get(identifier) ?? this.#learn(identifier)) {
        const last = postings.length - 1;
        if (last > 0 && postings[last - 1] === number) postings[last] = (postings[last] as number) + 1;
        else postings.push(number, 1);
      }
    }
  }

  /** The BM25 score of each key, among these keys alone. One that was never added scores 0. */
  score(query: ReadonlyMap<string, number>, keys: readonly (string | undefined)[]): number[] {
    const numbers = keys.map((key) => (key === undefined ? -1 : (this.#numbers.get(key) ?? -1)));
    const present = new Uint8Array(this.#lengths.length);
    let [count, total] = [0, 0];
    for (const number of numbers) {
      if (number < 0 || present[number] === 1) continue;
      present[number] = 1;
      count += 1;
      total += this.#lengths[number] as number;
    }
    const scores = new Float64Array(present.length);
    for (const [term, repeats] of query) {
      const postings = this.#terms.get(term)?.postings ?? [];
      let holders = 0;
      for (let at = 0; at < postings.length; at += 2) holders += present[postings[at] as number] as number;
      const weight = (1 + Math.log(repeats)) * Math.log(1 + (count - holders + 0.5) / (holders + 0.5));
      for (let at = 0; at < postings.length; at += 2) {
        const [number, times] = [postings[at] as number, postings[at + 1] as number];
        const length = 1 - LENGTH_SHARE + (LENGTH_SHARE * (this.#lengths[number] as number) * count) / total;
        scores[number] =
          (scores[number] as number) + (weight * times * (SATURATION + 1)) / (times + SATURATION * length);
      }
    }
    return numbers.map((number) => scores[number] ?? 0);
  }

  #learn(found: string): Term[] {
    // A copy, since a piece of a string keeps the whole file's text in memory.
    const identifier = Buffer.from(found).toString();
    const terms = termsOf(identifier).map((name) => {
      const term = this.#terms.get(name) ?? { postings: [] };
      this.#terms.set(name, term);
      return term;
    });
    this.#ofIdentifier.set(identifier, terms);
    return terms;
  }
}
