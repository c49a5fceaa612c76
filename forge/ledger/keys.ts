import { createHash, createPrivateKey, createPublicKey, hkdfSync, type KeyObject, sign, verify } from 'node:crypto';
import { ForgeError } from '../model/errors.js';
import type { Role } from '../model/roles.js';

export interface Signer {
  /** Base64 of the DER SubjectPublicKeyInfo: the body of a PEM file, and what the policy lists. */
  readonly publicKey: string;
  sign(data: Buffer): Buffer;
}

export interface Keyring {
  /** An operator has a key for each role, and the policy must list them. A person has one key for all. */
  readonly kind: 'operator' | 'personal';
  signer(role: Role): Signer;
}

const MIN_SECRET_LENGTH = 32;
/** The DER bytes that stand before a 32-byte Ed25519 seed in a PKCS #8 key (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** Derives every role's key from one secret, so that an operator has only one thing to keep. */
export function operatorKeyring(secret: string): Keyring {
  // A secret read from a file usually ends in a newline, and must give the same keys as one that was pasted.
  const material = secret.trim();
  if (material.length < MIN_SECRET_LENGTH) {
    throw new ForgeError(
      `FORGEGATE_SECRET has ${material.length} characters and needs at least ${MIN_SECRET_LENGTH}.`,
      'Use the secret that `forgegate init` made, or make one with `openssl rand -hex 32`.',
    );
  }
  return {
    kind: 'operator',
    signer(role: Role): Signer {
      const seed = Buffer.from(hkdfSync('sha256', material, 'forgegate/keys/v1', role, 32));
      return signerOf(createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: 'der', type: 'pkcs8' }));
    },
  };
}

export function personalKeyring(privateKey: KeyObject): Keyring {
  const signer = signerOf(privateKey);
  return { kind: 'personal', signer: () => signer };
}

function signerOf(privateKey: KeyObject): Signer {
  return {
    publicKey: createPublicKey(privateKey).export({ format: 'der', type: 'spki' }).toString('base64'),
    sign: (data) => sign(null, data, privateKey),
  };
}

export function verifySignature(publicKey: string, data: Buffer, signature: Buffer): boolean {
  try {
    const key = createPublicKey({ key: Buffer.from(publicKey, 'base64'), format: 'der', type: 'spki' });
    return key.asymmetricKeyType === 'ed25519' && verify(null, data, key, signature);
  } catch {
    return false;
  }
}

/** Base64 can spell the same bytes in more than one way, and a revoked key must not come back under another. */
export function sameKey(a: string, b: string): boolean {
  return Buffer.from(a, 'base64').equals(Buffer.from(b, 'base64'));
}

/** The key's OpenSSH fingerprint. cosign skips a signature whose `keyid` is anything else. */
export function fingerprint(publicKey: string): string {
  const field = (bytes: Buffer): Buffer => Buffer.concat([Buffer.from([0, 0, 0, bytes.length]), bytes]);
  const raw = Buffer.from(publicKey, 'base64').subarray(-32);
  const digest = createHash('sha256')
    .update(field(Buffer.from('ssh-ed25519')))
    .update(field(raw));
  return `SHA256:${digest.digest('base64').replace(/=+$/, '')}`;
}
