import { sameKey } from '../ledger/keys.js';
import type { Policy } from '../policy/schema.js';
import type { Case } from './definition.js';
import { type DecisionBody, type Entry, isSignedDecision } from './records.js';

export const STATES = [
  'trusted',
  'in-review',
  'candidate',
  'superseded',
  'quarantined',
  'rejected',
  'revoked',
] as const;
export type State = (typeof STATES)[number];
export type Rules = Pick<Policy, 'capabilities' | 'keys'>;

export type Version = Entry<'version'> & {
  /** Its place among the versions. Merging two branches can change this, and never the id. */
  number: number;
  state: State;
  /** Whether it was ever the trusted one, so that it can be rolled back to. */
  wasTrusted: boolean;
};

export interface Capability {
  name: string;
  entries: Entry[];
  versions: Version[];
  /** The only version that answers, and then only once its proofs have been run again. */
  trusted?: Version;
  /** The quarantines that nobody has dismissed. */
  quarantines: Entry<'quarantine'>[];
  rejections: Entry<'reject'>[];
  /** The quarantines' cases, which a new version must pass. */
  reported: Case[];
  /** Decisions that do not count, by id, and why. */
  ignored: ReadonlyMap<string, string>;
}

/** The state of a capability is never stored. It follows from its records and the policy. */
export function foldHistory(name: string, unordered: readonly Entry[], rules: Rules): Capability {
  const entries = unordered.toSorted((a, b) => a.position - b.position || (a.id < b.id ? -1 : 1));
  const ignored = new Map<string, string>();
  const [once, dismissed] = [new Set<string>(), new Set<string>()];
  const fit = new Set<string>();
  let current: string | undefined;
  for (const entry of entries) {
    if (entry.kind === 'version') {
      if (entry.problems !== undefined || entry.challenger === undefined) continue;
      fit.add(entry.id);
      if (entry.origin !== 'import' && rules.capabilities.approvers.length === 0) current = entry.id;
    } else if (entry.kind !== 'quarantine') {
      const why = whyIgnored(entry, rules);
      if (why !== undefined) ignored.set(entry.id, why);
      else if (entry.kind === 'dismiss') dismissed.add(entry.of);
      else if (entry.kind !== 'reject' && fit.has(entry.of)) current = entry.of;
    }
    if (current !== undefined) once.add(current);
  }

  const quarantines = entries.filter(
    (entry): entry is Entry<'quarantine'> => entry.kind === 'quarantine' && !dismissed.has(entry.id),
  );
  const rejections = entries.filter(
    (entry): entry is Entry<'reject'> => entry.kind === 'reject' && !dismissed.has(entry.id) && !ignored.has(entry.id),
  );
  const written = entries.filter((entry): entry is Entry<'version'> => entry.kind === 'version');
  const stateOf = (version: Entry<'version'>): State => {
    const { id, problems, imported } = version;
    if (problems !== undefined || rejections.some(({ of }) => of === id)) return 'rejected';
    if (imported !== undefined && whyRevoked(imported, rules) !== undefined) return 'revoked';
    if (quarantines.some(({ of }) => of.includes(id))) return 'quarantined';
    if (id === current) return 'trusted';
    const isOvertaken = written.some(
      (later) => later.position > version.position && fit.has(later.id) && (once.has(later.id) || !fit.has(id)),
    );
    if (once.has(id) || isOvertaken) return 'superseded';
    return fit.has(id) ? 'in-review' : 'candidate';
  };
  const versions = written.map((version, index) => ({
    ...version,
    number: index + 1,
    state: stateOf(version),
    wasTrusted: once.has(version.id),
  }));
  const trusted = versions.find(({ state }) => state === 'trusted');
  return {
    name,
    entries,
    versions,
    trusted,
    quarantines,
    rejections,
    reported: quarantines.flatMap((each) => each.case ?? []),
    ignored,
  };
}

/** The version that says most about the capability: the one that answers, or else the latest that is not past. */
export function leadingVersion({ trusted, versions }: Capability): Version | undefined {
  const latest = (...states: State[]): Version | undefined => versions.findLast(({ state }) => states.includes(state));
  return trusted ?? latest('in-review', 'candidate', 'quarantined', 'revoked') ?? versions.at(-1);
}

/** A report binds every version. A failed challenge says nothing of earlier ones, which may have promised less. */
export function casesBinding({ quarantines }: Capability, { position }: Version): Case[] {
  return quarantines.flatMap((each) =>
    each.case && (each.case.kind === 'reported' || each.position < position) ? [each.case] : [],
  );
}

function whyIgnored(decision: Entry<DecisionBody['kind']>, rules: Rules): string | undefined {
  if (!isSignedDecision(decision)) return 'its signature does not hold';
  // It only takes trust away, so it outlasts its signer's standing.
  return decision.kind === 'reject' ? undefined : whyNoApprover(decision.signature.key, rules, { isNew: false });
}

/** As with a ledger, what a retired key has decided stands, and it decides nothing new. */
export function whyNoApprover(
  key: string,
  { capabilities: { approvers }, keys }: Rules,
  { isNew }: { isNew: boolean },
): string | undefined {
  const listed = keys.filter((each) => sameKey(each.key, key));
  const ended = listed.find(({ status }) => status === 'revoked' || (isNew && status === 'retired'));
  if (ended !== undefined) return `its key is ${ended.status}`;
  if (approvers.length === 0 || listed.some(({ name = '' }) => approvers.includes(name))) return undefined;
  return `its key is not that of ${approvers.join(' or ')}`;
}

export function whyRevoked({ signer, id }: { signer: string; id: string }, rules: Rules): string | undefined {
  if (rules.capabilities.revoked.some((prefix) => id.startsWith(prefix))) return 'the policy revokes this package';
  const isRevoked = [...rules.capabilities.signers, ...rules.keys].some(
    ({ key, status }) => status === 'revoked' && sameKey(key, signer),
  );
  return isRevoked ? "the policy revokes its signer's key" : undefined;
}

export function labelOf({ name, number }: Version): string {
  return `${name} v${number}`;
}
