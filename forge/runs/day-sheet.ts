import { type Amount, type Charge, NOTHING, plus, summed, total } from './charges.js';
import type { Account, Spent } from './journal.js';

/** The running sums of one day's charges. */
export class DaySheet {
  readonly #runs = new Map<string, Charge[]>();
  readonly #repositories = new Map<string, Amount>();
  #all = NOTHING;

  add({ run, repository }: Omit<Account, 'day'>, charges: readonly Charge[]): void {
    this.#runs.set(run, summed([...this.ofRun(run), ...charges]));
    const dated = total(charges.filter(({ kind }) => kind !== 'sealed'));
    this.#repositories.set(repository, plus(this.#repositories.get(repository) ?? NOTHING, dated));
    this.#all = plus(this.#all, dated);
  }

  ofRun(run: string): Charge[] {
    return this.#runs.get(run) ?? [];
  }

  sums(repository: string): Omit<Spent, 'run'> {
    return { repository: this.#repositories.get(repository) ?? NOTHING, day: this.#all };
  }
}
