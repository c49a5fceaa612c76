import type { Repository } from '../../git/repository.js';
import type { TestBench } from '../bench.js';
import type { Change } from '../change.js';
import type { HeadSuite } from '../suite.js';

export interface MutationFacts {
  /** A test is red by assertion on the base, so the change is proven and a surviving deletion is only a note. */
  provenByReplay: boolean;
}

export async function runMutation(
  _repo: Repository,
  _bench: TestBench,
  { provenByReplay }: { change: Change; suite: HeadSuite; provenByReplay: boolean },
): Promise<MutationFacts> {
  return { provenByReplay };
}
