import { createPrivateKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Keyring, operatorKeyring, personalKeyring } from '../forge/ledger/keys.js';
import { ForgeError } from '../forge/model/errors.js';
import { userFolder } from '../forge/model/user-folders.js';
import { secretValues } from '../forge/sandbox/secrets.js';

/** Outside every repository, so that a key is never one `git add` from being published. */
function keyFile(env: NodeJS.ProcessEnv, name: string): string {
  return join(userFolder(env, 'XDG_CONFIG_HOME'), name);
}

export function personalKeyFile(env: NodeJS.ProcessEnv): string {
  return keyFile(env, 'personal-key.pem');
}

/** The file's text. It is made first if it is missing, and never replaced: a lost key orphans its runs. */
async function readOrCreate(path: string, create: () => string): Promise<string> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, create(), { flag: 'wx', mode: 0o600 }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
  return readFile(path, 'utf8');
}

export function newSecret(): string {
  return randomBytes(32).toString('hex');
}

/** The keys that `serve` will sign with, and where their secret is kept when it is not in the environment. */
export async function operatorKeys(env: NodeJS.ProcessEnv): Promise<{ keyring: Keyring; path?: string }> {
  if (env.FORGEGATE_SECRET) return { keyring: operatorKeyring(env.FORGEGATE_SECRET) };
  const path = keyFile(env, 'operator-secret');
  return { keyring: operatorKeyring(await readOrCreate(path, () => `${newSecret()}\n`)), path };
}

/** The operator's keys when their secret is given, and otherwise this person's own. */
export async function signingKeys(env: NodeJS.ProcessEnv): Promise<Keyring> {
  return env.FORGEGATE_SECRET ? operatorKeyring(env.FORGEGATE_SECRET) : personalKeys(env);
}

/** This person's own keys, even where an operator's secret is given. */
export async function personalKeys(env: NodeJS.ProcessEnv): Promise<Keyring> {
  const path = personalKeyFile(env);
  const pem = await readOrCreate(path, () =>
    generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' }).toString(),
  );
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return personalKeyring(key);
  } catch {
    // Reported below, without the parser's words: they may quote the file.
  }
  throw new ForgeError(`${path} is not an Ed25519 private key.`, 'Restore it, or move it away to get a new one.');
}

/** Every value that must stay out of what is committed or shown. */
export async function secretsOf(env: NodeJS.ProcessEnv): Promise<string[]> {
  return [...secretValues(env), ...(await keyFileSecrets(env))];
}

/** What the key files hold, for a run's list of secrets: without the sandbox its commands can read them. */
async function keyFileSecrets(env: NodeJS.ProcessEnv): Promise<string[]> {
  const texts = ['operator-secret', 'personal-key.pem'].map((name) =>
    readFile(keyFile(env, name), 'utf8').catch(() => ''),
  );
  // Every Ed25519 key file begins with the same bytes, so only the end of a line is secret.
  return (await Promise.all(texts)).flatMap((text) => text.match(/[\w+/=]{40}$/gm) ?? []);
}
