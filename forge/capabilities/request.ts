import { sha256Hex } from '../ledger/envelope.js';
import { ForgeError } from '../model/errors.js';
import { type Author, admit } from './admit.js';
import { type Example, intentSchema } from './definition.js';
import { shippedCapabilities } from './drafts.js';
import { type Capability, labelOf, leadingVersion, type Version } from './history.js';
import { IntentIndex, intentKey } from './intents.js';
import { canonical, describeIssues, shown } from './json.js';
import type { Library } from './library.js';
import { callCapability, meets } from './prove.js';
import { personalDataIn, refuseSensitive, secretsIn } from './sensitive.js';
import { type CapabilitySummary, summaryOf, viewAll } from './view.js';

export interface Request {
  /** What it should do, or a capability's name. */
  intent: string;
  /** Left out, the capability is found or built, and not run. */
  payload?: unknown;
  /** For a new capability: cases that it must pass. */
  examples?: readonly Example[];
  /** Have one built although there are near misses. */
  isNew?: boolean;
}

export interface Order extends Pick<Request, 'intent' | 'payload'> {
  name: string;
  examples: readonly Example[];
}

/** Has roles write a capability, or challenge one. */
export interface Builder {
  build(library: Library, order: Order): Promise<Version>;
  challenge(library: Library, name: string): Promise<Version>;
}

export interface Requester extends Author {
  /** Asked only when a model is needed. It rejects with the reason when there is none. Left out, nothing is built. */
  builder?: () => Promise<Builder>;
  /** Nothing can be written, so a shipped capability cannot be taken in either. */
  isReadOnly?: boolean;
  signal?: AbortSignal;
}

export interface Answer {
  version: 1;
  /** Only `reused` and `built` are an answer. With `refused` and `stopped`, a trusted version ran and gave none. */
  outcome: 'reused' | 'built' | 'refused' | 'stopped' | 'offered' | 'missing' | Exclude<Version['state'], 'trusted'>;
  message: string;
  capability?: { name: string; number: number; id: string; state: Version['state'] } & Pick<
    CapabilitySummary,
    'input' | 'output'
  >;
  result?: unknown;
  /** Near misses. None of them was run. */
  offers?: CapabilitySummary[];
}

/** Finds a capability by intent, or has it built, and runs it. */
export async function request(library: Library, asked: Request, requester: Requester): Promise<Answer> {
  const parsed = intentSchema.safeParse(asked.intent);
  if (!parsed.success)
    throw new ForgeError(
      `The intent is not usable (${describeIssues(parsed.error)}).`,
      'Say in a few words what it should do.',
    );
  const [intent, { payload }] = [parsed.data, asked];
  const matches = (await library.matching(intent)).filter(({ versions }) => versions.length > 0);
  const trusted = matches.filter((each) => each.trusted !== undefined);
  if (trusted.length > 1)
    return offer(
      `More than one capability answers to "${intent}".`,
      await summaries(
        library,
        trusted.map(({ name }) => name),
      ),
    );
  const match = trusted[0] ?? matches[0];
  const examples = asked.examples ?? [];
  const known = match && (await answerFrom(library, match, payload, examples));
  const shipped = requester.isReadOnly
    ? undefined
    : match === undefined
      ? shippedIndex(library).exact(intent)[0]
      : correctedShipped(match);
  if (match && known && shipped === undefined && (requester.builder === undefined || !needsWork(known, match, asked)))
    return known;

  if (match === undefined && shipped === undefined) {
    const offers = asked.isNew ? [] : await nearMisses(library, intent, requester);
    if (offers.length > 0) return offer(`Nothing answers to exactly "${intent}".`, offers);
    if (requester.builder === undefined)
      return { version: 1, outcome: 'missing', message: `No capability answers to "${intent}".` };
  }
  const builder =
    shipped === undefined
      ? await requester.builder?.().catch((error: unknown) => noEngine(error, intent, known))
      : undefined;
  refuseSensitive('The request', [
    ...(await secretsIn([intent, examples], requester.secrets)),
    ...personalDataIn([intent, examples]),
  ]);
  const name = match?.name ?? shipped ?? (await nameFor(library, intent));
  const count = (found: readonly Capability[]): number => found.flatMap(({ versions }) => versions).length;
  return library.shelf.alone(
    name,
    async () => {
      // Another process may have done the work while this one waited.
      if (count(await library.matching(intent)) > count(matches))
        return request(library, asked, { ...requester, builder: undefined });
      const definition = shippedCapabilities().get(name);
      const made =
        builder === undefined && definition !== undefined
          ? admit(library, { name, origin: 'shipped', challenger: 'Forgegate', definition }, requester)
          : known?.outcome === 'candidate'
            ? builder?.challenge(library, name)
            : builder?.build(library, { name, intent, payload, examples });
      return answerWith((await made) as Version, payload, 'built');
    },
    requester.signal,
  );
}

/** What a person has turned down is not built again behind their back. */
function needsWork({ outcome }: Answer, { versions, rejections }: Capability, { isNew }: Request): boolean {
  const latest = versions.findLast(({ problems }) => problems === undefined);
  if (!isNew && rejections.some(({ of }) => of === latest?.id)) return false;
  return ['candidate', 'quarantined', 'rejected', 'revoked', 'superseded'].includes(outcome);
}

