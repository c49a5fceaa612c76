import { type Signer, sameKey } from '../ledger/keys.js';
import { ForgeError } from '../model/errors.js';
import { listSome } from '../model/words.js';
import { POLICY_PATH } from '../policy/schema.js';
import type { Author } from './admit.js';
import { type Capability, labelOf, type Version, whyNoApprover } from './history.js';
import type { Library } from './library.js';
import { type DecisionBody, signDecision } from './records.js';
import { refuseSensitive, secretsIn } from './sensitive.js';

export interface Decision {
  kind: DecisionBody['kind'];
  name: string;
  /** A version's number or id, or for `dismiss` the id of a quarantine or a rejection. Left out where only one can be meant. */
  target?: string;
  reason: string;
}

type Choice = [fits: (version: Version) => boolean, what: string];

const CHOICES: Record<Exclude<Decision['kind'], 'dismiss'>, Choice> = {
  approve: [({ state }) => state === 'in-review', 'is in review'],
  reject: [({ state }) => ['in-review', 'candidate', 'trusted'].includes(state), 'is trusted or waiting'],
  rollback: [
    ({ state, wasTrusted }) => state === 'superseded' && wasTrusted,
    'was trusted before and is not quarantined',
  ],
};

/** A person's decision, signed with their key. */
export async function decide(
  library: Library,
  { kind, name, target, reason: given }: Decision,
  { signer, ...author }: Author & { signer: Signer },
): Promise<Capability> {
  const [capability, reason] = [await library.require(name), given.trim()];
  if (reason === '') throw new ForgeError(`To ${kind} takes a reason.`, 'Give one with --reason.');
  refuseSensitive('The reason', await secretsIn(reason, author.secrets));
  const refusal = whyNoApprover(signer.publicKey, library.rules, { isNew: true });
  if (refusal !== undefined)
    throw new ForgeError(
      `This decision would not count: ${refusal}.`,
      `Ask an approver. Or, on the base branch, list \`{ role: any, name: NAME, key: "${signer.publicKey}" }\` under \`keys\` in ${POLICY_PATH}, and NAME under \`capabilities.approvers\`.`,
    );

  const of = kind === 'dismiss' ? chooseDismissed(capability, target) : chooseVersion(capability, target, kind).id;
  const gaining = kind === 'reject' ? undefined : capability.versions.find(({ id }) => id === of);
  const doubts = gaining === undefined ? [] : await library.doubts(capability, gaining);
  if (gaining !== undefined && doubts.length > 0)
    throw new ForgeError(`The proofs of ${labelOf(gaining)} do not hold. ${doubts[0]}`, 'It needs a new version.');
  const by = library.rules.keys.find(({ key }) => sameKey(key, signer.publicKey))?.name ?? author.by;
  return (await library.append(name, (placement) => signDecision({ ...placement, kind, by, of, reason }, signer)))
    .capability;
}

function isNamed({ id, number }: Version, target: string): boolean {
  return target.replace(/^v/, '') === String(number) || (target.length >= 6 && id.startsWith(target));
}

function chooseVersion(capability: Capability, target: string | undefined, kind: keyof typeof CHOICES): Version {
  const { name, versions, trusted } = capability;
  const [fits, what] = CHOICES[kind];
  const fitting = versions.filter((version) => fits(version) && (target === undefined || isNamed(version, target)));
  const isEarlier = ({ number }: Version): boolean => number < (trusted?.number ?? Number.POSITIVE_INFINITY);
  const chosen = kind === 'rollback' && target === undefined ? fitting.filter(isEarlier).slice(-1) : fitting;
  if (chosen.length === 1) return chosen[0] as Version;
  if (chosen.length > 1)
    throw new ForgeError(
      `More than one version of ${name} ${what}.`,
      `Name one of ${listSome(chosen.map(({ number }) => `v${number}`))}.`,
    );
  throw new ForgeError(
    `${name} has no version ${target === undefined ? '' : `${target} `}that ${what}.`,
    `\`forgegate capabilities show ${name}\` lists its versions.`,
  );
}

function chooseDismissed({ name, quarantines, rejections }: Capability, target: string | undefined): string {
  const ids = [...quarantines, ...rejections].map(({ id }) => id);
  const chosen = ids.filter((id) => target === undefined || (target.length >= 6 && id.startsWith(target)));
  if (chosen.length === 1) return chosen[0] as string;
  if (ids.length === 0) throw new ForgeError(`${name} has no quarantine or rejection.`, 'There is nothing to dismiss.');
  throw new ForgeError(
    `${name} has ${target === undefined ? 'more than one quarantine or rejection' : `no quarantine or rejection ${target}`}.`,
    `Name one of ${listSome(ids.map((id) => id.slice(0, 8)))}.`,
  );
}
