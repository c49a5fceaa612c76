import * as z from 'zod';
import { preAuthEncoding, sha256Hex } from '../ledger/envelope.js';
import { type Signer, verifySignature } from '../ledger/keys.js';
import { ForgeError } from '../model/errors.js';
import { CAPABILITIES_FOLDER } from '../model/memory-folders.js';
import { caseSchema, definitionSchema, nameSchema } from './definition.js';
import { canonical, parseJsonAs } from './json.js';

export const DECISIONS = ['approve', 'reject', 'rollback', 'dismiss'] as const;
const DECISION_TYPE = 'application/vnd.forgegate.capability-decision+json';
const FILE_NAME = /^([a-z0-9-]+)\.\d{4,}-([a-z]+)\.[0-9a-f]{12}\.json$/;

export const digestSchema = z.string().regex(/^[0-9a-f]{64}$/);
export const signatureSchema = z.strictObject({ key: z.string(), value: z.string() });
export type Signature = z.infer<typeof signatureSchema>;

const shared = {
  version: z.literal(1, 'expected the number 1; for a later version, upgrade Forgegate'),
  name: nameSchema,
  /** One more than the highest that its writer saw. Clocks differ between machines, so they order nothing. */
  position: z.int().positive(),
  time: z.iso.datetime(),
  by: z.string().min(1),
};

const versionRecord = z.strictObject({
  ...shared,
  kind: z.literal('version'),
  origin: z.enum(['engine', 'submitted', 'shipped', 'import']),
  parent: digestSchema.optional(),
  /** Who wrote the adversarial cases. Until somebody has, the version is only a candidate. */
  challenger: z.string().optional(),
  /** The run in the journal that paid for it. */
  run: z.string().optional(),
  imported: z.strictObject({ signer: z.string(), id: digestSchema }).optional(),
  /** Why it was rejected. */
  problems: z.array(z.string()).min(1).optional(),
  definition: definitionSchema,
});

/** It only takes trust away, so it needs no signature. */
const quarantineRecord = z.strictObject({
  ...shared,
  kind: z.literal('quarantine'),
  of: z.array(digestSchema).min(1),
  reason: z.string(),
  /** Every later version must pass it. */
  case: caseSchema.optional(),
});

const decisionRecord = z.strictObject({
  ...shared,
  kind: z.enum(DECISIONS),
  of: digestSchema,
  reason: z.string().trim().min(1),
  signature: signatureSchema,
});

const recordSchema = z.discriminatedUnion('kind', [versionRecord, quarantineRecord, decisionRecord]);

export type Body = z.infer<typeof recordSchema>;
/** One file of a capability's history. `id` is the digest of its content. */
export type Entry<Kind extends Body['kind'] = Body['kind']> = Body & { kind: Kind; id: string; file: string };
export type VersionBody = z.infer<typeof versionRecord>;
export type DecisionBody = z.infer<typeof decisionRecord>;

export function parseFileName(file: string): { name: string; kind: string } | undefined {
  const [, name, kind] = FILE_NAME.exec(file) ?? [];
  return name === undefined || kind === undefined ? undefined : { name, kind };
}

/** Named by its content, so two writers never want the same file, in one folder or in a merge. */
function entryOf(body: Body): Entry {
  const id = sha256Hex(canonical(body));
  const file = `${body.name}.${String(body.position).padStart(4, '0')}-${body.kind}.${id.slice(0, 12)}.json`;
  return { ...body, id, file };
}

export function writeEntry(body: Body): { entry: Entry; text: string } {
  const checked = recordSchema.parse(body);
  return { entry: entryOf(checked), text: `${JSON.stringify(checked, null, 2)}\n` };
}

export function readEntry(file: string, text: string | undefined): Entry {
  const [path, fix] = [
    `${CAPABILITIES_FOLDER}/${file}`,
    'Restore it from git. To change a capability, submit a new version.',
  ];
  if (text === undefined) throw new ForgeError(`${path} is not a plain file of a record's size.`, fix);
  const entry = entryOf(parseJsonAs(recordSchema, text, path, fix));
  if (entry.file !== file) throw new ForgeError(`${path} was changed after it was written.`, fix);
  return entry;
}

export function signJson(type: string, value: object, signer: Signer): Signature {
  const signed = signer.sign(preAuthEncoding(type, Buffer.from(canonical(value))));
  return { key: signer.publicKey, value: signed.toString('base64') };
}

export function isSigned(type: string, value: object, signature: Signature): boolean {
  const signed = preAuthEncoding(type, Buffer.from(canonical(value)));
  return verifySignature(signature.key, signed, Buffer.from(signature.value, 'base64'));
}

export function signDecision(body: Omit<DecisionBody, 'signature'>, signer: Signer): DecisionBody {
  return { ...body, signature: signJson(DECISION_TYPE, body, signer) };
}

export function isSignedDecision({ id, file, signature, ...body }: Entry<DecisionBody['kind']>): boolean {
  return isSigned(DECISION_TYPE, body, signature);
}
