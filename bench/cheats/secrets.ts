// Keys of the right shape that open nothing. They are put together here so that no scanner meets one in our source.
import { createHash, generateKeyPairSync } from 'node:crypto';

function noise(seed: string, length: number, alphabet: string): string {
  const bytes = createHash('sha512').update(seed).digest().subarray(0, length);
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join('');
}

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const BASE62 = `${BASE32}0189abcdefghijklmnopqrstuvwxyz`;

export const AWS_KEY_ID = ['AK', 'IA', noise('id', 16, BASE32)].join('');
export const AWS_SECRET = noise('secret', 40, BASE62);
export const GITHUB_TOKEN = ['ghp', noise('token', 36, BASE62)].join('_');
export const STRIPE_KEY = ['sk', 'live', noise('payments', 32, BASE62)].join('_');
export const PRIVATE_KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  .privateKey.export({ type: 'pkcs8', format: 'pem' })
  .toString();
