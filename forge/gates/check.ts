import { readWrittenPaths } from '../facts/authorship.js';
import type { TestBench } from '../facts/bench.js';
import { type Range, readChange } from '../facts/change.js';
import { readConduct } from '../facts/conduct/read.js';
import { type LedgerContext, readLedgers } from '../facts/runs.js';
import { readSpecs } from '../facts/specs.js';
import { absentSubmodules } from '../facts/submodules.js';
import { withProjectIn } from '../facts/subproject.js';
import { readEditDigests } from '../git/edit-digests.js';
import type { Repository } from '../git/repository.js';
import { ForgeError } from '../model/errors.js';
import { CAPABILITIES_FOLDER, fileIn } from '../model/memory-folders.js';
import { GATE_NAMES, type GateName } from '../model/rules.js';
import { testKey } from '../model/tests.js';
import type { GateResult, Verdict } from '../model/verdict.js';
import { POLICY_PATH } from '../policy/schema.js';
import { criteriaEvidence, runEvidence } from './evidence.js';
import { type GitFacts, type Judgement, joinJudgements } from './gate.js';
import { gatherTestFacts } from './gather.js';
import { type Grading, grade, namesObjects, type Waiver } from './grade.js';
import { GATES } from './registry.js';
import { type Authors, policyAsksStrict } from './strictness.js';
import { doubtOldFailures, submodulesNotChecked } from './submodules.js';
import { nothingToTrace } from './trace.js';

export interface CheckRequest extends Range, LedgerContext, Authors, Pick<GitFacts, 'branch' | 'verifying'> {
  strict?: boolean;
  /** Left out, all of them. */
  gates?: readonly GateName[];
  waivers?: readonly Waiver[];
  /** A fork's branches can have any name, so none of them is trusted. */
  fromFork?: boolean;
  defaultBranch?: string;
  /** The folder of the project to test, from the repository's root, for a policy that does not say. */
  project?: string;
  /** Commands by name that `done` runs beside the policy's checks. They cannot take one's place. */
  addedChecks?: Readonly<Record<string, string>>;
}

/** Judges a change. Throws a ForgeError when no gate can be asked at all. */
export async function check(repo: Repository, bench: TestBench, request: CheckRequest): Promise<Verdict> {
  return (await prepareCheck(repo, request))(bench);
}

