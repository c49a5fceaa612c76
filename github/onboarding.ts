import { isSeq, parseDocument } from 'yaml';
import { chooseTestSetup } from '../forge/facts/test-setups.js';
import { fetchCommits, type Remote } from '../forge/git/remote.js';
import { Repository } from '../forge/git/repository.js';
import { readFiles } from '../forge/git/trees.js';
import { type Keyring, sameKey } from '../forge/ledger/keys.js';
import { asForgeError, ForgeError } from '../forge/model/errors.js';
import { ROLES } from '../forge/model/roles.js';
import { UnusableKeys } from '../forge/pipeline/refusals.js';
import { parsePolicy } from '../forge/policy/load.js';
import { POLICY_PATH } from '../forge/policy/schema.js';
import { explainFailure, NO_RETRY, type RepositoryClient, statusOf } from './client.js';
import { ensureBranch, hasBranch } from './ensure-branch.js';
import { onboardingText } from './onboarding-text.js';
import { readPolicyText } from './policy.js';
import { policyTemplate } from './templates.js';

const BRANCH = 'forgegate/set-up';
const TITLE = 'Set up Forgegate';

interface Offer {
  keyring: Keyring;
  /** The workflow's `uses:`. */
  action?: string;
  /** The issue whose run found the repository not set up. */
  askedIn?: number;
}

interface Survey {
  tip: string;
  /** The blob of the policy that is there. */
  policyBlob?: string;
  policy: string;
  label: string;
  tests: string | ForgeError;
}

/**
 * Opens the pull request that lists the App's keys, and gives its number. A repository gets it once, also when it is
 * closed unmerged, and not at all when it has the keys. Safe to call again after a failure.
 */
export async function openOnboarding(
  { client, remote }: { client: RepositoryClient; remote: Remote },
  offer: Offer,
): Promise<number | undefined> {
  const { octokit, owner, repo } = client;
  if (missingRoles(await readPolicyText(client), offer.keyring).length === 0) return undefined;
  try {
    const { data: repository } = await octokit.request('GET /repos/{owner}/{repo}', { owner, repo });
    const query = { owner, repo, head: `${owner}:${BRANCH}`, state: 'all' } as const;
    if (repository.archived || (await octokit.request('GET /repos/{owner}/{repo}/pulls', query)).data.length > 0)
      return undefined;
    const base = repository.default_branch;
    if (!(await hasBranch(client, base))) return undefined;
    const found = await survey(remote, base, offer.keyring);
    await commitPolicy(client, found);
    const body = onboardingText({ ...offer, ...found, base, repositoryUrl: remote.url.replace(/\.git$/, '') });
    const pull = { owner, repo, head: BRANCH, base, title: TITLE, body };
    return (await octokit.request('POST /repos/{owner}/{repo}/pulls', { ...pull, ...NO_RETRY })).data.number;
  } catch (error) {
    if (statusOf(error) === undefined) throw error;
    throw explainFailure(error, 'open the onboarding pull request', 'contents: write, pull_requests: write');
  }
}

/** `forgegate init` needs the operator's secret, which the maintainers of a repository do not have. */
export function explainKeys(error: unknown, keyring: Keyring): unknown {
  if (!(error instanceof UnusableKeys)) return error;
  const entries = ROLES.map((role) => `- { role: ${role}, key: "${keyring.signer(role).publicKey}" }`);
  const fix = `Merge the pull request "${TITLE}". If none is open, list these under \`keys\` yourself; if they are retired or revoked there, the App's operator must give it a new secret.`;
  return new ForgeError(error.message, [fix, ...entries].join('\n'));
}

/** None for a policy that cannot be read: its owner knows of Forgegate, and a run says what is wrong with it. */
function missingRoles(text: string | undefined, keyring: Keyring): (typeof ROLES)[number][] {
  try {
    const { keys } = parsePolicy(text);
    return ROLES.filter((role) => !keys.some(({ key }) => sameKey(key, keyring.signer(role).publicKey)));
  } catch {
    return [];
  }
}

/** Only reads files. Nothing of the repository's is run. */
async function survey(remote: Remote, base: string, keyring: Keyring): Promise<Survey> {
  const repo = await Repository.create();
  try {
    const [tip = ''] = await fetchCommits(repo, remote, [`refs/heads/${base}`]);
    const files = await readFiles(repo, tip);
    const text = await files.read(POLICY_PATH);
    const policy = parsePolicy(text);
    return {
      tip,
      policyBlob: files.entries.get(POLICY_PATH)?.objectId,
      policy: text === undefined ? policyTemplate(keyring) : withKeys(text, keyring),
      label: policy.pipeline.label,
      tests: await chooseTestSetup(files, policy).then(({ plan }) => plan.display, asForgeError),
    };
  } finally {
    await repo.close();
  }
}

/** Keeps the comments and the keys that are there. */
function withKeys(text: string, keyring: Keyring): string {
  const document = parseDocument(text);
  if (!isSeq(document.get('keys'))) document.set('keys', document.createNode([]));
  for (const role of missingRoles(text, keyring))
    document.addIn(['keys'], { role, key: keyring.signer(role).publicKey });
  return document.toString({ lineWidth: 0 });
}

/** GitHub signs a commit that is made this way, so a rule that asks for signatures takes it. */
async function commitPolicy(client: RepositoryClient, { tip, policy, policyBlob }: Survey): Promise<void> {
  const { octokit, owner, repo } = client;
  await ensureBranch(client, BRANCH, tip);
  // An earlier attempt may have got this far, and someone may have edited its file since.
  if ((await readPolicyText(client, BRANCH)) !== (await readPolicyText(client, tip))) return;
  await octokit.request('PUT /repos/{owner}/{repo}/contents/{path}', {
    ...{ owner, repo, path: POLICY_PATH, branch: BRANCH, sha: policyBlob },
    message: TITLE,
    content: Buffer.from(policy).toString('base64'),
    ...NO_RETRY,
  });
}
