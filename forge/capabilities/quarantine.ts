import { ForgeError } from '../model/errors.js';
import { CAPABILITIES_FOLDER } from '../model/memory-folders.js';
import type { Author } from './admit.js';
import type { Example } from './definition.js';
import { type Capability, casesBinding, labelOf, leadingVersion, type State, type Version } from './history.js';
import { canonical } from './json.js';
import type { Library } from './library.js';
import { callCapability, describeResult, meets, outsideContract, prove } from './prove.js';
import { personalDataIn, refuseSensitive, secretsIn } from './sensitive.js';

/** The versions that answer, or that one decision could make answer. */
const LIVE: readonly State[] = ['trusted', 'in-review', 'candidate', 'superseded'];

export interface ReportResult {
  version: 1;
  outcome: 'quarantined' | 'not-reproduced' | 'known';
  message: string;
  /** The id of the quarantine. */
  report?: string;
}

/** Runs the reported case. Every version that gets it wrong is quarantined, and nothing is kept if none does. */
export async function report(library: Library, name: string, example: Example, author: Author): Promise<ReportResult> {
  refuseSensitive('The report', [...(await secretsIn(example, author.secrets)), ...personalDataIn(example)]);
  const capability = await library.require(name);
  const leading = leadingVersion(capability);
  if (leading === undefined || leading.state === 'rejected')
    throw new ForgeError(`No version of ${name} has been accepted.`, 'There is nothing to report.');
  const known = capability.quarantines.find(
    (each) => each.case && canonical(each.case.payload) === canonical(example.payload),
  );
  if (known?.case !== undefined) {
    const isSame = canonical(known.case.expect) === canonical(example.expect);
    if (isSame && known.case.kind === 'reported')
      return { version: 1, outcome: 'known', message: 'This case has been reported already.', report: known.id };
    if (!isSame)
      throw new ForgeError(
        'An earlier report expects another result for this payload, and no version could meet both.',
        `If that one is wrong, a person runs \`forgegate capabilities dismiss ${name} ${known.id.slice(0, 8)} --reason TEXT\`.`,
      );
  }
  const impossible = outsideContract(leading.definition, example);
  if (impossible !== undefined) throw new ForgeError(impossible, 'To change the contract, submit a new version.');
  const result = await callCapability(leading.definition, example.payload);
  if (meets(result, example))
    return {
      version: 1,
      outcome: 'not-reproduced',
      message: `${labelOf(leading)} gets that case right. Nothing was kept.`,
    };

  const of = [leading.id];
  for (const { id, state, definition } of capability.versions)
    if (id !== leading.id && LIVE.includes(state) && !meets(await callCapability(definition, example.payload), example))
      of.push(id);
  const reason = example.note ?? 'A wrong result was reproduced.';
  const { entry } = await library.append(name, (placement) => ({
    ...placement,
    kind: 'quarantine',
    by: author.by,
    of,
    reason,
    case: { ...example, kind: 'reported' },
  }));
  const message = `${labelOf(leading)} ${describeResult(result)}, and is quarantined. Every later version must pass this case.`;
  return { version: 1, outcome: 'quarantined', message, report: entry.id };
}

export interface Drift {
  version: 1;
  verdict: 'pass' | 'fail';
  versions: number;
  cases: number;
  drifted: { name: string; version?: number; problems: string[] }[];
}

/** Replays every kept proof. A version that no longer holds is quarantined. */
export async function drift(library: Library, by: string): Promise<Drift> {
  const found: Drift = { version: 1, verdict: 'pass', versions: 0, cases: 0, drifted: [] };
  for (const name of library.names()) {
    const capability = await library.require(name).catch((error: unknown) => {
      if (!(error instanceof ForgeError)) throw error;
      found.drifted.push({ name, problems: [error.message] });
    });
    for (const version of capability?.versions ?? []) {
      if (capability === undefined || version.problems !== undefined) continue;
      const problems = await replay(capability, version);
      found.versions += 1;
      found.cases += version.definition.cases.length;
      if (problems.length === 0) continue;
      found.drifted.push({ name, version: version.number, problems });
      if (!LIVE.includes(version.state)) continue;
      const reason = `Its proofs no longer hold. ${problems[0]}`;
      await library.append(name, (placement) => ({ ...placement, kind: 'quarantine', by, of: [version.id], reason }));
    }
  }
  if (found.versions === 0 && found.drifted.length === 0)
    throw new ForgeError(
      `There is nothing to replay: ${CAPABILITIES_FOLDER} holds no accepted version.`,
      'Check that this is the right checkout and branch. `forgegate capabilities list` shows what it has.',
    );
  return { ...found, verdict: found.drifted.length > 0 ? 'fail' : 'pass' };
}

/** A version that is out of use is held to its own cases only: the reported ones may be why it is. */
export async function replay(capability: Capability, version: Version): Promise<string[]> {
  const { state, definition, challenger } = version;
  const isInUse = state === 'trusted' || state === 'in-review';
  return (
    await prove(definition, isInUse ? casesBinding(capability, version) : [], {
      awaitsChallenge: challenger === undefined,
    })
  ).problems;
}
