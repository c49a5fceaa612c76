import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { chooseTestSetup } from '../forge/facts/test-setups.js';
import { Repository } from '../forge/git/repository.js';
import { snapshotWorkTree } from '../forge/git/snapshot.js';
import { readFiles } from '../forge/git/trees.js';
import { type Keyring, sameKey } from '../forge/ledger/keys.js';
import { describeError, ForgeError } from '../forge/model/errors.js';
import { ROLES } from '../forge/model/roles.js';
import { parsePolicy } from '../forge/policy/load.js';
import { POLICY_PATH, type Policy } from '../forge/policy/schema.js';
import { terminalLine } from '../forge/report/terminal.js';
import { runWorkflowTemplate, WORKFLOWS, waiveWorkflowTemplate } from '../github/comment-workflows.js';
import { keyLines, policyTemplate, UNKNOWN_ACTION, workflowTemplate } from '../github/templates.js';
import { stepsWithApp, stepsWithoutServer } from './init-steps.js';
import { operatorKeys, personalKeys } from './key-files.js';
import type { Terminal } from './terminal.js';

interface InitOptions {
  action?: string;
  /** False for `--no-server`. */
  server: boolean;
  personal?: boolean;
}

/** Writes what is missing, and never changes a file that is there. */
export async function initCommand(options: InitOptions, terminal: Terminal): Promise<number> {
  const repo = await Repository.open(terminal.cwd);
  try {
    const root = repo.workTree as string;
    const read = async (path: string): Promise<string | undefined> =>
      existsSync(join(root, path)) ? readFile(join(root, path), 'utf8') : undefined;
    const policyText = await read(POLICY_PATH);
    const policy = parsePolicy(policyText);
    const { keyring, path: secretFile } = await operatorKeys(terminal.env);
    const personal = options.personal ? await personalKey(terminal.env) : undefined;
    const lines = [
      policyText === undefined
        ? await create(root, POLICY_PATH, policyTemplate(keyring) + personalLines(personal))
        : keptPolicy(policy, keyring, personal),
    ];

    const action = options.action ?? actionIn(await read(WORKFLOWS.check)) ?? UNKNOWN_ACTION;
    const { label } = policy.pipeline;
    const hasServer = options.server && (await read(WORKFLOWS.runs)) === undefined;
    // The workflow for runs takes waivers too.
    const wanted: [string, string][] = [
      [WORKFLOWS.check, workflowTemplate(action)],
      hasServer
        ? [WORKFLOWS.waive, waiveWorkflowTemplate(action)]
        : [WORKFLOWS.runs, runWorkflowTemplate(action, label)],
    ];
    const unedited: string[] = [];
    for (const [path, text] of wanted) {
      const kept = await read(path);
      lines.push(kept === undefined ? await create(root, path, text) : `Kept ${path}.`);
      if ((kept ?? text).includes(UNKNOWN_ACTION)) unedited.push(path);
    }
    lines.push(await describeTests(repo, root, policy));
    if (secretFile !== undefined) lines.push(`The keys' secret is in ${secretFile}. Back it up, and never commit it.`);

    const next = [
      unedited.length > 0 &&
        `In ${unedited.join(' and ')}, replace ${UNKNOWN_ACTION} with the repository that holds your copy of Forgegate.`,
      !hasServer &&
        (await read(WORKFLOWS.waive)) !== undefined &&
        `Delete ${WORKFLOWS.waive}: ${WORKFLOWS.runs} does its work.`,
      ...(hasServer ? stepsWithApp(secretFile) : stepsWithoutServer(secretFile, label)),
    ].filter((step) => step !== false);
    terminal.out(`${lines.join('\n')}\n\nNext:\n${next.map((step, index) => `${index + 1}. ${step}\n`).join('')}`);
    return 0;
  } finally {
    await repo.close();
  }
}

/** Where an earlier `init` was told to find the Action. */
function actionIn(workflow: string | undefined): string | undefined {
  return /^[ -]*uses: *([\w.-]+\/[\w./-]*forgegate[\w./-]*@[\w./-]+)/im.exec(workflow ?? '')?.[1];
}

async function create(root: string, path: string, text: string): Promise<string> {
  await mkdir(dirname(join(root, path)), { recursive: true });
  await writeFile(join(root, path), text, { flag: 'wx' });
  return `Wrote ${path}.`;
}

async function personalKey(env: NodeJS.ProcessEnv): Promise<string> {
  return (await personalKeys(env)).signer('controller').publicKey;
}

function personalLines(key: string | undefined): string {
  return key === undefined ? '' : `  - role: any\n    key: ${key}\n`;
}

function keptPolicy({ keys }: Policy, keyring: Keyring, personal: string | undefined): string {
  const isListed = (publicKey: string): boolean => keys.some(({ key }) => sameKey(key, publicKey));
  const roles = ROLES.filter((role) => !isListed(keyring.signer(role).publicKey));
  const missing = keyLines(keyring, roles) + personalLines(personal && !isListed(personal) ? personal : undefined);
  if (missing === '') return `Kept ${POLICY_PATH}, which lists your keys.`;
  return `Kept ${POLICY_PATH}. For your runs to count, add these to it:\n\nkeys:\n${missing}`;
}

async function describeTests(repo: Repository, root: string, policy: Policy): Promise<string> {
  try {
    const { plan } = await chooseTestSetup(await readFiles(repo, (await snapshotWorkTree(repo, root)).tree), policy);
    return `Test command: ${terminalLine(plan.display)}`;
  } catch (error) {
    if (error instanceof ForgeError) return terminalLine(describeError(error));
    throw error;
  }
}