/** A later release may bring a mended copy of one that is quarantined here. It is tried once. */
function correctedShipped(capability: Capability): string | undefined {
  const leading = leadingVersion(capability);
  const shipped =
    leading?.origin === 'shipped' && leading.state === 'quarantined'
      ? shippedCapabilities().get(capability.name)
      : undefined;
  const isNew =
    shipped &&
    capability.versions.every(({ definition }) => canonical(definition.source) !== canonical(shipped.source));
  return isNew ? capability.name : undefined;
}

function noEngine(error: unknown, intent: string, known: Answer | undefined): never {
  if (!(error instanceof ForgeError)) throw error;
  throw new ForgeError(
    `${known?.message ?? `No capability answers to "${intent}".`} No engine is set up to do that work: ${error.message}`,
    `${error.fix} Or ${known?.outcome === 'candidate' ? 'have another agent or person challenge it' : 'submit a function of your own'}.`,
  );
}

async function answerFrom(
  library: Library,
  capability: Capability,
  payload: unknown,
  examples: readonly Example[],
): Promise<Answer | undefined> {
  const version = leadingVersion(capability);
  if (version === undefined) return undefined;
  const [doubt] = version.state === 'trusted' ? await library.doubts(capability, version) : [];
  for (const example of doubt === undefined && version.state === 'trusted' ? examples : []) {
    if (meets(await callCapability(version.definition, example.payload), example)) continue;
    const message = `${labelOf(version)} has this intent, and fails your example ${shown(example.payload)}. Report that case, or ask in other words.`;
    return { version: 1, outcome: 'offered', message, offers: await summaries(library, [version.name]) };
  }
  if (doubt === undefined) return answerWith(version, payload, 'reused');
  const answer = standingOf({ ...version, state: 'quarantined' });
  return { ...answer, message: `The proofs of ${labelOf(version)} do not hold here, so it was not run. ${doubt}` };
}

async function answerWith(version: Version, payload: unknown, how: 'reused' | 'built'): Promise<Answer> {
  const standing = standingOf(version);
  if (version.state !== 'trusted') return standing;
  const answer = { ...standing, outcome: how, message: `${how === 'built' ? 'Added' : 'Reused'} ${labelOf(version)}.` };
  if (payload === undefined) return answer;
  const result = await callCapability(version.definition, payload);
  if ('value' in result) return { ...answer, result: result.value };
  if ('threw' in result)
    return { ...answer, outcome: 'refused', message: `${labelOf(version)} refused the payload: ${result.threw}` };
  return { ...answer, outcome: 'stopped', message: `${labelOf(version)} was stopped: ${result.stopped}.` };
}

/** Where a version stands, and what comes next. */
export function standingOf(version: Version): Answer {
  const {
    name,
    number,
    id,
    state,
    problems = ['A person turned it down, so another is built only when a new one is asked for.'],
    definition,
  } = version;
  const next: Record<Version['state'], string> = {
    trusted: 'is trusted.',
    'in-review': `passed its proofs, and waits for a person: \`forgegate capabilities approve ${name} --reason TEXT\`.`,
    candidate: "passed its author's cases, and waits for adversarial ones from another role.",
    superseded: 'is out of use.',
    quarantined: 'is quarantined, and needs a repair, or a rollback if an earlier version holds.',
    rejected: `was rejected, and is kept as evidence. ${problems.slice(0, 5).join(' ')}`,
    revoked: 'came from a package that the policy revokes.',
  };
  const capability = { name, number, id, state, input: definition.input, output: definition.output };
  return {
    version: 1,
    outcome: state === 'trusted' ? 'built' : state,
    message: `${labelOf(version)} ${next[state]}`,
    capability,
  };
}

function offer(message: string, offers: CapabilitySummary[]): Answer {
  return {
    version: 1,
    outcome: 'offered',
    message: `${message} If one of these fits, ask for it by its name.`,
    offers,
  };
}

async function summaries(library: Library, names: readonly string[]): Promise<CapabilitySummary[]> {
  return (await viewAll(library, names)).map(summaryOf);
}

async function nearMisses(library: Library, intent: string, { isReadOnly }: Requester): Promise<CapabilitySummary[]> {
  const own = await summaries(library, await library.near(intent));
  const shipped = isReadOnly ? [] : shippedIndex(library).near(intent);
  return [
    ...own.filter(({ state }) => state === 'trusted' || state === 'in-review'),
    ...shippedSummaries(library).filter(({ name }) => shipped.includes(name)),
  ];
}

/** Those that the repository has not taken in. */
export function shippedSummaries(library: Library): CapabilitySummary[] {
  return [...shippedCapabilities()]
    .filter(([name]) => !library.has(name))
    .map(([name, { description, intents, input, output }]) => ({
      name,
      state: 'shipped',
      description,
      intents,
      input,
      output,
    }));
}

function shippedIndex(library: Library): IntentIndex {
  const index = new IntentIndex();
  for (const { name, intents } of shippedSummaries(library))
    for (const intent of [name, ...intents]) index.add(name, intent);
  return index;
}

/** The intent's own words where they say it all, so that two processes that build the same thing agree on its name. */
async function nameFor(library: Library, intent: string): Promise<string> {
  const key = intentKey(intent);
  const words = key.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  const isFree = !library.has(words) || (await library.matching(intent)).some(({ name }) => name === words);
  if (/^[a-z0-9 ]{1,56}$/.test(key) && isFree) return words;
  return `${words.slice(0, 48).replace(/^-|-$/g, '') || 'capability'}-${sha256Hex(key).slice(0, 6)}`;
}