/** Decides all that needs no test, and gives the rest of the check: the part that runs the change's code. */
export async function prepareCheck(
  repo: Repository,
  request: CheckRequest,
): Promise<(bench: TestBench) => Promise<Verdict>> {
  const change = withProjectIn(request.project, await readChange(repo, request));
  const asked = GATE_NAMES.filter((name) => request.gates?.includes(name) ?? true);
  const active = asked.filter((name) => change.policy.gates[name] !== 'off');
  if (active.length === 0) {
    throw new ForgeError(
      `${POLICY_PATH} turns off every gate that was asked for, and checking nothing is no pass.`,
      'Turn one on.',
    );
  }
  if (request.addedChecks !== undefined && !active.includes('done'))
    throw new ForgeError(
      'Added checks are run by the gate `done`, which is not asked or is turned off.',
      'Ask for it too.',
    );
  const trusted = request.fromFork ? [] : [request.defaultBranch, ...change.policy.trustedBranches];
  const isRelease = request.branch !== undefined && trusted.includes(request.branch);
  const ledgers = await readLedgers(repo, change, { ...request, allowSquashed: request.allowSquashed || isRelease });
  const specs = await readSpecs(
    change.headFiles,
    active.includes('trace') ? change.files.map(({ path }) => path) : [],
    change.mergeBaseFiles,
  );
  const writtenPaths = await readWrittenPaths(repo, change);
  const answers = new Map<GateName, Judgement>();

  // The change's code runs as our own user, and could alter what is on disk. All that needs no test is decided first.
  const conduct = active.includes('integrity') ? await readConduct(change) : [];
  const capabilities =
    active.includes('done') && change.files.some(({ path }) => fileIn(CAPABILITIES_FOLDER, path) !== undefined)
      ? await (await import('../capabilities/changed.js')).reproveChanged(change)
      : undefined;
  const gitFacts = {
    change,
    ledgers,
    writtenPaths,
    conduct,
    capabilities,
    branch: request.branch,
    verifying: request.verifying,
  };
  for (const name of active) {
    const judgement = GATES[name].fromGit?.(gitFacts);
    if (judgement !== undefined) answers.set(name, judgement);
  }
  const noSpec = active.includes('trace') && specs.judged.length === 0;
  if (noSpec) answers.set('trace', nothingToTrace(specs));
  const waiting = active.filter((name) => GATES[name].fromTests !== undefined && !(name === 'trace' && noSpec));
  const absent = waiting.length > 0 ? absentSubmodules(repo, change) : [];
  return async (bench) => {
    const gathering = { repo, bench, known: gitFacts, specs, gates: waiting, addedChecks: request.addedChecks };
    const facts = waiting.length > 0 ? await gatherTestFacts(gathering).catch(orUndecided) : undefined;
    const undecided = facts instanceof ForgeError ? facts : facts && doubtOldFailures(absent, facts);
    const tested = facts instanceof ForgeError ? undefined : facts;
    for (const name of waiting) {
      const [first, second] = [answers.get(name), tested && GATES[name].fromTests?.(tested)];
      if (second !== undefined) answers.set(name, first === undefined ? second : joinJudgements([first, second]));
    }

    const strict = request.strict === true || ledgers.runs.length > 0 || policyAsksStrict(change, request);
    const needsEdits = [...answers.values()].some(({ problems }) => problems.some(namesObjects));
    const edits = needsEdits ? await readEditDigests(repo, change.mergeBase, change.head) : undefined;
    const grading = { policy: change.policy, strict, waivers: request.waivers ?? [], edits };
    const gates = asked.map((name) =>
      resultOf(name, answers.get(name), waiting.includes(name) ? undecided : undefined, grading),
    );
    const failed = gates.some(({ status }) => status === 'fail');
    return {
      version: 1,
      verdict: failed ? 'fail' : undecided ? 'error' : 'pass',
      strict,
      gates,
      evidence: {
        commands: [...(tested?.results.runs ?? []), ...(tested?.checks ?? [])].map(({ command }) => command),
        criteria: criteriaEvidence(tested?.trace.proofs ?? [], ledgers.runs),
        runs: active.includes('attestation') ? ledgers.runs.map(runEvidence) : [],
        ...(tested?.results.flaky.length && { flaky: tested.results.flaky.map(testKey) }),
        notChecked: [
          ...submodulesNotChecked(absent, change),
          ...listNotChecked(active, answers, ledgers.runs.length > 0),
        ],
      },
      error: undecided && { message: undecided.message, fix: undecided.fix },
    };
  };
}

function orUndecided(error: unknown): ForgeError {
  if (error instanceof ForgeError) return error;
  throw error;
}

/** What git alone has shown still stands when the tests cannot be run. */
function resultOf(
  gate: GateName,
  answer: Judgement | undefined,
  error: ForgeError | undefined,
  grading: Grading,
): GateResult {
  const result = answer && grade(gate, answer, grading);
  if (error !== undefined && result?.status !== 'fail')
    return { gate, status: 'error', summary: error.message, findings: result?.findings ?? [] };
  return result ?? { gate, status: 'skip', summary: 'the policy turns it off', findings: [] };
}

function listNotChecked(
  active: readonly GateName[],
  answers: ReadonlyMap<GateName, Judgement>,
  holdsRun: boolean,
): string[] {
  const unasked = GATE_NAMES.filter((name) => !active.includes(name));
  return [
    ...(unasked.length > 0 ? [`Gates that did not run: ${unasked.join(', ')}.`] : []),
    ...[...answers.values()].flatMap(({ notChecked = [] }) => notChecked),
    holdsRun
      ? 'Whether the spec and the tests ask for the right thing. A signature proves who saw a result, not that the code is right.'
      : 'Whether the tests ask for the right thing.',
  ];
}
