import { type Citation, findCitations, keyOf } from './citations.js';
import type { Criterion, Notation } from './requirements.js';

/** The marks that set a requirement's name off from the words around it. */
const BOUNDARY = /[:：;,、|>()[\]"“”「」/]| [-–—] |__/;
/** A name may itself hold a few of them. */
const MOST_PARTS = 8;

/** One spec's criteria, indexed by the ways in which they are cited. */
export class Register {
  readonly notation: Notation;
  readonly #criteria: readonly Criterion[];
  /** Positions in the spec, by a criterion's key and by the number of the requirement that holds it. */
  readonly #own = new Map<string, number[]>();
  readonly #held = new Map<string, number[]>();

  constructor(notation: Notation, criteria: readonly Criterion[]) {
    this.notation = notation;
    this.#criteria = criteria;
    const add = (index: Map<string, number[]>, key: string, position: number): void => {
      if (index.get(key)?.push(position) === undefined) index.set(key, [position]);
    };
    for (const [position, { id }] of criteria.entries()) {
      const key = keyOf(id, notation);
      add(this.#own, key, position);
      if (key.includes('.')) add(this.#held, key.slice(0, key.indexOf('.')), position);
    }
  }

  /** The criteria of exactly this key. There are several only where the spec repeats an id. */
  named(key: string): Criterion[] {
    return (this.#own.get(key) ?? []).map((position) => this.#criteria[position] as Criterion);
  }

  /** What a task's citation stands for. A range runs in the spec's order, so it takes in an inserted `FR-002a`. */
  cited({ key, last }: Citation): Criterion[] {
    const [from = [], to = []] = [key, last].map((end) =>
      end === undefined ? [] : (this.#own.get(end) ?? this.#held.get(end)),
    );
    const [first, final] = [from[0], to.at(-1)];
    if (first !== undefined && final !== undefined && first <= final) return this.#criteria.slice(first, final + 1);
    return [...from, ...to].map((position) => this.#criteria[position] as Criterion);
  }

  /** The citations in a line of text. Names are found only when the spec has them. */
  find(text: string): Citation[] {
    if (this.notation.kind !== 'named') return findCitations(text, this.notation);
    const parts = text.split(BOUNDARY).map((part) => keyOf(part, this.notation));
    const citations: Citation[] = [];
    for (let start = 0; start < parts.length; start += 1) {
      // The longest name wins, so that "Login: lockout" is not also "Login".
      for (let end = Math.min(parts.length, start + MOST_PARTS); end > start; end -= 1) {
        const key = this.#nameIn(parts.slice(start, end).join(''));
        if (key === undefined) continue;
        citations.push({ key });
        start = end - 1;
      }
    }
    return citations;
  }

  /** A name by itself, or as `test_session_expiry`, `TestSessionExpiry` or `SessionExpiryTest` spells it. */
  #nameIn(key: string): string | undefined {
    const spellings = [key, key.replace(/^(test|requirement)/, ''), key.replace(/tests?$/, '')];
    return spellings.find((spelling) => spelling !== '' && this.#own.has(spelling));
  }
}
