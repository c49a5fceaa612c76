import type { Loading } from './loading.js';

/** A mutant, and what became of it. */
export interface MutantFact {
  path: string;
  line: number;
  /** The function that it is in; empty outside any. */
  owner: string;
  before: string;
  /** Empty for a plain deletion. */
  after: string;
  /** It deletes a new statement of a change that no red test proves, so the verdict depends on it. */
  decisive: boolean;
  /** `doubtful`: only a test that also fails without it failed. */
  outcome: 'killed' | 'survived' | 'unviable' | 'doubtful' | 'untried';
}

export interface MutationFacts {
  /** A test is red by assertion on the base, so the change is proven and a surviving deletion is only a note. */
  provenByReplay: boolean;
  seconds: number;
  mutants: MutantFact[];
  /** For each file in which a mutant survived and none was killed. */
  loading: ReadonlyMap<string, Loading>;
  /** Why no mutant could be tried. */
  obstacle?: 'too-slow' | 'broken';
  /** Changed code that the policy or the built-in list leaves out. */
  excluded: string[];
  /** Changed code that has no grammar here, is too large, or was parsed only in part. */
  unread: string[];
}
