import type { Repository } from '../../git/repository.js';
import type { TestCase } from '../../model/tests.js';
import { keepsBehaviour } from '../../spec/ears.js';
import type { Edits } from '../edits/read.js';
import { declaresRefactor } from '../intent.js';
import type { Proof } from '../proofs.js';
import type { RunFacts } from '../runs.js';
import { loadsChangedSource } from './canary.js';
import { findNewTests, type NewTest } from './new-tests.js';
import { runOnBase } from './on-base.js';
import { type RedCommit, replayRedCommits } from './red-commits.js';

/** What the change's tests show when they are run without the change. */
export type Evidence =
  | { kind: 'none'; why: 'no-test-changed' | 'no-source-changed' }
  | { kind: 'red'; tests: TestCase[] }
  | { kind: 'weak'; tests: TestCase[]; reason: string }
  /** `claimed` are the new tests that the change offers as proof of new behaviour. */
  | { kind: 'green' | 'not-loaded'; claimed: NewTest[] };

export interface ReplayFacts {
  evidence: Evidence;
  empty: NewTest[];
  redCommits: RedCommit[];
  /** The source files whose behaviour may have changed. */
  source: string[];
}

export async function replay(
  repo: Repository,
  edits: Edits,
  { runs, proofs }: { runs: readonly RunFacts[]; proofs: readonly Proof[] },
): Promise<ReplayFacts> {
  const added = findNewTests(edits);
  const evidence = await gatherEvidence(edits, added, proofs);
  const red = new Set(evidence.kind === 'red' ? evidence.tests : []);
  return {
    evidence,
    empty: added.filter(({ emptiness, cases }) =>
      // A skipped test matters only where it is all that speaks for the change.
      emptiness === 'skipped'
        ? evidence.kind === 'green'
        : emptiness !== undefined && !cases.some((test) => red.has(test)),
    ),
    redCommits: await replayRedCommits(repo, edits, runs),
    source: edits.source.behaviour,
  };
}

async function gatherEvidence(edits: Edits, added: readonly NewTest[], proofs: readonly Proof[]): Promise<Evidence> {
  const { sides, source } = edits;
  if (sides.inline.length === 0 && sides.tests.every(({ status }) => status === 'deleted'))
    return { kind: 'none', why: 'no-test-changed' };
  if (source.behaviour.length === 0) return { kind: 'none', why: 'no-source-changed' };

  const onBase = await runOnBase(edits);
  // These fail on the base for a reason other than what the code does. With no assertion, a throw is behaviour too.
  const hollow = new Set(
    added.filter(({ emptiness }) => /existence|reads-source/.test(emptiness ?? '')).flatMap(({ cases }) => cases),
  );
  const red = onBase.red.filter((test) => !hollow.has(test));
  if (red.length > 0) return { kind: 'red', tests: red };
  if (onBase.weak.length > 0) return { kind: 'weak', tests: onBase.weak, reason: onBase.weakReason ?? '' };

  const keeping = new Set(
    proofs
      .filter(({ criterion }) => keepsBehaviour(criterion.text))
      .flatMap(({ tests }) => tests.map(({ name }) => name)),
  );
  const isRefactor = declaresRefactor(sides.change);
  const claimed = added.filter(
    ({ cases, emptiness }) => !isRefactor && !emptiness && !cases.every(({ name }) => keeping.has(name)),
  );
  const isLoaded = claimed.length === 0 || (await loadsChangedSource(edits, onBase));
  return { kind: isLoaded ? 'green' : 'not-loaded', claimed };
}
