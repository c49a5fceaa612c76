import { namesOf, readWrittenPaths } from '../facts/authorship.js';
import type { TestBench, TestSetup } from '../facts/bench.js';
import { type Change, type Range, readChange } from '../facts/change.js';
import { readChangedLines } from '../facts/changed-lines.js';
import { readConduct } from '../facts/conduct/read.js';
import { runMutation } from '../facts/mutation/run.js';
import { traceCriteria } from '../facts/proofs.js';
import { type LedgerContext, readLedgers } from '../facts/runs.js';
import { readSpecs, type SpecSet } from '../facts/specs.js';
import { readHeadSuite } from '../facts/suite.js';
import { runChangeTests } from '../facts/test-results.js';
import { chooseTestSetups } from '../facts/test-setups.js';
import { TestSources } from '../facts/test-sources.js';
import type { Repository } from '../git/repository.js';
import { ForgeError } from '../model/errors.js';
import { GATE_NAMES, type GateName } from '../model/rules.js';
import type { GateResult, Verdict } from '../model/verdict.js';
import { POLICY_PATH } from '../policy/schema.js';
import { pathClassifier } from '../policy/scopes.js';
import { planChecks } from '../testrun/checks.js';
import type { TestRun } from '../testrun/types.js';
import { criteriaEvidence, runEvidence } from './evidence.js';
import type { GitFacts, Judgement, TestFacts } from './gate.js';
import { type Grading, grade, type Waiver } from './grade.js';
import { GATES } from './registry.js';
import { nothingToTrace } from './trace.js';

export interface CheckRequest extends Range, LedgerContext, Pick<GitFacts, 'branch' | 'verifying'> {
  strict?: boolean;
  /** Left out, all of them. */
  gates?: readonly GateName[];
  waivers?: readonly Waiver[];
  /** A fork's branches can have any name, so none of them is trusted. */
  fromFork?: boolean;
  defaultBranch?: string;
  /** The login of whoever opened the pull request. */
  author?: string;
}

/** Judges a change. Throws a ForgeError when no gate can be asked at all. */
export async function check(repo: Repository, bench: TestBench, request: CheckRequest): Promise<Verdict> {
  const change = await readChange(repo, request);
  const asked = GATE_NAMES.filter((name) => request.gates?.includes(name) ?? true);
  const active = asked.filter((name) => change.policy.gates[name] !== 'off');
  if (active.length === 0) {
    throw new ForgeError(
      `${POLICY_PATH} turns off every gate that was asked for, and checking nothing is no pass.`,
      'Turn one on.',
    );
  }
  const trusted = request.fromFork ? [] : [request.defaultBranch, ...change.policy.trustedBranches];
  const isRelease = request.branch !== undefined && trusted.includes(request.branch);
  const ledgers = await readLedgers(repo, change, { ...request, allowSquashed: request.allowSquashed || isRelease });
  const specs = await readSpecs(
    change.headFiles,
    active.includes('trace') ? change.files.map(({ path }) => path) : [],
    change.mergeBaseFiles,
  );
  const writtenPaths = await readWrittenPaths(repo, change);
  const answers = new Map<GateName, Judgement | ForgeError>();

  // The change's code runs as our own user, and could alter what is on disk. All that needs no test is decided first.
  const conduct = active.includes('integrity') ? await readConduct(change) : [];
  const gitFacts = { change, ledgers, writtenPaths, conduct, branch: request.branch, verifying: request.verifying };
  for (const name of active) {
    const judgement = GATES[name].fromGit?.(gitFacts);
    if (judgement !== undefined) answers.set(name, judgement);
  }
  const noSpec = active.includes('trace') && specs.judged.length === 0;
  if (noSpec) answers.set('trace', nothingToTrace(specs));
  const waiting = active.filter((name) => GATES[name].fromTests !== undefined && !(name === 'trace' && noSpec));
  const facts = waiting.length > 0 ? await gatherTestFacts(repo, bench, change, specs, waiting) : undefined;
  for (const name of waiting) {
    if (facts !== undefined)
      answers.set(name, facts instanceof ForgeError ? facts : (GATES[name].fromTests?.(facts) as Judgement));
  }

  const strict = request.strict === true || ledgers.runs.length > 0 || policyAsksStrict(change, request.author);
  const gates = asked.map((name) =>
    resultOf(name, answers.get(name), { policy: change.policy, strict, waivers: request.waivers ?? [] }),
  );
  const tested = facts instanceof ForgeError ? undefined : facts;
  const failed = gates.some(({ status }) => status === 'fail');
  return {
    version: 1,
    verdict: failed ? 'fail' : facts instanceof ForgeError ? 'error' : 'pass',
    strict,
    gates,
    evidence: {
      commands: [...(tested?.results.runs ?? []), ...(tested?.checks ?? [])].map(({ command }) => command),
      criteria: criteriaEvidence(tested?.trace.proofs ?? [], ledgers.runs),
      runs: active.includes('attestation') ? ledgers.runs.map(runEvidence) : [],
      notChecked: listNotChecked(answers, ledgers.runs.length > 0),
    },
    error: facts instanceof ForgeError ? { message: facts.message, fix: facts.fix } : undefined,
  };
}

