import type { Repository } from '../../git/repository.js';
import type { TestCase } from '../../model/tests.js';
import type { TestBench } from '../bench.js';
import type { Change } from '../change.js';
import type { HeadSuite } from '../suite.js';
import { MutableCopy } from './copy.js';
import type { MutantFact, MutationFacts } from './facts.js';
import { type Loading, probeLoading, type Surroundings } from './loading.js';
import type { Mutant } from './mutants.js';
import { relatedTests } from './related.js';
import { type Clock, type Result, Search } from './search.js';
import { exclusions, findTargets } from './targets.js';
import { type Trial, Trials } from './trials.js';

export type { MutationFacts };

export interface MutationRequest {
  change: Change;
  suite: HeadSuite;
  provenByReplay: boolean;
  /** Tests that passed on the change only when they were run again. */
  flaky?: readonly TestCase[];
}

/** Mutants that can only be notes cannot change the verdict, so they get few runs and a small share of the time. */
const SAMPLE = { most: 4, share: 1 / 6 };
/** A survivor is worth nothing until the whole suite has confirmed it, so such runs may go this far past the box. */
const OVERRUN = 5;

/** Writes wrong versions of the change's new code into a copy, and sees whether the tests notice. */
export async function runMutation(
  repo: Repository,
  bench: TestBench,
  request: MutationRequest,
): Promise<MutationFacts> {
  const { change, suite, provenByReplay, flaky = [] } = request;
  const { seconds } = change.policy.mutation;
  const facts: MutationFacts = { provenByReplay, seconds, mutants: [], loading: new Map(), excluded: [], unread: [] };
  if (seconds === 0) return facts;
  const { mutants, ...leftOut } = await findTargets(repo, change, suite.classify);
  if (mutants.length === 0) return { ...facts, ...leftOut };

  bench.context.onEvent({ type: 'notice', text: `Trying mutants of the new code, for up to ${seconds} s.` });
  const prepared = await bench.prepare(change.head, suite.setup.settings);
  try {
    const copy = new MutableCopy(prepared);
    const related = relatedTests([...new Set(mutants.map(({ file }) => file.path))], change, suite);
    const trials = new Trials({ copy, suite, related, flaky, context: bench.context });
    return { ...facts, ...leftOut, ...(await tryMutants(mutants, trials, copy, request)) };
  } finally {
    await prepared.release();
  }
}

async function tryMutants(
  mutants: readonly Mutant[],
  trials: Trials,
  copy: MutableCopy,
  { change, suite, provenByReplay }: MutationRequest,
): Promise<Pick<MutationFacts, 'mutants' | 'loading' | 'obstacle'>> {
  const boxMs = change.policy.mutation.seconds * 1000;
  const started = performance.now();
  const until = (ms: number) => (): number => started + ms - performance.now();
  const clock: Clock = { left: until(boxMs), limit: until(boxMs * OVERRUN) };
  const isDecisive = ({ kind }: Mutant): boolean => kind === 'deletion' && !provenByReplay;
  const [decisive, others] = [mutants.filter(isDecisive), mutants.filter((mutant) => !isDecisive(mutant))];
  const level = change.policy.rules['mutation/survived'];
  const sample = level === undefined ? SAMPLE : { most: level === 'off' ? 0 : others.length, share: 1 };

  const search = new Search(trials, clock);
  const obstacle = await trials.calibrate(decisive.length > 0 || sample.share === 1 ? boxMs : boxMs / 2);
  if (obstacle === undefined) {
    await search.tryDeletions(decisive);
    const foundUntested = [...search.results.values()].some(({ outcome }) => outcome === 'survived');
    if (!foundUntested) await search.trySample(others, sample.most, boxMs * sample.share);
  }
  const { results } = search;
  const trustsKills = decisive.some((mutant) => results.get(mutant)?.outcome === 'killed');
  const stands = trustsKills ? await trials.recheck(clock.limit()) : (): boolean => true;
  const facts = mutants.map((mutant) => factOf(mutant, isDecisive(mutant), results.get(mutant), stands));

  const isExcluded = exclusions(change.policy);
  const around: Surroundings = {
    files: change.headFiles,
    suite,
    isSource: (path) => suite.classify(path) === 'source' && !isExcluded(path),
    onDisk: copy.original,
    notices: (texts) => notices(texts, trials, clock),
  };
  const loading = new Map<string, Loading>();
  for (const file of new Set(mutants.map((mutant) => mutant.file))) {
    const outcomes = facts.filter(({ path }) => path === file.path).map(({ outcome }) => outcome);
    if (!outcomes.includes('survived') || outcomes.includes('killed')) continue;
    const canWait = clock.left() <= 0 && [...loading.values()].some((found) => found !== 'elsewhere');
    loading.set(file.path, canWait ? 'unknown' : await probeLoading(file, around));
  }
  return { mutants: facts, loading, obstacle };
}

/** Unlike a mutant, a canary has done its work when it does not compile. */
async function notices(texts: ReadonlyMap<string, string>, trials: Trials, clock: Clock): Promise<boolean | undefined> {
  for (const scope of new Set([trials.first, 'all'] as const)) {
    const { outcome } = await trials.attempt(texts, scope, clock.limit());
    if (outcome !== 'survived') return outcome === 'unknown' ? undefined : true;
  }
  return false;
}

function factOf(
  mutant: Mutant,
  decisive: boolean,
  result: Result | undefined,
  stands: (kill: Trial) => boolean,
): MutantFact {
  const { file, line, owner, before, edits } = mutant;
  const fact = { path: file.path, line, owner, before, after: edits[result?.choice ?? 0]?.shown ?? '', decisive };
  if (result === undefined || result.outcome === 'unknown') return { ...fact, outcome: 'untried' };
  return { ...fact, outcome: result.outcome === 'killed' && !stands(result) ? 'doubtful' : result.outcome };
}
