import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { sha256Hex } from '../../forge/ledger/envelope.js';
import type { Database } from './session.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export interface Account {
  login: string;
  id: number;
}

/** With no `github`, it is the local operator's. */
export interface BrowserSession {
  github?: { account: Account; token: string };
}

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** A value that only the holder of `secret` can compute, and that says nothing of it. */
export function derive(secret: string, purpose: string): Buffer {
  return createHmac('sha256', secret).update(purpose).digest();
}

/** Gives the cookie's value. The database keeps only its digest, so a copy of the table opens no session and no token. */
export async function openSession(db: Database, { github }: BrowserSession, expiresAt: Date): Promise<string> {
  const secret = newSecret();
  const owned = github && {
    login: github.account.login,
    user_id: github.account.id,
    sealed_token: seal(github.token, secret),
  };
  await db
    .insertInto('sessions')
    .values({ digest: sha256Hex(secret), expires_at: expiresAt, ...owned })
    .execute();
  return secret;
}

export async function findSession(db: Database, secret: string): Promise<BrowserSession | undefined> {
  const row = await db
    .selectFrom('sessions')
    .selectAll()
    .where('digest', '=', sha256Hex(secret))
    .where('expires_at', '>', new Date())
    .executeTakeFirst();
  if (row === undefined) return undefined;
  if (row.login === null) return {};
  return {
    github: { account: { login: row.login, id: Number(row.user_id) }, token: unseal(row.sealed_token ?? '', secret) },
  };
}

export async function endSession(db: Database, secret: string): Promise<void> {
  await db.deleteFrom('sessions').where('digest', '=', sha256Hex(secret)).execute();
}

function seal(text: string, secret: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, derive(secret, 'token'), nonce);
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
}

function unseal(sealed: string, secret: string): string {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, derive(secret, 'token'), bytes.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
}
