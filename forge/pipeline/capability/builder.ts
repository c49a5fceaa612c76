import { randomUUID } from 'node:crypto';
import { challenge } from '../../capabilities/admit.js';
import type { Version } from '../../capabilities/history.js';
import { type Builder, standingOf } from '../../capabilities/request.js';
import { describeError, ForgeError } from '../../model/errors.js';
import type { RunEvent } from '../../model/events.js';
import { LOCAL_REPOSITORY } from '../../model/repository.js';
import type { Bookkeeper } from '../../runs/books.js';
import { announcer } from '../announcer.js';
import { reviewCapability } from './review.js';
import { RoleStopped, type Workshop } from './sitting.js';
import { writeCapability } from './write.js';

interface Means extends Omit<Workshop, 'books' | 'emit'> {
  bookkeeper: Bookkeeper;
  /** The checkout. */
  dir: string;
  secrets: readonly string[];
  onEvent(event: RunEvent): void;
}

/** Each piece of work is a run in the journal, under the caps of any other. Rejects when a role cannot be played. */
export async function capabilityBuilder({ bookkeeper, dir, secrets, onEvent, ...means }: Means): Promise<Builder> {
  const { engine, policy } = means;
  for (const role of ['implementer', 'reviewer'] as const) {
    if (engine.manual?.includes(role))
      throw new ForgeError(`The ${role} role is played by hand.`, 'Choose another engine for it.');
    await engine.vet?.(role, policy.roles[role]?.model);
  }

  const booked = async (
    name: string,
    work: (workshop: Workshop, run: string) => Promise<Version>,
  ): Promise<Version> => {
    const id = randomUUID();
    const run = { id, name, branch: '', pipeline: 'capability', title: `The capability ${name}` };
    const books = await bookkeeper.open({
      ...run,
      repository: LOCAL_REPOSITORY,
      place: dir,
      sealed: [],
      budgets: policy.budgets,
    });
    const emit = announcer(books, onEvent, secrets);
    try {
      emit({ type: 'run-started', run: name, branch: '', resumed: false });
      for (const text of books.notices ?? []) emit({ type: 'notice', text });
      const version = await work({ ...means, books, emit }, id);
      emit({ type: 'run-ended', outcome: version.problems ? 'blocked' : 'ready', reason: standingOf(version).message });
      return version;
    } catch (error) {
      if (!means.signal?.aborted)
        emit({
          type: 'run-ended',
          outcome: error instanceof RoleStopped ? error.outcome : 'failed',
          reason: describeError(error),
        });
      throw error;
    } finally {
      await books.close();
    }
  };
  return {
    build: (library, order) =>
      booked(order.name, (workshop, run) => writeCapability(workshop, library, order, { run, secrets })),
    challenge: (library, name) =>
      booked(name, async (workshop) => {
        const { versions, reported } = await library.require(name);
        const candidate = versions.findLast(({ state }) => state === 'candidate');
        if (candidate === undefined)
          throw new ForgeError(`No version of ${name} waits for a challenge.`, 'Ask for it again.');
        const { examples, by } = await reviewCapability(workshop, candidate.definition, reported);
        return challenge(library, name, examples, { by, secrets });
      }),
  };
}
