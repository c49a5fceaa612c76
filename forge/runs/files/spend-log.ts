import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { type Charge, chargeSchema } from '../charges.js';
import { DaySheet } from '../day-sheet.js';
import type { Account } from '../journal.js';
import { appendLines, readLines } from './lines.js';

const lineSchema = z.object({
  run: z.string(),
  repository: z.string(),
  charges: z.array(chargeSchema),
  /** On a decision: how many decisions its writer had read, and a mark by which that writer knows the line. */
  claim: z.object({ seen: z.int().nonnegative(), mark: z.string() }).optional(),
});

/**
 * One day's charges, shared by all processes without a lock, so that none can be left stale. Of the decisions that
 * were made on the same reading, only the first in the file counts. Every reader sees the same order, and so agrees.
 * Calls must not overlap within a process.
 */
export class SpendLog {
  readonly sheet = new DaySheet();
  readonly #path: string;
  #offset = 0;
  #decisions = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** Reads what was added since the last reading. Gives the marks of the decisions in it that count. */
  async catchUp(): Promise<string[]> {
    const { records, next } = await readLines(this.#path, lineSchema, this.#offset);
    this.#offset = next;
    const marks: string[] = [];
    for (const { claim, charges, ...account } of records) {
      if (claim !== undefined) {
        if (claim.seen < this.#decisions) continue;
        this.#decisions = claim.seen + 1;
        marks.push(claim.mark);
      }
      this.sheet.add(account, charges);
    }
    return marks;
  }

  async add({ run, repository }: Account, charges: readonly Charge[]): Promise<void> {
    await appendLines(this.#path, [{ run, repository, charges }]);
  }

  /** False when another process has decided since the last reading. The charges then count for nothing. */
  async claim({ run, repository }: Account, charges: readonly Charge[]): Promise<boolean> {
    const claim = { seen: this.#decisions, mark: randomBytes(9).toString('base64url') };
    await appendLines(this.#path, [{ run, repository, charges, claim }], true);
    if ((await this.catchUp()).includes(claim.mark)) return true;
    if (this.#decisions > claim.seen) return false;
    throw new Error(`${this.#path} was replaced while this run used it`);
  }
}
