import { createHash } from 'node:crypto';
import * as z from 'zod';
import { ForgeError } from '../model/errors.js';
import { fingerprint, type Signer, verifySignature } from './keys.js';
import { LINK_VERSION, type Predicate, type Statement, statementSchema } from './statement.js';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

/** One ledger line whose signature holds. That does not yet make its signer trusted. */
export interface Link {
  /** Of the payload, which the signature covers. */
  digest: string;
  subjects: Statement['subject'];
  predicate: Predicate;
}

const CHANGED = 'was changed after it was signed';

const envelopeSchema = z.strictObject({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: z.string(),
  signatures: z.tuple([z.strictObject({ keyid: z.string(), sig: z.string() })]),
});
const signerHint = z.object({ predicate: z.object({ signer: z.string(), version: z.number() }) });

export function sha256Hex(data: Buffer | string): string {
  return createHash('sha256').update(data).digest('hex');
}

/** The bytes that DSSE signs. */
export function preAuthEncoding(type: string, body: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);
}

/** A ledger line, without its newline. */
export function signStatement(statement: Statement, signer: Signer): string {
  const payload = Buffer.from(JSON.stringify(statementSchema.parse(statement)));
  const sig = signer.sign(preAuthEncoding(PAYLOAD_TYPE, payload)).toString('base64');
  const signatures = [{ keyid: fingerprint(signer.publicKey), sig }];
  return JSON.stringify({ payloadType: PAYLOAD_TYPE, payload: payload.toString('base64'), signatures });
}

/** The link on a line, or what is wrong with the line. */
export function openEnvelope(line: string): Link | string {
  const envelope = envelopeSchema.safeParse(parseJson(line));
  if (!envelope.success) return 'is not a DSSE envelope';
  const [{ keyid, sig }] = envelope.data.signatures;
  const payload = decodeBase64(envelope.data.payload);
  const signature = decodeBase64(sig);
  // No tree id covers the ledger, so the bytes that the signature leaves out are held to one spelling here.
  if (payload === undefined || signature === undefined || JSON.stringify(envelope.data) !== line) return CHANGED;
  const body = parseJson(payload.toString());
  const hint = signerHint.safeParse(body);
  if (!hint.success) return 'holds no Forgegate statement';

  const { signer, version } = hint.data.predicate;
  if (!verifySignature(signer, preAuthEncoding(PAYLOAD_TYPE, payload), signature)) return CHANGED;
  if (keyid !== fingerprint(signer)) return CHANGED;
  if (version > LINK_VERSION) {
    throw new ForgeError(
      `A ledger uses link format ${version}, and this release reads up to ${LINK_VERSION}.`,
      'Upgrade Forgegate.',
    );
  }
  const statement = statementSchema.safeParse(body);
  if (!statement.success) return `has a malformed statement (${statement.error.issues[0]?.path.join('.')})`;
  return { digest: sha256Hex(payload), subjects: statement.data.subject, predicate: statement.data.predicate };
}

export function ledgerLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

/** Takes both alphabets, as DSSE asks, but none of the stray characters that Node's decoder would skip. */
function decodeBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  const standard = bytes.toString('base64');
  return text === standard || text === standard.replaceAll('+', '-').replaceAll('/', '_') ? bytes : undefined;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
