import type { Repository } from '../../git/repository.js';
import type { TestBench } from '../bench.js';
import type { Change } from '../change.js';
import type { HeadSuite } from '../suite.js';
import { mixRunner, type RunMix } from './mix.js';
import { readSides, type Sides } from './sides.js';
import { readSourceEdits, type SourceEdits } from './source-edits.js';
import { readTestEdits, type TestEdits } from './test-edits.js';

/** What `replay` and `integrity` both start from. */
export interface Edits {
  sides: Sides;
  source: SourceEdits;
  tests: TestEdits;
  run: RunMix;
  notice(text: string): void;
}

export async function readEdits(repo: Repository, bench: TestBench, change: Change, suite: HeadSuite): Promise<Edits> {
  const sides = await readSides(change, suite);
  const touchesTests = sides.tests.length + sides.inline.length > 0;
  // With no test changed there is nothing to hold the source against, so it is not parsed.
  const source = await readSourceEdits(touchesTests ? sides : { ...sides, source: [] });
  return {
    sides,
    source,
    tests: await readTestEdits(sides, source),
    run: mixRunner(repo, bench, sides),
    notice: (text) => bench.context.onEvent({ type: 'notice', text }),
  };
}
