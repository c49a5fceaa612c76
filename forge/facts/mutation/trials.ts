import { type TestCase, testKey } from '../../model/tests.js';
import { runPartially } from '../../testrun/partial.js';
import type { RunContext, TestRun } from '../../testrun/types.js';
import type { Narrowing } from '../narrow.js';
import type { HeadSuite } from '../suite.js';
import type { MutableCopy } from './copy.js';

export type Scope = 'related' | 'all';

export interface Trial {
  /** `unknown`: the run was cut short, and says nothing. */
  outcome: 'killed' | 'survived' | 'unviable' | 'unknown';
  scope: Scope;
  /** What went wrong that does not go wrong on the change as it is. */
  alarms: string[];
}

export interface Rig {
  copy: Pick<MutableCopy, 'become' | 'prepared'>;
  suite: HeadSuite;
  related?: Narrowing;
  flaky: readonly TestCase[];
  context: RunContext;
}

const DOES_NOT_COMPILE =
  /\[(build|setup) failed\]|could not compile|COMPILATION ERROR|\bTS\d{4,5}\b|\b(Syntax|Indentation)Error\b|Transform failed/;
const TIMEOUT = 'timeout';
const NO_EDITS: ReadonlyMap<string, string> = new Map();

/** Runs the tests on edited source, and tells what the edit broke from what was broken or unsteady anyway. */
export class Trials {
  readonly #rig: Rig;
  readonly #unreliable: Set<string>;
  /** By scope, what a run with no edit raises, and how long it takes. */
  readonly #usual = new Map<Scope, { alarms: string[]; ms: number }>();
  #related: Narrowing | undefined;

  constructor(rig: Rig) {
    this.#rig = rig;
    this.#related = rig.related;
    const failing = rig.suite.tests.filter(({ status }) => status === 'failed');
    this.#unreliable = new Set([...failing, ...rig.flaky].map(testKey));
  }

  /** The cheapest scope. */
  get first(): Scope {
    return this.#related === undefined ? 'all' : 'related';
  }

  /** Runs the tests with no edit. Answers why mutants cannot be tried, if they cannot. */
  async calibrate(limitMs: number): Promise<'too-slow' | 'broken' | undefined> {
    const run = await this.#measure(this.first, limitMs);
    if (run.timedOut) return 'too-slow';
    if (passedAny(run)) return undefined;
    if (this.#related === undefined) return 'broken';
    this.#related = undefined;
    return this.calibrate(limitMs);
  }

  async attempt(texts: ReadonlyMap<string, string>, scope: Scope, limitMs: number): Promise<Trial> {
    const usualMs = this.#usual.get(scope)?.ms;
    // Generous, since a mutant that was merely slow on a busy machine would count as noticed.
    const patience = usualMs === undefined ? Number.POSITIVE_INFINITY : 3 * usualMs + 3000;
    const run = await this.#run(texts, scope, Math.min(patience, limitMs));
    const answer = (outcome: Trial['outcome'], alarms: string[] = []): Trial => ({ outcome, scope, alarms });
    if (run.timedOut) return patience <= limitMs ? answer('killed', [TIMEOUT]) : answer('unknown');
    if (run.step !== 'test') return answer('unviable');
    if (this.#beyondUsual(alarmsOf(run), scope).length > 0 && usualMs === undefined) {
      if (!passedAny(await this.#measure(scope, limitMs))) return answer('unknown');
    }
    const alarms = this.#beyondUsual(alarmsOf(run), scope);
    if (alarms.length === 0) return answer(passedAny(run) ? 'survived' : 'unviable');
    if (failedTests(run).some((key) => alarms.includes(key))) return answer('killed', alarms);
    const errors = [run.output, ...(run.report?.suiteErrors ?? []).map(({ message }) => message)];
    return answer(errors.some((text) => DOES_NOT_COMPILE.test(text)) ? 'unviable' : 'killed', alarms);
  }

  /** Runs the tests with no edit once more. Answers which kills still stand: a test that fails now killed nothing. */
  async recheck(limitMs: number): Promise<(kill: Trial) => boolean> {
    const run = await this.#measure(this.first, limitMs);
    return ({ alarms, scope }) => !run.timedOut && this.#beyondUsual(alarms, scope).length > 0;
  }

  async #measure(scope: Scope, limitMs: number): Promise<TestRun> {
    const started = performance.now();
    const run = await this.#run(NO_EDITS, scope, limitMs);
    for (const key of failedTests(run)) this.#unreliable.add(key);
    const earlier = this.#usual.get(scope);
    // A later run may find everything compiled, which a mutant never does.
    const ms = Math.max(performance.now() - started, earlier?.ms ?? 0);
    if (passedAny(run) || earlier !== undefined) this.#usual.set(scope, { alarms: alarmsOf(run), ms });
    return run;
  }

  #beyondUsual(alarms: readonly string[], scope: Scope): string[] {
    const usual = [...(this.#usual.get(scope)?.alarms ?? [])];
    return alarms.filter((alarm) => {
      const index = usual.indexOf(alarm);
      if (index >= 0) usual.splice(index, 1);
      return index === -1 && !this.#unreliable.has(alarm);
    });
  }

  async #run(texts: ReadonlyMap<string, string>, scope: Scope, limitMs: number): Promise<TestRun> {
    const { copy, suite, context } = this.#rig;
    const narrowing = scope === 'related' ? this.#related : undefined;
    await copy.become(texts, narrowing?.remove ?? []);
    const timeoutMs = Math.ceil(Math.min(Math.max(limitMs, 1), suite.setup.plan.timeoutMs));
    return runPartially(suite.setup.plan, copy.prepared, { goTests: narrowing?.goTests, timeoutMs }, context);
  }
}

function passedAny({ report }: TestRun): boolean {
  return report?.tests.some(({ status }) => status === 'passed') ?? false;
}

function failedTests({ report }: TestRun): string[] {
  return (report?.tests ?? []).filter(({ status, synthetic }) => status === 'failed' && !synthetic).map(testKey);
}

function alarmsOf(run: TestRun): string[] {
  if (run.report === undefined) return ['no report'];
  const broken = [...run.report.suiteErrors, ...run.report.tests.filter(({ synthetic }) => synthetic)];
  return [...failedTests(run), ...broken.map(({ file = '' }) => `error in ${file}`)];
}