async function gatherTestFacts(
  repo: Repository,
  bench: TestBench,
  change: Change,
  specs: SpecSet,
  gates: readonly GateName[],
): Promise<TestFacts | ForgeError> {
  try {
    const setups = await chooseTestSetups(change);
    const sources = await TestSources.read(change, pathClassifier(change.policy), specs.judged.length > 0);
    const checkPlan = gates.includes('done') ? await planChecks(change.baseFiles, change.policy) : undefined;
    const changedLines = await readChangedLines(repo, change);
    const results = await runChangeTests(bench, change, setups, sources);
    const checks = checkPlan === undefined ? [] : await bench.check(change.head, checkPlan, change.policy.test);
    const tests = specs.judged.length > 0 ? (results.runs[0]?.report?.tests ?? []) : [];
    const run = results.runs[0] as TestRun;
    const suite = await readHeadSuite(change, (setups.base ?? setups.own) as TestSetup, run);
    const mutation =
      gates.includes('mutation') && run.exitCode === 0
        ? await runMutation(repo, bench, { change, suite, provenByReplay: false })
        : undefined;
    return {
      change,
      specs,
      results,
      checks,
      changedLines,
      mutation,
      trace: await traceCriteria(specs, tests, sources),
    };
  } catch (error) {
    if (error instanceof ForgeError) return error;
    throw error;
  }
}

function policyAsksStrict({ policy, commits }: Change, author: string = ''): boolean {
  const agents = new Set(policy.strict.agents.map((agent) => agent.toLowerCase()));
  const names = commits.flatMap((commit) => [commit.author.email, ...commit.coAuthors]).flatMap(namesOf);
  return policy.strict.always || [author.toLowerCase(), ...names].some((name) => agents.has(name));
}

function resultOf(gate: GateName, answer: Judgement | ForgeError | undefined, grading: Grading): GateResult {
  if (answer === undefined) return { gate, status: 'skip', summary: 'the policy turns it off', findings: [] };
  if (answer instanceof ForgeError) return { gate, status: 'error', summary: answer.message, findings: [] };
  return grade(gate, answer, grading);
}

function listNotChecked(answers: ReadonlyMap<GateName, Judgement | ForgeError>, holdsRun: boolean): string[] {
  const unasked = GATE_NAMES.filter((name) => !answers.has(name));
  return [
    ...(unasked.length > 0 ? [`Gates that did not run: ${unasked.join(', ')}.`] : []),
    ...[...answers.values()].flatMap((answer) => (answer instanceof ForgeError ? [] : (answer.notChecked ?? []))),
    'Whether existing tests were weakened or removed, and whether the tests would notice wrong code.',
    holdsRun
      ? 'The RED results: they are read from the ledger, not run again. A signature proves who saw a result, not that the code is right.'
      : 'Whether new tests fail without the change.',
  ];
}
