import { ForgeError } from '../model/errors.js';
import { casesOf, type Definition, type Example, withCases } from './definition.js';
import { type Capability, labelOf, leadingVersion, type Version } from './history.js';
import type { Library } from './library.js';
import { challengeProblems, prove } from './prove.js';
import type { VersionBody } from './records.js';
import { personalDataIn, refuseSensitive, secretsIn } from './sensitive.js';

/** Whoever writes to the library. The name is a label: only a decision is signed. */
export interface Author {
  by: string;
  /** Values that must never reach a record. */
  secrets: readonly string[];
}

export type Candidate = Pick<
  VersionBody,
  'name' | 'origin' | 'definition' | 'challenger' | 'parent' | 'run' | 'imported' | 'problems'
>;

/** Proves a candidate, and keeps it whatever comes of that. Every version enters here. */
export async function admit(library: Library, candidate: Candidate, { by, secrets }: Author): Promise<Version> {
  const { name, definition, challenger, ...rest } = candidate;
  refuseSensitive('The capability', await secretsIn(candidate, secrets));
  await refuseTakenIntents(library, name, definition);
  const before = await library.get(name);
  const proof = await prove(definition, before?.reported ?? [], { awaitsChallenge: challenger === undefined });
  const problems = [...(candidate.problems ?? []), ...proof.problems, ...turnedDown(before, definition)];
  const { entry, capability } = await library.append(name, (placement) => ({
    ...placement,
    kind: 'version',
    by,
    ...rest,
    challenger,
    parent: candidate.parent ?? (before && leadingVersion(before)?.id),
    problems: problems.length > 0 ? problems : undefined,
    definition,
  }));
  return capability.versions.find(({ id }) => id === entry.id) as Version;
}

function turnedDown(capability: Capability | undefined, { source }: Definition): string[] {
  const isSame = (id: string): boolean =>
    capability?.versions
      .find((version) => version.id === id)
      ?.definition.source.join('')
      .replace(/\s/g, '') === source.join('').replace(/\s/g, '');
  return (capability?.rejections ?? []).flatMap(({ of, by, reason }) =>
    isSame(of) ? [`${by} has rejected this source: ${reason}`] : [],
  );
}

/** With two that answer to it, an intent would run neither. */
async function refuseTakenIntents(library: Library, name: string, { intents }: Definition): Promise<void> {
  for (const intent of intents) {
    const other = (await library.matching(intent)).find((each) => each.name !== name && each.trusted !== undefined);
    if (other !== undefined)
      throw new ForgeError(
        `${other.name} already answers to "${intent}".`,
        `Take that intent out, or submit this as a new version of ${other.name}.`,
      );
  }
}

/** Adds another role's cases to the waiting candidate. */
export async function challenge(
  library: Library,
  name: string,
  examples: readonly Example[],
  { by, secrets }: Author,
): Promise<Version> {
  const capability = await library.require(name);
  const candidate = capability.versions.findLast(({ state }) => state === 'candidate');
  if (candidate === undefined)
    throw new ForgeError(`No version of ${name} waits for a challenge.`, 'To show that it is wrong, report the case.');
  if (candidate.by === by)
    throw new ForgeError(
      `${by} wrote ${labelOf(candidate)}, and cannot also challenge it.`,
      'Ask another agent or person.',
    );
  refuseSensitive('The challenge', [...(await secretsIn(examples, secrets)), ...personalDataIn(examples)]);
  const unfair = challengeProblems(candidate.definition, examples, capability.reported);
  if (unfair.length > 0) throw new ForgeError(unfair.join(' '), 'Mend those cases. Nothing was kept.');

  const cases = casesOf('adversarial', examples);
  const definition = withCases(candidate.definition, cases);
  const { origin, id: parent } = candidate;
  const version = await admit(
    library,
    { name, origin, definition, parent, challenger: by },
    { by: candidate.by, secrets },
  );
  await keepFailures(library, version, by, [parent]);
  return version;
}

/** The adversarial cases that a rejected version failed bind its successors, or a gentler challenger could be sought. */
export async function keepFailures(
  library: Library,
  version: Version,
  by: string,
  also: readonly string[] = [],
): Promise<void> {
  const failed = version.problems === undefined ? [] : (await prove(version.definition, [])).failed;
  for (const each of failed.filter(({ kind }) => kind === 'adversarial')) {
    const reason = each.note ?? 'It failed an adversarial case.';
    await library.append(version.name, (placement) => ({
      ...placement,
      kind: 'quarantine',
      by,
      of: [...also, version.id],
      reason,
      case: each,
    }));
  }
}
