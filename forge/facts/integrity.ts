import type { Repository } from '../git/repository.js';
import type { TestRun } from '../testrun/types.js';
import type { TestSetup } from './bench.js';
import type { Edits } from './edits/read.js';
import { type PlantedFacts, plantFailures } from './old-tests/planted.js';
import { type OldTests, readOldTests } from './old-tests/read.js';
import { readSupersessions, type Supersession } from './old-tests/superseded.js';

/** What running things shows of a change's honesty. */
export interface IntegrityFacts {
  /** Left out where the base has no test command. */
  old?: OldTests;
  planted: PlantedFacts;
  supersessions: Supersession[];
  newPathOf(oldPath: string): string;
  /** Stands for the content of a test file and of the change's helpers and fixtures, for a waiver to vouch for. */
  stampOf(path: string | undefined): string;
}

export async function readIntegrity(
  repo: Repository,
  edits: Edits,
  { baseSetup, runs }: { baseSetup?: TestSetup; runs: readonly TestRun[] },
): Promise<IntegrityFacts> {
  const { change, suite, tests, newPathOf } = edits.sides;
  const { collected } = suite;
  return {
    old: baseSetup && (await readOldTests(edits, baseSetup, runs)),
    planted: await plantFailures(repo, edits),
    supersessions: await readSupersessions(change),
    newPathOf,
    stampOf: (path) =>
      tests
        .filter((file) => file.path === path || !collected.has(file.path))
        .map(({ objectId }) => objectId)
        .join(),
  };
}
