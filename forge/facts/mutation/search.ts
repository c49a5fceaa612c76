import { indexBy } from '../../syntax/language.js';
import { applyMutants, type Mutant } from './mutants.js';
import type { Scope, Trial, Trials } from './trials.js';

export interface Result extends Trial {
  /** Which of the mutant's edits was tried. */
  choice: number;
}

/** In milliseconds from now. */
export interface Clock {
  /** Until no further mutant is started. */
  left(): number;
  /** Until even the runs that finish what was begun are stopped. */
  limit(): number;
}

/** Tries mutants in the order that finds a survivor soonest, and keeps what became of each. */
export class Search {
  /** A mutant counts as a survivor here only once the whole suite has passed with it. */
  readonly results = new Map<Mutant, Result>();
  readonly #trials: Pick<Trials, 'attempt' | 'first'>;
  readonly #clock: Clock;

  constructor(trials: Pick<Trials, 'attempt' | 'first'>, clock: Clock) {
    this.#trials = trials;
    this.#clock = clock;
  }

  /** Every one of them, as far as the time goes. */
  async tryDeletions(deletions: readonly Mutant[]): Promise<void> {
    const suspects = new Map<Mutant, Result>();
    const isOpen = (mutant: Mutant): boolean => !this.results.has(mutant) && !suspects.has(mutant);
    const record = (mutant: Mutant, result: Result): void => {
      const unconfirmed = result.outcome === 'survived' && result.scope !== 'all';
      (unconfirmed ? suspects : this.results).set(mutant, result);
    };
    const groupsTried = new Set<string>();
    const reserve = this.#clock.left() / 3;
    for (const [index, mutant] of spread(deletions).entries()) {
      if (index > 0 && this.#clock.left() <= (suspects.size > 0 ? reserve : 0)) break;
      if (!isOpen(mutant)) continue;
      const result = await this.#try(mutant, this.#trials.first);
      record(mutant, result);
      if (result.outcome !== 'survived') continue;

      // Where one statement is untested its neighbours often are, and one run can show that for all of them.
      const inFile = deletions.filter(({ file }) => file === mutant.file);
      const groups = [
        [mutant.file.path, inFile],
        [placeOf(mutant), inFile.filter(({ owner }) => owner === mutant.owner)],
      ] as const;
      for (const [name, members] of groups) {
        const open = members.filter(isOpen);
        const partlyTested = members.some((member) => this.results.get(member)?.outcome === 'killed');
        if (open.length < 2 || partlyTested || groupsTried.has(name) || this.#clock.left() <= 0) continue;
        groupsTried.add(name);
        const trial = await this.#trials.attempt(applyMutants(open), this.#trials.first, this.#clock.limit());
        if (trial.outcome === 'survived') for (const member of open) record(member, { ...trial, choice: 0 });
      }
    }
    await this.#confirm(suspects);
  }

  /** At most `most` of them, for at most `ms`. */
  async trySample(mutants: readonly Mutant[], most: number, ms: number): Promise<void> {
    const stopAt = Math.max(this.#clock.left() - ms, 0);
    for (const mutant of spread(mutants).slice(0, most)) {
      if (this.#clock.left() <= stopAt) break;
      const result = await this.#try(mutant, this.#trials.first);
      const unconfirmed = result.outcome === 'survived' && result.scope !== 'all';
      this.results.set(mutant, unconfirmed ? await this.#try(mutant, 'all', result.choice, this.#clock.left) : result);
    }
  }

  /** Runs the whole suite on what the related tests let through: on all at once, and failing that on each. */
  async #confirm(suspects: ReadonlyMap<Mutant, Result>): Promise<void> {
    if (suspects.size > 1) {
      const chosen = [...suspects].map(([mutant, { choice }]) => ({ ...mutant, edits: mutant.edits.slice(choice) }));
      const { outcome } = await this.#trials.attempt(applyMutants(chosen), 'all', this.#clock.limit());
      if (outcome === 'survived') {
        for (const [mutant, result] of suspects) this.results.set(mutant, { ...result, scope: 'all' });
        return;
      }
    }
    for (const [index, [mutant, { choice }]] of [...suspects].entries()) {
      if (index > 0 && this.#clock.left() <= 0) break;
      this.results.set(mutant, await this.#try(mutant, 'all', choice));
    }
  }

  async #try(
    mutant: Mutant,
    scope: Scope,
    choice: number = 0,
    limit: () => number = this.#clock.limit,
  ): Promise<Result> {
    const trial = await this.#trials.attempt(applyMutants([mutant], choice), scope, limit());
    const hasAnother = trial.outcome === 'unviable' && choice + 1 < mutant.edits.length;
    return hasAnother ? this.#try(mutant, scope, choice + 1, limit) : { ...trial, choice };
  }
}

function placeOf({ file, owner }: Mutant): string {
  return `${file.path}\0${owner}`;
}

/** One from each file in turn, and within a file one from each function, so that no part waits for another. */
function spread(mutants: readonly Mutant[]): Mutant[] {
  const files = [...indexBy(mutants, ({ file }) => [file.path]).values()];
  return inTurn(files.map((own) => inTurn([...indexBy(own, ({ owner }) => [owner]).values()])));
}

function inTurn<T>(lists: readonly (readonly T[])[]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
