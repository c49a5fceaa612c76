import { existsSync } from 'node:fs';
import { fingerprint, sameKey } from '../../forge/ledger/keys.js';
import { requireUsableKeys } from '../../forge/pipeline/baseline.js';
import { POLICY_PATH, type Policy } from '../../forge/policy/schema.js';
import { personalKeyFile, signingKeys } from '../key-files.js';
import { type Examined, pass, skip, warn } from './diagnosis.js';

export async function examineKeys(env: NodeJS.ProcessEnv, policy: Policy | undefined): Promise<Examined> {
  const path = personalKeyFile(env);
  // `signingKeys` would make the file.
  if (!env.FORGEGATE_SECRET && !existsSync(path)) {
    const summary = `You have no key yet. Your first run makes ${path}, and is shown as self-attested.`;
    const fix = `For verified runs, set FORGEGATE_SECRET, or list that key in ${POLICY_PATH} with \`forgegate init --personal\`.`;
    return { says: [warn(summary, fix)] };
  }
  const keyring = await signingKeys(env);
  if (policy === undefined)
    return { says: [skip('The keys can be read, but there is no policy to hold them against.')] };
  requireUsableKeys(keyring, policy);
  if (keyring.kind === 'operator') return { says: [pass("The policy lists FORGEGATE_SECRET's key for every role.")] };

  const { publicKey } = keyring.signer('controller');
  const yours = `your personal key, ${fingerprint(publicKey)}`;
  if (policy.keys.some(({ key }) => sameKey(key, publicKey))) return { says: [pass(`The policy lists ${yours}.`)] };
  const fix = `For verified runs, add \`{ role: any, key: ${publicKey} }\` to \`keys\` in ${POLICY_PATH}.`;
  return { says: [warn(`The policy does not list ${yours}, so your runs are shown as self-attested.`, fix)] };
}
