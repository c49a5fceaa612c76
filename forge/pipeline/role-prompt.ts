import { readFile } from 'node:fs/promises';
import { readFiles } from '../git/trees.js';
import { packageFile } from '../model/assets.js';
import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { grouped } from '../model/words.js';
import { POLICY_PATH } from '../policy/schema.js';
import type { RunBasis } from './context.js';

const LONGEST_PROMPT = 50_000;

type Source = Pick<RunBasis, 'repo' | 'baseTip' | 'policy'>;

export function shippedPrompt(name: AgentRole | 'common'): Promise<string> {
  return readFile(packageFile(`forge/pipeline/roles/${name}.md`), 'utf8');
}

/** The role's prompt, with what the base branch adds to it or puts in its place. */
export async function rolePrompt(source: Source, role: AgentRole): Promise<string> {
  const [shipped, own] = [await shippedPrompt(role), (await readOwnPrompts(source)).get(role)];
  if (own === undefined) return shipped;
  const text = own.replace(/^# Role:.*\n*/, '');
  if (source.policy.roles[role]?.prompt?.mode === 'add') return `${shipped}\n## From this repository\n\n${text}\n`;
  // The controller holds the work to these whatever the prompt says, so a role must not lose them.
  const kept = shipped.split(/^(?=## )/m).filter((section) => /^## What the controller requires/.test(section));
  return [`# Role: ${role}\n\n${text}\n`, ...kept].join('\n');
}

/** Every role's, so that a missing file stops the run before its first stage is paid for. */
async function readOwnPrompts({ repo, baseTip, policy }: Source): Promise<Map<AgentRole, string>> {
  const prompts = new Map<AgentRole, string>();
  let files: FileTree | undefined;
  for (const role of AGENT_ROLES) {
    const { text, file } = policy.roles[role]?.prompt ?? {};
    if (text !== undefined) prompts.set(role, text);
    if (file === undefined) continue;
    files ??= await readFiles(repo, baseTip);
    const content = (await files.read(file))?.replaceAll('\r\n', '\n').trim();
    const refuse = (cause: string, fix: string): ForgeError =>
      new ForgeError(`\`roles.${role}.prompt.file\` names ${file}, which ${cause} on the base branch.`, fix);
    if (content === undefined)
      throw refuse('is missing or a link', `Merge the file itself there, or correct the key in ${POLICY_PATH}.`);
    if (content === '') throw refuse('is empty', `Write the prompt, or take the key out of ${POLICY_PATH}.`);
    if (content.length > LONGEST_PROMPT)
      throw refuse(`has over ${grouped(LONGEST_PROMPT)} characters`, 'Shorten it: it is sent with every call.');
    prompts.set(role, content);
  }
  return prompts;
}
