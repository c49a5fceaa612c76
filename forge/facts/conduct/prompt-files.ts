import type { Problem } from '../../model/problem.js';
import { AGENT_ROLES } from '../../model/roles.js';
import { foldPath } from '../../policy/globs.js';
import { promptFiles } from '../../policy/path-kinds.js';
import { POLICY_PATH } from '../../policy/schema.js';
import type { Scene } from './edits.js';
import { problemAt, quote } from './problems.js';

/** A file that holds a role's prompt is part of the policy, whether the base's policy names it or the change's does. */
export function readPromptEdits({ change, edits }: Scene): Problem[] {
  const { policy, proposedPolicy, files, headFiles, baseFiles } = change;
  const prompts = new Map([...promptFiles(proposedPolicy), ...promptFiles(policy)]);
  if (prompts.size === 0) return [];
  const edited = files.flatMap(({ path, status, mode, objectId }) => {
    const roles = prompts.get(foldPath(path));
    if (roles === undefined) return [];
    const effect = status === 'deleted' ? 'is deleted or moved' : 'changes';
    const message = `The prompt of the ${roles.join(' and ')} role ${effect}, which may lower the bar for later runs.`;
    return [problemAt(path, { rule: 'policy-weakened', message, content: `${mode} ${objectId}` })];
  });
  const missing = AGENT_ROLES.flatMap((role) => {
    const file = proposedPolicy.roles[role]?.prompt?.file;
    if (file === undefined || file === policy.roles[role]?.prompt?.file) return [];
    const owner = edits.some(({ path }) => path === file) ? headFiles : baseFiles;
    if (owner.entries.get(file)?.mode.startsWith('100')) return [];
    const message = `${quote(`roles.${role}.prompt.file`)} names ${quote(file)}, which is missing or a link, so every run would stop.`;
    return [problemAt(POLICY_PATH, { rule: 'policy-weakened', message, content: file })];
  });
  return [...edited, ...missing];
}
